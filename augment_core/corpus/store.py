"""The checked input, stored once so that any example is one look-up away."""

import marshal
import operator
import sys
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import orjson
import pyarrow as pa

from augment_core.base import arrays
from augment_core.base.ragged import Indices, Mask, Ragged
from augment_core.corpus.blobs import Blobs, BlobWriter
from augment_core.corpus.packing import SpanWriter, TextWriter, kept_column, padded
from augment_core.readers.class_form import ClassForm
from augment_core.readers.model import Layout, Record, TokenColumn
from augment_core.rows.example import EDITED, Example
from augment_core.rows.rows import Objects, Rows, objects
from augment_core.text.tags import Scheme
from augment_core.text.units import Span, Text

_RUN_LENGTH = 1_000_000
_MOST_KEPT_PARSED = 8_000_000  # bytes of tokens


class Tagging(NamedTuple):
    """How NER labels go back out."""

    scheme: Scheme = Scheme()
    names: tuple[str, ...] = ()  # of integer tags
    as_written: bool = False  # whether every input file is already in `scheme`
    token_columns: Mapping[str, TokenColumn] = {}
    layout: Layout | None = None


@dataclass(frozen=True)
class Corpus:
    tokenized: bool
    # By the number of a distinct text:
    texts: Blobs
    lengths: Indices  # in characters or tokens
    # By position:
    text_of: Sequence[int]
    ids: Blobs
    spans: Ragged  # start, end, and the label's place in `labels`
    token_cells: Blobs
    fields: Mapping[str, Blobs]  # the first is the examples' companion
    kept: Mapping[str, pa.Array]

    labels: Sequence[Any]  # those of the spans, sorted; a sample keeps the whole input's
    tagging: Tagging = field(default_factory=Tagging)
    class_labels: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    class_form: ClassForm = field(default_factory=ClassForm)  # how `kept` states the classes
    match_keys: Indices | None = None  # by position; equal where the --match column is equal
    _last_text: dict[int, Text] = field(default_factory=dict, compare=False, repr=False)

    def __len__(self) -> int:
        return len(self.text_of)

    def __iter__(self) -> Iterator[Example]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, position: int) -> Example:
        number = self.text_of[position]
        companions = next(iter(self.fields.values()), None)
        return Example(
            self.text(number),
            self.spans_of(position),
            (position,),
            companion=companions.string(position) if companions else "",
            text_number=number,
        )

    def text(self, number: int) -> Text:
        """One of the distinct texts. Many questions in a row on one long text decode it once."""
        if (text := self._last_text.get(number)) is None:
            text = orjson.loads(self.texts[number]) if self.tokenized else self.texts.string(number)
            self._last_text.clear()
            self._last_text[number] = text
        return text

    def texts_at(self, numbers: Indices) -> Objects:
        if self.tokenized and self.texts.size <= _MOST_KEPT_PARSED:
            return objects(map(list, self._all_tokens[numbers].tolist()))
        if self.tokenized:
            return objects(orjson.loads(self.texts[number]) for number in numbers.tolist())
        if len(numbers) and (numbers == numbers[0]).all():
            return objects([self.text(int(numbers[0]))] * len(numbers))
        return self.texts.strings(numbers)

    @cached_property
    def _all_tokens(self) -> Objects:
        """Every epoch asks for them again. They are handed out as copies."""
        parsed = (orjson.loads(self.texts[number]) for number in range(len(self.texts)))
        return objects(tuple(map(sys.intern, tokens)) for tokens in parsed)

    def companions_at(self, positions: Indices) -> Objects:
        companions = next(iter(self.fields.values()), None)
        return companions.strings(positions) if companions else np.full(len(positions), "", object)

    def kept_at(self, positions: Indices) -> dict[str, pa.Array]:
        indices = arrays.of_numbers(positions)
        return {name: values.take(indices) for name, values in self.kept.items()}

    def text_runs(self, most: int) -> list[range]:
        """The texts' numbers in runs that are quick to hold, however long the texts."""
        runs, start = [], 0
        while start < len(self.texts):
            sizes = self.lengths[start : start + most].cumsum()
            end = start + max(1, int(np.searchsorted(sizes, _RUN_LENGTH)))
            runs.append(range(start, end))
            start = end
        return runs

    def match_key(self, position: int) -> int:
        return 0 if self.match_keys is None else int(self.match_keys[position])

    def spans_of(self, position: int) -> list[Span]:
        found = self.spans.one(position).tolist()
        return [(start, end, self.labels[label]) for start, end, label in found]

    def cells(self, position: int) -> dict[str, list[Any]]:
        cells: dict[str, list[Any]] = marshal.loads(self.token_cells[position])
        return cells

    def unchanged(self, rows: Rows) -> Mask:
        """Which rows are their own example as it stands."""
        positions = rows.positions
        numbers = np.asarray(self.text_of)[positions]
        same: Mask = rows.sources.sizes == 1
        if not same.any():
            return same
        same &= rows.lengths == self.lengths[numbers]
        edited = np.flatnonzero(same & (rows.text_numbers == EDITED))
        own_texts = self.texts_at(numbers[edited])
        same[edited] = list(map(operator.eq, rows.texts[edited], own_texts))
        same[edited] &= rows.companions[edited] == self.companions_at(positions[edited])
        return same

    def select(self, positions: Indices) -> "Corpus":
        return self.remade(map(self.record, positions.tolist()), positions)

    def record(self, position: int) -> Record:
        """An example as it was read, but for its kept columns."""
        return Record(
            self.ids.string(position),
            self.text(self.text_of[position]),
            self.spans_of(position),
            tuple(values.string(position) for values in self.fields.values()),
            cells=self.cells(position) if self.tokenized else {},
        )

    def remade(self, records: Iterable[Record], parents: Indices) -> "Corpus":
        """A corpus of other records, each with the kept columns of its parent here."""
        return replace(
            store(records, tuple(self.fields), self.labels),
            kept=self.kept_at(parents),
            tagging=self.tagging,
            class_labels=self.class_labels,
            class_form=self.class_form,
            match_keys=None if self.match_keys is None else self.match_keys[parents],
        )


def store(
    records: Iterable[Record], field_names: tuple[str, ...], labels: Sequence[Any] = ()
) -> Corpus:
    texts, spans, ids, cells = TextWriter(), SpanWriter(labels), BlobWriter(), BlobWriter()
    fields = [BlobWriter() for _ in field_names]
    kept: dict[str, list[Any]] = defaultdict(list)
    for position, record in enumerate(records):
        texts.add(record.text)
        ids.add(str(record.id).encode())
        spans.add(record.spans)
        if texts.are_tokens:
            cells.add(marshal.dumps(dict(record.cells)))
        for writer, value in zip(fields, record.fields, strict=True):
            writer.add(value.encode())
        for name, value in record.kept.items():
            padded(kept[name], position).append(value)
    blobs, lengths, text_of = texts.finish()
    all_spans, labels = spans.finish()
    return Corpus(
        texts.are_tokens,
        blobs,
        lengths,
        array("i", text_of.astype(np.intc).tobytes()),
        ids.finish(),
        all_spans,
        cells.finish(),
        {name: writer.finish() for name, writer in zip(field_names, fields, strict=True)},
        {name: kept_column(name, padded(values, len(text_of))) for name, values in kept.items()},
        labels,
    )
