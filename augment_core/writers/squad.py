"""SQuAD's nested JSON. Neighbouring rows share their article and paragraph where they can."""

from collections.abc import Iterable
from itertools import chain, groupby
from operator import itemgetter
from typing import IO, Any

import orjson

from augment_core.corpus.store import Corpus
from augment_core.tasks.spec import Columns, as_dicts
from augment_core.writers.jsonl import check_json
from augment_core.writers.spec import Format, Target

Rows = list[dict[str, Any]]


def unanswerable(corpus: Corpus) -> int | None:
    """The position of the first question with no answer."""
    return next((at for at in range(len(corpus)) if not corpus.spans_of(at)), None)


def _encode(columns: Columns, target: Target) -> Rows:
    return as_dicts(columns)


def _write(sink: IO[bytes], batches: Iterable[Rows], target: Target) -> None:
    is_v2 = unanswerable(target.corpus) is not None
    sink.write(b'{"version":"%b","data":[' % (b"v2.0" if is_v2 else b"1.1"))
    articles = groupby(chain.from_iterable(batches), itemgetter("title"))
    for article, (title, rows) in enumerate(articles):
        sink.write(b"," * bool(article) + b'\n{"title":%b,"paragraphs":[' % orjson.dumps(title))
        for number, (context, questions) in enumerate(groupby(rows, itemgetter("context"))):
            paragraph = {"context": context, "qas": [_question(row, is_v2) for row in questions]}
            sink.write(b"," * bool(number) + orjson.dumps(paragraph, str))
        sink.write(b"]}")
    sink.write(b"\n]}\n")


def _question(row: dict[str, Any], is_v2: bool) -> dict[str, Any]:
    question = {key: value for key, value in row.items() if key not in ("title", "context")}
    pairs = zip(row["answers"]["text"], row["answers"]["answer_start"], strict=True)
    question["answers"] = [{"text": text, "answer_start": start} for text, start in pairs]
    if is_v2:
        question["is_impossible"] = not question["answers"]
    return question


SQUAD = Format("squad", ".json", _encode, _write, check_json, tasks=("qa",))
