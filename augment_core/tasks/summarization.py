"""Summarization. Text may be added to a document, but none of it may change."""

import pyarrow as pa

from augment_core.corpus.store import Corpus
from augment_core.ragged import Mask
from augment_core.rows import Rows
from augment_core.tasks.spec import Columns, Task


def _types(corpus: Corpus) -> dict[str, pa.DataType]:
    return {"document": pa.string(), "summary": pa.string()}


def _columns(corpus: Corpus, rows: Rows, unchanged: Mask) -> Columns:
    return {"document": rows.texts.tolist(), "summary": rows.companions.tolist()}


TASK = Task(
    "summarization",
    "nothing",
    _types,
    _columns,
    reference_of=lambda record: record.fields[0],
    fields=("summary",),
    separator="\n",  # keeps dialogue turns apart, and rougeLsum's lines
    joins_companions=True,
    keeps_whole_text=True,
)
