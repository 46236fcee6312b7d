"""SQuAD's nested JSON. Neighbouring rows share their article and paragraph where they can."""

from collections.abc import Iterable
from functools import partial
from itertools import groupby
from operator import itemgetter
from typing import IO, Any

from augment_core.base import json_text
from augment_core.tasks.spec import Columns
from augment_core.writers.jsonl import refuse_bytes
from augment_core.writers.passages import (
    Passage,
    Rows,
    encode_passages,
    finish_passages,
    unanswerable,
)
from augment_core.writers.spec import Format, Target

_SHARED = ("title", "context")


def _prepare(target: Target) -> str:
    """The version of SQuAD that the rows need."""
    refuse_bytes(target)
    return "1.1" if unanswerable(target.corpus) is None else "v2.0"


def _encode(columns: Columns, target: Target) -> list[Passage]:
    return encode_passages(columns, _SHARED, partial(_paragraph, version=target.prepared))


def _write(sink: IO[bytes], batches: Iterable[list[Passage]], target: Target) -> None:
    paragraphs = finish_passages(batches, _SHARED, partial(_paragraph, version=target.prepared))
    sink.write(b'{"version":%b,"data":[' % json_text.dumps(target.prepared))
    before_article = b"\n"
    for title, article in groupby(paragraphs, itemgetter(0)):
        sink.write(before_article + b'{"title":%b,"paragraphs":[' % json_text.dumps(title))
        before_article, before_paragraph = b",\n", b""
        for _, paragraph in article:
            sink.write(before_paragraph + paragraph)
            before_paragraph = b","
        sink.write(b"]}")
    sink.write(b"\n]}\n")


def _paragraph(rows: Rows, version: str) -> bytes:
    questions = [_question(row, version) for row in rows]
    return json_text.dumps({"context": rows[0]["context"], "qas": questions})


def _question(row: dict[str, Any], version: str) -> dict[str, Any]:
    question = {key: value for key, value in row.items() if key not in _SHARED}
    pairs = zip(row["answers"]["text"], row["answers"]["answer_start"], strict=True)
    question["answers"] = [{"text": text, "answer_start": start} for text, start in pairs]
    if version == "v2.0":
        question["is_impossible"] = not question["answers"]
    return question


SQUAD = Format("squad", (".json", ".squad"), _encode, _write, _prepare, shares_text=True)
