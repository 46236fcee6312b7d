"""Extractive question answering. A span's label is its rank among the gold answers."""

from operator import itemgetter
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from augment_core.example import Example
from augment_core.ragged import Indices
from augment_core.tasks.spec import Columns, Task

if TYPE_CHECKING:
    from augment_core.corpus.store import Corpus

ANSWERS = pa.struct({"text": pa.list_(pa.string()), "answer_start": pa.list_(pa.int32())})


def _types(corpus: "Corpus") -> dict[str, pa.DataType]:
    text = pa.string()
    return {"question": text, "context": text, "answers": ANSWERS, "title": text}


def _columns(corpus: "Corpus", rows: list[Example], positions: Indices) -> Columns:
    return columns_of(corpus, [row.text for row in rows], list(map(answers_of, rows)), positions)


def columns_of(corpus: "Corpus", contexts: Any, answers: Any, positions: Indices) -> Columns:
    return {
        "question": corpus.fields["question"].take(positions),
        "context": contexts,
        "answers": answers,
        "title": corpus.fields["title"].take(positions),
    }


def answers_of(row: Example) -> dict[str, list[Any]]:
    if len(row.spans) == 1:
        start, end, _ = row.spans[0]
        return {"text": [row.text[start:end]], "answer_start": [start]}
    ranked = sorted(row.spans, key=itemgetter(2))
    return {
        "text": [row.text[start:end] for start, end, _ in ranked],
        "answer_start": [start for start, _, _ in ranked],
    }


TASK = Task("qa", "first", _types, _columns, ("question", "title"), shares_joined_text=True)
