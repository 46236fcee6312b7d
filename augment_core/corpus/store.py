"""The checked input, stored once so that any example is one look-up away."""

import hashlib
import marshal
from array import array
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import orjson
import pyarrow as pa

from augment_core.corpus.blobs import Blobs, BlobWriter
from augment_core.errors import DataError
from augment_core.example import Example, Origin, Span, Text
from augment_core.ragged import Indices
from augment_core.readers.model import Layout, Record, TokenColumn
from augment_core.tags import Scheme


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
    # By distinct text:
    texts: Blobs
    first_with_text: Sequence[int]
    # By position:
    text_of: Sequence[int]
    ids: Blobs
    spans: Blobs
    token_cells: Blobs
    fields: Mapping[str, Blobs]
    kept: Mapping[str, pa.Array]
    # Added when a recipe needs them, by distinct text:
    words: Blobs | None = None
    breaks: Blobs | None = None

    tagging: Tagging = field(default_factory=Tagging)
    class_labels: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    traced: bool = False  # whether examples note where each unit came from

    def __len__(self) -> int:
        return len(self.text_of)

    def __getitem__(self, position: int) -> Example:
        number = self.text_of[position]
        text = self.text(number)
        origins: list[Origin] | None = None
        if self.traced:
            origins = [(position, offset) for offset in range(len(text))]
        return Example(
            text,
            marshal.loads(self.spans[position]),
            (position,),
            0,
            self.fields["summary"].string(position) if "summary" in self.fields else "",
            None if self.breaks is None else self.breaks[number].cast("i"),
            None if self.words is None else self.words[number].cast("i"),
            origins,
        )

    def text(self, number: int) -> Text:
        """One of the distinct texts."""
        return orjson.loads(self.texts[number]) if self.tokenized else self.texts.string(number)

    def spans_of(self, position: int) -> list[Span]:
        spans: list[Span] = marshal.loads(self.spans[position])
        return spans

    def cells(self, position: int) -> dict[str, list[Any]]:
        cells: dict[str, list[Any]] = marshal.loads(self.token_cells[position])
        return cells

    def is_unchanged(self, row: Example) -> bool:
        return len(row.sources) == 1 and row.text == self.text(self.text_of[row.sources[0]])

    def select(self, positions: Indices) -> "Corpus":
        records = (
            Record(
                self.ids.string(position),
                *self[position][:2],
                tuple(values.string(position) for values in self.fields.values()),
                cells=self.cells(position) if self.tokenized else {},
            )
            for position in positions.tolist()
        )
        return replace(
            store(records, tuple(self.fields)),
            kept={name: values.take(positions) for name, values in self.kept.items()},
            tagging=self.tagging,
            class_labels=self.class_labels,
        )


def store(records: Iterable[Record], field_names: tuple[str, ...]) -> Corpus:
    texts, ids, spans, cells = (BlobWriter() for _ in range(4))
    fields = [BlobWriter() for _ in field_names]
    text_of, first_with_text = array("i"), array("i")
    numbers: dict[bytes, int] = {}
    kept: dict[str, list[Any]] = {}
    last_text: Text | None = None
    number, tokenized = 0, False
    for position, record in enumerate(records):
        if record.text != last_text:  # questions about one text mostly come in a row
            if last_text is not None and tokenized == isinstance(record.text, str):
                raise DataError(
                    "The inputs mix tokens and character spans. Augment each kind apart."
                )
            last_text, tokenized = record.text, not isinstance(record.text, str)
            blob = last_text.encode() if isinstance(last_text, str) else orjson.dumps(last_text)
            number = numbers.setdefault(hashlib.sha256(blob).digest(), len(numbers))
            if number == len(first_with_text):
                first_with_text.append(position)
                texts.add(blob)
        text_of.append(number)
        ids.add(str(record.id).encode())
        spans.add(marshal.dumps(list(record.spans)))
        if tokenized:
            cells.add(marshal.dumps(dict(record.cells)))
        for writer, value in zip(fields, record.fields, strict=True):
            writer.add(value.encode())
        for name, value in record.kept.items():
            column = kept.setdefault(name, [])
            column += [*[None] * (position - len(column)), value]
    return Corpus(
        tokenized,
        texts.finish(),
        first_with_text,
        text_of,
        ids.finish(),
        spans.finish(),
        cells.finish(),
        {name: writer.finish() for name, writer in zip(field_names, fields, strict=True)},
        {name: _column(name, values, len(text_of)) for name, values in kept.items()},
    )


def _column(name: str, values: list[Any], count: int) -> pa.Array:
    try:
        return pa.array(values + [None] * (count - len(values)))
    except (pa.ArrowException, OverflowError, TypeError) as error:
        raise DataError(
            f"The column {name!r} mixes kinds of value that cannot share a column ({error}). "
            "Give every record the same kind."
        ) from error
