"""Named entities, over tokens or over characters. A span's label is its type."""

from functools import cache
from itertools import groupby
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from augment_core.example import Example, Span
from augment_core.ragged import Indices
from augment_core.tags import Scheme, decode, encode, parse_tag
from augment_core.tasks.spec import Columns, Task

if TYPE_CHECKING:
    from augment_core.corpus.store import Corpus

_SPANS = pa.list_(pa.struct({"start": pa.int32(), "end": pa.int32(), "label": pa.string()}))
_CELL_TYPES = {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}


def _types(corpus: "Corpus") -> dict[str, pa.DataType]:
    if not corpus.tokenized:
        return {"text": pa.string(), "spans": _SPANS}
    tag = pa.int64() if corpus.tagging.names else pa.string()
    return {"tokens": pa.list_(pa.string()), "ner_tags": pa.list_(tag)}


def _columns(corpus: "Corpus", rows: list[Example], positions: Indices) -> Columns:
    if not corpus.tokenized:
        spans = [
            [{"start": start, "end": end, "label": label} for start, end, label in row.spans]
            for row in rows
        ]
        return {"text": [row.text for row in rows], "spans": spans}
    tags: list[Any] = [tags_of_row(corpus, row) for row in rows]
    if corpus.tagging.names:
        numbers = {name: number for number, name in enumerate(corpus.tagging.names)}
        tags = [[numbers[tag] for tag in row] for row in tags]
    return {"tokens": [row.text for row in rows], "ner_tags": tags}


def tags_of_row(corpus: "Corpus", row: Example) -> list[str]:
    # An untouched sentence keeps its tags to the letter, a stray I- included.
    if corpus.tagging.as_written and corpus.is_unchanged(row):
        return corpus.cells(row.sources[0])["ner_tags"]
    return encode(len(row.text), row.spans, corpus.tagging.scheme)


def token_column_types(corpus: "Corpus") -> dict[str, pa.DataType]:
    columns = corpus.tagging.token_columns
    return {name: pa.list_(_CELL_TYPES[column.kind]) for name, column in columns.items()}


def token_columns(corpus: "Corpus", rows: list[Example]) -> Columns:
    """The carried columns that have one cell per token, moved along with their tokens."""
    cells = cache(corpus.cells)
    columns: Columns = {name: [] for name in corpus.tagging.token_columns}
    for row in rows if columns else ():
        assert row.origins is not None
        unchanged = corpus.is_unchanged(row)
        for name, (kind, scheme) in corpus.tagging.token_columns.items():
            sources = {position: cells(position).get(name) for position in row.sources}
            if scheme and not unchanged:
                columns[name].append(_retagged(row, sources, scheme))
                continue
            filler = "_" if kind is str else None
            columns[name].append(
                [
                    source[origin[1]] if origin and (source := sources[origin[0]]) else filler
                    for origin in row.origins
                ]
            )
    return columns


def _retagged(row: Example, sources: dict[int, list[Any] | None], scheme: Scheme) -> list[str]:
    """A second tag column, such as chunks, encoded afresh so that its spans do not merge."""
    chunk_of: dict[Any, tuple[int, int, str]] = {}
    for position, tags in sources.items():
        for start, end, label in decode([tag if parse_tag(tag) else "O" for tag in tags or ()]):
            chunk_of.update({(position, at): (position, start, label) for at in range(start, end)})
    spans: list[Span] = []
    length = 0
    for chunk, run in groupby(row.origins or (), chunk_of.get):
        start, length = length, length + len(list(run))
        if chunk:
            spans.append((start, length, chunk[2]))
    return encode(length, spans, scheme)


def _labels_of(corpus: "Corpus", position: int) -> list[str]:
    return list(dict.fromkeys(label for _, _, label in corpus.spans_of(position)))


TASK = Task("ner", "all", _types, _columns, labels_of=_labels_of, label_noun="entity type")
