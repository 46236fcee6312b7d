"""Prediction files: `{id: prediction}`, or the forms that training scripts write."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import orjson
from xopen import xopen

from augment_core.base.errors import DataError, excerpt
from augment_core.scoring.conll_guesses import GUESS_NAME, read_guesses
from augment_core.scoring.gold import Gold

# What is meant as JSON even if it is broken. A summary may also begin with a bracket.
_JSON_OPENING = re.compile(r'\s*(\{\s*["}]|\[\s*(["\[{\]]|[-+.\de]+\s*,|true|false|null|NaN))')
_USUAL_KEYS = ("prediction", "prediction_text", "predictions", "pred")
# A row may hold the gold under one of these, so they count only if no key speaks of a prediction.
_LABEL_KEYS = ("answer", "ner_tags", "tags", "spans", "summary_text", "summary", "label")
_NOT_THE_GUESS = re.compile(r"score|prob|conf|logit|time", re.IGNORECASE)


def load_predictions(path: Path, task: str, gold: Gold | None = None) -> dict[str, Any]:
    """Predictions by id. Those that have none take the ids of `gold` in order."""
    ids = [item.id for item in gold.items] if gold else None
    try:
        with xopen(path, "rt", threads=0, encoding="utf-8-sig") as file:
            text = file.read()
    except (OSError, EOFError, UnicodeError) as error:
        raise DataError(f"{path} cannot be read as UTF-8 text: {error}") from error
    try:
        found = _parse(text, path, task, gold)
        if isinstance(found, dict):
            return found
        if found and all(isinstance(row, dict) for row in found):
            return _from_rows(found, ids)
        return _in_order(found, ids)
    except ValueError as error:
        raise DataError(f"{path}: {str(error).removeprefix(f'{path}: ')}") from error


def _parse(text: str, path: Path, task: str, gold: Gold | None) -> dict[str, Any] | list[Any]:
    lines = text.removesuffix("\n").split("\n")
    must_be_json = task == "qa" or _JSON_OPENING.match(text)
    openings = ("[", '"') if task == "classification" else ("[",)
    if must_be_json or text.lstrip().startswith(openings):
        try:
            return _parse_json(text, lines)
        except ValueError:
            if must_be_json:
                raise
    if task != "ner" or gold is None:
        return lines
    if all(map(gold.tag_test(), text.split())):
        return [line.split() for line in lines]
    return read_guesses(path, lines, gold)


def _parse_json(text: str, lines: list[str]) -> dict[str, Any] | list[Any]:
    try:
        document = orjson.loads(text)
    except orjson.JSONDecodeError as error:
        try:
            return [orjson.loads(line) for line in lines if line.strip()]
        except orjson.JSONDecodeError:
            raise ValueError(f"not valid JSON or JSON Lines: {error}") from None
    if not isinstance(document, dict | list):
        raise ValueError("expected an object that maps each id to its prediction")
    is_one_row = isinstance(document, dict) and "id" in document and len(document) < 9
    return [document] if is_one_row else document


def _key_of_guess(row: dict[str, Any]) -> str | None:
    usual = [key for key in _USUAL_KEYS if key in row]
    named = [key for key in row if GUESS_NAME.search(key) and not _NOT_THE_GUESS.search(key)]
    if not usual and len(named) > 1:
        raise ValueError(f"{' and '.join(named)} could each be the guess. Name one 'prediction'")
    return next(iter([*usual, *named, *(key for key in _LABEL_KEYS if key in row)]), None)


def _from_rows(rows: list[dict[str, Any]], ids: Sequence[str] | None) -> dict[str, Any]:
    key = _key_of_guess(rows[0])
    if key is None or any(key not in row for row in rows):
        keys = ", ".join((*_USUAL_KEYS, *_LABEL_KEYS))
        raise ValueError(f"each row needs its prediction under one of: {keys}")
    if not all("id" in row for row in rows):
        return _in_order([row[key] for row in rows], ids)
    predictions: dict[str, Any] = {}
    for row in rows:
        if str(row["id"]) in predictions:
            raise ValueError(f"the id {excerpt(row['id'])} has two predictions")
        predictions[str(row["id"])] = row[key]
    return predictions


def _in_order(values: list[Any], ids: Sequence[str] | None) -> dict[str, Any]:
    if ids is None:
        raise ValueError("expected an object that maps each id to its prediction")
    if len(values) != len(ids):
        raise ValueError(f"{len(values):,} predictions without ids, for {len(ids):,} gold examples")
    return dict(zip(ids, values, strict=True))
