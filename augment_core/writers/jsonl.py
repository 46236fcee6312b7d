"""JSON Lines."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from augment_core.base import json_text
from augment_core.base.errors import DataError, Message, Option
from augment_core.tasks.spec import Columns
from augment_core.writers.spec import Format, Pitfall, Target

# What Arrow's JSON reader, and so `datasets`, takes for a timestamp.
_DATE = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d(:\d\d){0,2}(\.\d+)?(Z|[+-]\d\d(:?\d\d)?)?)?")


def refuse_bytes(target: Target) -> None:
    for name, values in target.corpus.kept.items():
        if re.search(r"\bbinary\b", str(values.type)):
            raise DataError(
                f"The column {name!r} holds bytes, which only ",
                Option("--format", "arrow"),
                " and parquet can hold.",
            )


def _count_dates(columns: Columns, target: Target) -> Counter[str]:
    """The number of rows, for each column whose every string looks like a date."""
    found: Counter[str] = Counter()
    for name, values in columns.items():
        if not isinstance(values, list) and "string" not in str(values.type):
            continue
        strings = _strings(
            values if isinstance(values, list) else (cell.as_py() for cell in values)
        )
        if _DATE.fullmatch(next(strings, "")) and all(map(_DATE.fullmatch, strings)):
            found[name] = len(values)
    return found


def _date_notices(dates: Counter[str], rows: int) -> list[str]:
    return [
        Message(
            f"Every value of {name!r} in a file looks like a date, and datasets would load it from "
            "JSONL as a timestamp. ",
            Option("--format", "arrow"),
            " or parquet keeps it as text.",
        )
        for name, count in dates.items()
        if count == rows
    ]


def _strings(cells: Iterable[Any]) -> Iterator[str]:
    for cell in cells:
        if isinstance(cell, str):
            yield cell
        elif isinstance(cell, list | dict):
            yield from _strings(cell.values() if isinstance(cell, dict) else cell)


def _encode(columns: Columns, target: Target) -> bytearray:
    return json_text.lines(_rows_in_turn(columns))


def _rows_in_turn(columns: Columns) -> Iterator[dict[str, Any]]:
    """One dict, filled anew for each row, which is quicker than making a dict for each."""
    row: dict[str, Any] = {}
    lists = [values if type(values) is list else values.to_pylist() for values in columns.values()]
    for cells in zip(*lists, strict=True):
        row.update(zip(columns, cells))  # noqa: B905 (a keyword would cost what is saved)
        yield row


JSONL = Format(
    "jsonl",
    (".jsonl", ".ndjson", ".json"),
    _encode,
    prepare=refuse_bytes,
    pitfall=Pitfall(_count_dates, _date_notices),
    opens_in_datasets=True,
)
