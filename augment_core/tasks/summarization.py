"""Summarization. Text may be added to a document, but none of it may change."""

from typing import TYPE_CHECKING

import pyarrow as pa

from augment_core.example import Example
from augment_core.ragged import Indices
from augment_core.tasks.spec import Columns, Task

if TYPE_CHECKING:
    from augment_core.corpus.store import Corpus


def _types(corpus: "Corpus") -> dict[str, pa.DataType]:
    return {"document": pa.string(), "summary": pa.string()}


def _columns(corpus: "Corpus", rows: list[Example], positions: Indices) -> Columns:
    return {"document": [row.text for row in rows], "summary": [row.summary for row in rows]}


# A newline keeps dialogue turns apart, and rougeLsum's lines.
TASK = Task("summarization", "nothing", _types, _columns, ("summary",), "\n", keeps_whole_text=True)
