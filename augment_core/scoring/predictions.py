"""Predictions in the forms that training scripts write, or as any labelled input."""

import csv
import io
import os
import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import orjson
from xopen import xopen

from augment_core.base.errors import DataError
from augment_core.base.files import readable_again
from augment_core.readers import cells
from augment_core.readers.columns import folded, names_a_role
from augment_core.readers.model import Report
from augment_core.readers.options import ReadOptions
from augment_core.readers.values import as_list
from augment_core.scoring.gold import Gold, Item, load_gold, rows_of
from augment_core.scoring.matching import by_id, by_text, in_order
from augment_core.scoring.tag_columns import GUESS_NAME, rows_in_tag_columns
from augment_core.tasks import TASKS, read_options
from augment_core.tasks.metrics.entities import tag_test

# By id, or a list: of bare predictions in the gold's order, or of rows.
Content = dict[str, Any] | list[Any]

# What is meant as JSON even if it is broken. A summary may also begin with a bracket.
_JSON_OPENING = re.compile(r'\s*(\{\s*["}]|\[\s*(["\[{\]]|[-+.\de]+\s*,|true|false|null|NaN))')
_USUAL_KEYS = ("prediction", "prediction_text", "predictions", "pred", "summary_text")
_NOT_THE_GUESS = re.compile(r"score|prob|conf|logit|time", re.IGNORECASE)
_LABEL_ROLES = [task.schema.label_role for task in TASKS.values()]
# A row may hold the gold under one of these, so they count only if no key speaks of a prediction.
_LABEL_KEYS = dict.fromkeys(("answer", "answers", "ner_tags", "tags", *_LABEL_ROLES))
_TEXT_KEYS = ("context", "document", "dialogue", "article", "text", "sentence", "tokens")


def load_predictions(
    source: Any, options: ReadOptions, gold: Gold | None, report: Report
) -> dict[str, Any]:
    """By the gold's ids, from a path or from values in memory. `options` are the gold's."""
    name = os.fspath(source) if isinstance(source, str | os.PathLike) else "predictions"
    with readable_again([source]) as [source]:
        content = _content(source, name, options, gold)
    try:
        if isinstance(content, dict):
            return content
        if content and all(isinstance(row, dict) for row in content):
            return _from_rows(content, gold, report)
        return in_order(content, gold)
    except DataError as error:
        raise DataError(f"{name}: ", error, ".") from error


def _content(source: Any, name: str, options: ReadOptions, gold: Gold | None) -> Content:
    """Rows go through the readers if they can, since those know every tool's layout."""
    plain = _plain_content(source, name, options, gold)
    if plain is not None and not _may_be_labelled(plain, gold):
        return plain
    try:
        return _labelled_rows(source, options, gold)
    except DataError:
        if plain is None:
            raise
        return plain


def _may_be_labelled(content: Content, gold: Gold | None) -> bool:
    if isinstance(content, dict):
        return gold is not None and not any(item.id in content for item in gold.items)
    if not content or not isinstance(row := content[0], dict):
        return gold is not None and len(content) != len(gold.items)
    is_studio_task = isinstance(row.get("data"), dict)
    return is_studio_task or not (_guess_key(row) or row.keys() >= {"answer", "answers"})


def _plain_content(
    source: Any, name: str, options: ReadOptions, gold: Gold | None
) -> Content | None:
    """What the source holds as it stands. None if only the readers can tell."""
    if isinstance(source, Mapping):
        return {str(key): value for key, value in source.items()}
    if isinstance(source, list):
        return source
    try:
        with xopen(os.fspath(source), "rt", threads=0, encoding="utf-8-sig") as file:
            text = file.read()
    except (OSError, EOFError, UnicodeError, TypeError):
        return None
    lines = text.removesuffix("\n").split("\n")
    openings = ("[", '"') if options.schema.has_classes else ("[",)
    if (must_be_json := _JSON_OPENING.match(text)) or text.lstrip().startswith(openings):
        try:
            return _parse_json(text, lines)
        except orjson.JSONDecodeError as error:
            if must_be_json:
                raise DataError(f"{name}: not valid JSON or JSON Lines: {error}") from None
    if gold and options.schema.has_tokens:
        if all(map(tag_test(gold), text.split())):
            return [line.split() for line in lines]
        if rows := rows_in_tag_columns(Path(source), lines, gold):
            return rows
    delimiter = max("\t,;", key=lines[0].count)
    header = [folded(cell.strip('"')) for cell in lines[0].split(delimiter)]
    if not set(header).isdisjoint(_USUAL_KEYS) or (len(header) == 2 and "id" in header):
        return _table_rows(text, header, delimiter)
    has_columns = sum(names_a_role(options.schema, cell) for cell in header) > 1
    is_labelled = has_columns or options.schema.has_tokens or text.startswith("__label__")
    return None if is_labelled else lines


def _parse_json(text: str, lines: list[str]) -> Content:
    try:
        document = orjson.loads(text)
    except orjson.JSONDecodeError as error:
        try:
            return [orjson.loads(line) for line in lines if line.strip()]
        except orjson.JSONDecodeError:
            raise error from None
    is_one_row = isinstance(document, dict) and "id" in document and _prediction_key(document)
    return document if isinstance(document, dict | list) and not is_one_row else [document]


def _table_rows(text: str, header: list[str], delimiter: str) -> list[dict[str, Any]]:
    """Those of a table such as `id,prediction`, which the readers refuse if it lacks the texts."""
    _, *rows = csv.DictReader(io.StringIO(text), header, delimiter=delimiter)
    if key := _prediction_key(header):
        for row in rows:
            if None in row or row[key] is None:
                raise DataError(
                    f"A row of predictions does not fit its header: {row[header[0]]!r}."
                )
            row[key] = row[key] if (listed := cells.structure(row[key])) is None else listed
    return rows


def _labelled_rows(source: Any, options: ReadOptions, gold: Gold | None) -> list[dict[str, Any]]:
    """The usual columns come first: those that the user named may hold the gold here too."""

    def read(reading: ReadOptions) -> Gold:
        labelled = load_gold([source], reading, report := Report())
        if key := _guess_key(report.left_out):
            role = (
                "ner_tags" if "ner_tags" in report.files[0].columns else reading.schema.label_role
            )
            reading = replace(reading, columns={**reading.columns, role: key})
            return load_gold([source], reading, Report())
        return labelled

    usual = read_options(options.task, label_separator=options.label_separator)
    try:
        return rows_of(read(usual))
    except DataError:
        names = gold.class_names if gold else ()
        return rows_of(read(replace(options, labels=names, input_format=None, offsets=None)))


def _guess_key(keys: Collection[str]) -> str | None:
    """The key whose name speaks of a prediction."""
    usual = [key for key in _USUAL_KEYS if key in keys]
    named = [key for key in keys if GUESS_NAME.search(key) and not _NOT_THE_GUESS.search(key)]
    if not usual and len(named) > 1:
        raise DataError(f"{' and '.join(named)} could each be the guess. Name one 'prediction'")
    return next(iter([*usual, *named]), None)


def _prediction_key(keys: Collection[str]) -> str | None:
    return _guess_key(keys) or next((key for key in _LABEL_KEYS if key in keys), None)


def _from_rows(rows: list[dict[str, Any]], gold: Gold | None, report: Report) -> dict[str, Any]:
    key = _prediction_key(rows[0])
    if key is None or any(key not in row for row in rows):
        keys = ", ".join((*_USUAL_KEYS, *_LABEL_KEYS))
        raise DataError(f"each row needs its prediction under one of: {keys}")
    if gold and (items := _with_texts(rows, key, gold)):
        return by_text(items, gold, report)
    values = [row[key] for row in rows]
    if all("id" in row for row in rows):
        return by_id([row["id"] for row in rows], values)
    return in_order(values, gold)


def _with_texts(rows: list[dict[str, Any]], key: str, gold: Gold) -> list[Item]:
    """The rows as items, if each holds what it was predicted from. Otherwise none."""
    task = TASKS[gold.task]
    text_key = next((name for name in _TEXT_KEYS if name in rows[0]), task.schema.text_role)
    items = []
    for number, row in enumerate(rows):
        text, question = row.get(text_key), row.get("question") if task.has_question else ""
        if not text or not all(isinstance(one, str) for one in (*as_list(text), question)):
            return []
        items.append(Item(str(row.get("id", number)), text, row[key], str(question)))
    return items
