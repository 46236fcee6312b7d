"""Summarization. Text may be added to a document, but none of it may change."""

from typing import Any

import pyarrow as pa

from augment_core.base.ragged import Mask
from augment_core.corpus.store import Corpus
from augment_core.readers.model import Record
from augment_core.rows.rows import Rows
from augment_core.tasks.spec import Columns, Task


def _types(corpus: Corpus) -> dict[str, pa.DataType]:
    return {"document": pa.string(), "summary": pa.string()}


def _columns(corpus: Corpus, rows: Rows, unchanged: Mask) -> Columns:
    return {"document": rows.texts.tolist(), "summary": rows.companions.tolist()}


def _reference_of(record: Record) -> Any:
    return record.fields[0]


TASK = Task(
    "summarization",
    "nothing",
    _types,
    _columns,
    reference_of=_reference_of,
    fields=("summary",),
    separator="\n",  # keeps dialogue turns apart, and rougeLsum's lines
    joins_companions=True,
    keeps_whole_text=True,
)
