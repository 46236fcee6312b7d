"""Prediction files: `{id: prediction}`, or the forms that training scripts write."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import orjson
from xopen import xopen

from augment_core.errors import DataError, excerpt
from augment_core.readers import raise_problems, read_records
from augment_core.readers.model import Report
from augment_core.readers.options import ReadOptions
from augment_core.tags import parse_tag

_JSON_OPENING = re.compile(r'\s*(\{\s*["}]|\[\s*(["\[{\]]|-?\d+\s*,|true|false))')
_VALUE_KEYS = (
    *("prediction", "prediction_text", "predictions", "pred"),
    *("answer", "ner_tags", "tags", "spans", "summary", "label"),
)


def load_predictions(path: Path, task: str, ids: Sequence[str] | None = None) -> dict[str, Any]:
    """Predictions by id. Those that have none take `ids` in order."""
    try:
        with xopen(path, "rt", threads=0, encoding="utf-8-sig") as file:
            text = file.read()
    except (OSError, EOFError, UnicodeError) as error:
        raise DataError(f"{path} cannot be read as UTF-8 text: {error}") from error
    try:
        found = _parse(text, path, task)
        if isinstance(found, dict):
            return found
        if found and all(isinstance(row, dict) for row in found):
            return _from_rows(found, ids)
        return _in_order(found, ids)
    except ValueError as error:
        raise DataError(f"{path}: {str(error).removeprefix(f'{path}: ')}") from error


def _parse(text: str, path: Path, task: str) -> dict[str, Any] | list[Any]:
    lines = text.removesuffix("\n").split("\n")
    if task == "qa" or _JSON_OPENING.match(text):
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
    if task != "ner":
        return lines
    if all(map(parse_tag, text.split())):
        return [line.split() for line in lines]
    report = Report()
    tags = [
        record.cells["ner_tags"] for record in read_records([path], ReadOptions(task="ner"), report)
    ]
    raise_problems(report, can_skip=False)
    return tags


def _from_rows(rows: list[dict[str, Any]], ids: Sequence[str] | None) -> dict[str, Any]:
    key = next((key for key in _VALUE_KEYS if key in rows[0]), None)
    if key is None or any(key not in row for row in rows):
        raise ValueError(f"each row needs its prediction under one of: {', '.join(_VALUE_KEYS)}")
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
