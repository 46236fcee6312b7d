"""One file's rows, with a look ahead at those that settle its shape."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from augment_core.readers import values
from augment_core.readers.columns import columns_named, find_name, resolve
from augment_core.readers.model import MODEL_LABELLED, BadRecordError, Report, Row, Source
from augment_core.readers.options import ReadOptions

_HEAD = 100  # rows


class Reading:
    """An adapter turns a row in some tool's arrangement into a flat one that a shape knows.

    `head`, `names` and `whole` show the rows as the adapters so far leave them.
    """

    def __init__(self, source: Source, options: ReadOptions, report: Report) -> None:
        self.source, self.options, self.report = source, options, report
        self.adapters: list[Callable[[Any], Any]] = []
        self.tool = ""  # whose export it is, if an adapter knows
        self.understood: set[str] = set()  # the columns that adapters have read
        self._seen: list[Row] = []
        self.first_values = list(islice(self._values(), _HEAD))
        self._look_at_head()

    def rows(self) -> Iterator[Row]:
        """Every row as the container gave it. Looking ahead ends with this call."""
        return chain(self._seen, self.source.rows)

    def whole(self) -> Iterator[dict[str, Any]]:
        """Every sound row, for a choice that the head cannot settle. They then stay in memory."""
        for value in self._values():
            row = None
            with suppress(BadRecordError), self.report.uncounted():
                row = self.adapted(value)
            if isinstance(row, dict):
                yield row

    def adapted(self, value: Any) -> Any:
        for adapter in self.adapters:
            value = adapter(value)
        return value

    def adapt(self, adapter: Callable[[Any], Any], columns: Mapping[str, str] = {}) -> None:
        """Add an adapter, and say which columns it fills. The user's --column still wins."""
        self.adapters.append(adapter)
        self.options = replace(self.options, columns={**columns, **self.options.columns})
        self._look_at_head()

    def ignore_columns_not_in(self, names: Collection[str]) -> None:
        """For rows that we wrote, after another input for which the user had to name columns."""
        if len(self.report.files) > 1:
            columns = {
                role: name
                for role, name in self.options.columns.items()
                if find_name(names, name) or columns_named(names, name)
            }
            self.options = replace(self.options, columns=columns, span_keys={})

    def resolve(self) -> dict[str, str]:
        return resolve(self.options, self.names)

    def cells(self, column: str) -> list[Any]:
        """The head's values in a column, less the missing and empty ones."""
        return [row[column] for row in self.head if row.get(column) not in (None, "", [])]

    def id_of(self, row: dict[str, Any], column: str) -> str | None:
        own_id = values.optional_name(row, column)
        return self.trimmed(own_id) or None

    def trimmed(self, name: str) -> str:
        """An id or a label without the blanks that people leave in a table's cells."""
        return name.strip() if self.source.is_table and not self.is_our_own else name

    @property
    def is_our_own(self) -> bool:
        return "source_ids" in self.names or MODEL_LABELLED in self.names

    def _values(self) -> Iterator[Any]:
        yield from (row.value for row in self._seen[:] if _is_filled(row))
        for row in self.source.rows:
            self._seen.append(row)
            if _is_filled(row):
                yield row.value

    def _look_at_head(self) -> None:
        self.head: list[dict[str, Any]] = []
        if self.adapters or any(isinstance(value, dict) for value in self.first_values):
            self.head = list(islice(self.whole(), _HEAD))
        self.names = {name: None for row in self.head for name in row if isinstance(name, str)}


def _is_filled(row: Row) -> bool:
    return not row.fault and isinstance(row.value, dict | list | tuple) and bool(row.value)
