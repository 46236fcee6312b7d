"""Summarization. Text may be added to a document, but none of it may change."""

from dataclasses import replace
from typing import Any

import pyarrow as pa

from augment_core.base.ragged import Mask
from augment_core.corpus.store import Corpus
from augment_core.readers.columns import ID_NAMES
from augment_core.readers.model import Record
from augment_core.readers.options import Schema
from augment_core.readers.shapes import Shaper, studio_results, summarization
from augment_core.rows.rows import Rows
from augment_core.tasks.defaults import Defaults, Schedule, Training
from augment_core.tasks.metrics import summaries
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
    formats=("label-studio",),
    telltales=frozenset({"summary", "highlights", "dialogue"}),
    has_listed_texts=True,
)


def _types(corpus: Corpus) -> dict[str, pa.DataType]:
    return {"document": pa.string(), "summary": pa.string()}


def _columns(corpus: Corpus, rows: Rows, unchanged: Mask) -> Columns:
    return {"document": rows.texts.tolist(), "summary": rows.companions.tolist()}


def _reference_of(record: Record) -> Any:
    return record.kept.get("summaries") or record.fields[0]


_SUMMARIZING = Training("summarizing", window=1024, longest_output=128)
_FASTER = replace(_SUMMARIZING, learning_rate=3e-4, min_steps=80)
_DEFAULTS = Defaults(
    converged=Schedule.of("google/flan-t5-small", _FASTER),
    paper=Schedule.of("google-t5/t5-small", _SUMMARIZING),
    format_2=Schedule.of("google-t5/t5-small", _FASTER),
    shortlist=("concat", "concat:p=0.5", "xri", "xri:p=0.5"),
)

TASK = Task(
    "summarization",
    "nothing",
    _types,
    _columns,
    schema=_SCHEMA,
    defaults=_DEFAULTS,
    metric=summaries.METRIC,
    reference_of=_reference_of,
    fields=("summary",),
    separator="\n",  # keeps dialogue turns apart, and rougeLsum's lines
    joins_companions=True,
    keeps_whole_text=True,
)
