"""MRQA's JSON Lines, with tokens and token spans rebuilt. Its spans include their end."""

from collections.abc import Iterable
from itertools import chain, groupby
from operator import itemgetter
from typing import IO, Any

from augment_core.errors import DataError
from augment_core.example import Range
from augment_core.language import load_pipeline
from augment_core.tasks.spec import Columns, as_dicts
from augment_core.writers.jsonl import check_json, lines
from augment_core.writers.spec import Format, Target, concatenate
from augment_core.writers.squad import unanswerable
from augment_core.writers.tokens import covering, tokenize


def _check(target: Target) -> None:
    check_json(target)
    if (position := unanswerable(target.corpus)) is not None:
        raise DataError(
            f"MRQA cannot hold unanswerable questions, such as id "
            f"{target.corpus.ids.string(position)!r}. Try --format squad."
        )
    load_pipeline(target.lang, None)


def _encode(columns: Columns, target: Target) -> bytes:
    groups = groupby(as_dicts(columns), itemgetter("context"))
    return lines(_passage(context, list(rows), target.lang) for context, rows in groups)


def _write(sink: IO[bytes], chunks: Iterable[bytes], target: Target) -> None:
    header = lines([{"header": {"dataset": "textmosaic", "split": "train"}}])
    concatenate(sink, chain([header], chunks), target)


def _passage(context: str, rows: list[dict[str, Any]], lang: str) -> dict[str, Any]:
    tokens = tokenize(context, (span for row in rows for span in _spans(row)), lang)
    return {
        "id": "",
        "context": context,
        "context_tokens": _listed(context, tokens),
        "qas": [_question(row, tokens, lang) for row in rows],
    }


def _question(row: dict[str, Any], tokens: list[Range], lang: str) -> dict[str, Any]:
    detected = []
    for text, (start, end) in zip(row["answers"]["text"], _spans(row), strict=True):
        first, after = covering(tokens, start, end)
        detected.append(
            {"text": text, "char_spans": [[start, end - 1]], "token_spans": [[first, after - 1]]}
        )
    question = {key: value for key, value in row.items() if key != "context"}
    return question | {
        "answers": row["answers"]["text"],
        "qid": row["id"],
        "question_tokens": _listed(row["question"], tokenize(row["question"], (), lang)),
        "detected_answers": detected,
    }


def _spans(row: dict[str, Any]) -> list[Range]:
    pairs = zip(row["answers"]["text"], row["answers"]["answer_start"], strict=True)
    return [(start, start + len(text)) for text, start in pairs]


def _listed(text: str, tokens: list[Range]) -> list[tuple[str, int]]:
    return [(text[start:end], start) for start, end in tokens]


MRQA = Format("mrqa", ".jsonl", _encode, _write, _check, tasks=("qa",))
