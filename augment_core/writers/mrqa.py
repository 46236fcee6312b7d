"""MRQA's JSON Lines, with tokens and token spans rebuilt. Its spans include their end."""

from collections.abc import Iterable
from functools import partial
from typing import IO, Any

from augment_core.base import json_text
from augment_core.base.errors import DataError, Option
from augment_core.tasks.spec import Columns
from augment_core.text.language import load_pipeline
from augment_core.text.units import Range
from augment_core.writers.jsonl import refuse_bytes
from augment_core.writers.passages import (
    Passage,
    Rows,
    encode_passages,
    finish_passages,
    unanswerable,
)
from augment_core.writers.spec import Format, Target
from augment_core.writers.tokens import covering, tokenize

_SHARED = ("context",)
_REBUILT = ("qid", "question_tokens", "detected_answers")  # no kept column can have these names
_ACCEPTED = "accepted_answers"  # an MRQA input's `answers`, which need not occur in the context


def _prepare(target: Target) -> None:
    refuse_bytes(target)
    if (position := unanswerable(target.corpus)) is not None:
        raise DataError(
            f"MRQA cannot hold unanswerable questions, such as id "
            f"{target.corpus.ids.string(position)!r}. Try ",
            Option("--format", "squad"),
            ".",
        )
    load_pipeline(target.lang, None)


def _encode(columns: Columns, target: Target) -> list[Passage]:
    return encode_passages(columns, _SHARED, partial(_passage, lang=target.lang))


def _write(sink: IO[bytes], batches: Iterable[list[Passage]], target: Target) -> None:
    sink.write(json_text.line({"header": {"dataset": "textmosaic", "split": "train"}}))
    for _, passage in finish_passages(batches, _SHARED, partial(_passage, lang=target.lang)):
        sink.write(passage)


def _passage(rows: Rows, lang: str) -> bytes:
    context = rows[0]["context"]
    tokens = tokenize(context, (span for row in rows for span in _spans(row)), lang)
    passage = {
        "id": "",
        "context": context,
        "context_tokens": _listed(context, tokens),
        "qas": [_question(row, tokens, lang) for row in rows],
    }
    return json_text.line(passage)


def _question(row: dict[str, Any], tokens: list[Range], lang: str) -> dict[str, Any]:
    detected = []
    for text, (start, end) in zip(row["answers"]["text"], _spans(row), strict=True):
        first, after = covering(tokens, start, end)
        detected.append(
            {"text": text, "char_spans": [[start, end - 1]], "token_spans": [[first, after - 1]]}
        )
    question = {
        f"input_{key}" if key in _REBUILT else key: value
        for key, value in row.items()
        if key not in ("context", _ACCEPTED)
    }
    accepted = row.get(_ACCEPTED) or []
    return question | {
        "answers": accepted + [text for text in row["answers"]["text"] if text not in accepted],
        "qid": row["id"],
        "question_tokens": _listed(row["question"], tokenize(row["question"], (), lang)),
        "detected_answers": detected,
    }


def _spans(row: dict[str, Any]) -> list[Range]:
    pairs = zip(row["answers"]["text"], row["answers"]["answer_start"], strict=True)
    return [(start, start + len(text)) for text, start in pairs]


def _listed(text: str, tokens: list[Range]) -> list[tuple[str, int]]:
    return [(text[start:end], start) for start, end in tokens]


MRQA = Format(
    "mrqa",
    (".jsonl", ".ndjson", ".json", ".mrqa"),
    _encode,
    _write,
    _prepare,
    keep_layout=True,
    shares_text=True,
)
