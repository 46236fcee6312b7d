"""Summarization. Text may be added to a document, but none of it may change."""

from typing import Any

import pyarrow as pa

from augment_core.base.ragged import Mask
from augment_core.corpus.store import Corpus
from augment_core.readers.columns import ID_NAMES
from augment_core.readers.model import Record
from augment_core.readers.options import Schema
from augment_core.readers.shapes import Shaper, studio_results, summarization
from augment_core.rows.rows import Rows
from augment_core.tasks.spec import Columns, Task

_SCHEMA = Schema(
    roles={
        "document": (
            "document dialogue dialog article",
            "text",
            "context content body report transcript conversation input input_text source_text src",
            "source",
            "article_text",
        ),
        "summary": (
            "summary highlights",
            "abstract tldr",
            "target target_text tgt response output",
            "headline",
            "abstract_text",
        ),
        "id": ID_NAMES,
    },
    required=(("document", "summary"),),
    text_role="document",
    label_role="summary",
    shaper=Shaper(summarization.shape, studio_results.SUMMARY),
    telltales=frozenset({"summary", "highlights", "dialogue"}),
    has_listed_texts=True,
)


def _types(corpus: Corpus) -> dict[str, pa.DataType]:
    return {"document": pa.string(), "summary": pa.string()}


def _columns(corpus: Corpus, rows: Rows, unchanged: Mask) -> Columns:
    return {"document": rows.texts.tolist(), "summary": rows.companions.tolist()}


def _reference_of(record: Record) -> Any:
    return record.kept.get("summaries") or record.fields[0]


TASK = Task(
    "summarization",
    "nothing",
    _types,
    _columns,
    schema=_SCHEMA,
    reference_of=_reference_of,
    fields=("summary",),
    separator="\n",  # keeps dialogue turns apart, and rougeLsum's lines
    joins_companions=True,
    keeps_whole_text=True,
)
