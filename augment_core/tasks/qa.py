"""Extractive question answering. A span's label is its rank among the gold answers."""

from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from augment_core.base import arrays
from augment_core.base.ragged import Mask
from augment_core.corpus.store import Corpus
from augment_core.readers.columns import ID_NAMES
from augment_core.readers.model import Record
from augment_core.readers.options import Schema
from augment_core.readers.shapes import Shaper, qa, studio_results
from augment_core.rows.rows import LABEL, START, Rows
from augment_core.tasks.defaults import Choice, Defaults, Outputs, Schedule, Training
from augment_core.tasks.metrics import answers
from augment_core.tasks.spec import Columns, Task

ANSWERS = pa.struct({"text": pa.list_(pa.string()), "answer_start": pa.list_(pa.int32())})

_SCHEMA = Schema(
    roles={
        "question": ("question", "query"),
        "context": ("context", "passage paragraph document text"),
        "answers": ("detected_answers", "answers", "answer", "answer_text"),
        "title": ("title",),
        "id": ("qid", *ID_NAMES),
    },
    required=(("question", "context", "answers"),),
    text_role="context",
    label_role="answers",
    shaper=Shaper(qa.shape, studio_results.ANSWERS, qa.flatten),
    formats=("squad", "mrqa", "label-studio"),
    telltales=frozenset({"qas", "paragraphs", "question"}),
    nests_examples=qa.nests_questions,
)


def _types(corpus: Corpus) -> dict[str, pa.DataType]:
    text = pa.string()
    return {"question": text, "context": text, "answers": ANSWERS, "title": text}


def _columns(corpus: Corpus, rows: Rows, unchanged: Mask) -> Columns:
    return {
        "question": rows.companions.tolist(),
        "context": rows.texts.tolist(),
        "answers": _answers(rows),
        "title": corpus.fields["title"].take(rows.positions),
    }


def _answers(rows: Rows) -> pa.Array:
    row, spans = rows.spans.flat()
    by_rank = np.lexsort((spans[:, LABEL], row))
    texts = arrays.of_strings(rows.span_texts()).take(arrays.of_numbers(by_rank))
    starts = arrays.of_numbers(spans[by_rank, START].astype(np.int32))
    lists = [arrays.of_lists(rows.spans.sizes, items) for items in (texts, starts)]
    return pa.StructArray.from_arrays(lists, fields=list(ANSWERS))


def _kind_of(corpus: Corpus, position: int) -> list[str]:
    kinds = {0: "unanswerable", 1: "one answer"}
    return [kinds.get(len(corpus.spans_of(position)), "several answers")]


def _reference_of(record: Record) -> Any:
    return record.kept["answers"]


def _outputs(corpus: Corpus) -> Outputs:
    return Outputs(may_be_empty=not corpus.spans.sizes.all())


_QA = Training(
    "answering",
    batch_size=12,
    learning_rate=3e-5,
    min_steps=200,
    warmup=0.1,
    window=384,
    longest_output=10,
)
_LONG_QA = replace(_QA, longest_output=128, other_windows=1)
_DEFAULTS = Defaults(
    converged=Schedule(
        "deepset/roberta-base-squad2",
        (
            Choice(replace(_LONG_QA, epochs=3, min_steps=20), "QuestionAnswering"),
            Choice(_LONG_QA),
        ),
        "deepset/xlm-roberta-base-squad2",
    ),
    paper=Schedule.of("FacebookAI/roberta-base", _QA),
    format_2=Schedule.of("FacebookAI/roberta-base", _QA),
    # With p=0.5, the model also sees rows of natural length, like those that it is tested on.
    shortlist=(
        *("concat", "concat:p=0.5", "mosaic", "mosaic:p=0.5"),
        *("masking", "xrd", "xri", "eda:p=0.5"),
    ),
)

TASK = Task(
    "qa",
    "first",
    _types,
    _columns,
    schema=_SCHEMA,
    defaults=_DEFAULTS,
    metric=answers.METRIC,
    outputs=_outputs,
    reference_of=_reference_of,
    fields=("question", "title"),
    counted_of=_kind_of,
    has_question=True,
    shares_joined_text=True,
)
