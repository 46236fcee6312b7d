"""Rows of a text and its label, or its several labels."""

import math
from collections.abc import Iterator
from typing import Any

from augment_core.readers import values
from augment_core.readers.columns import is_intent
from augment_core.readers.model import (
    BadRecordError,
    Record,
    Report,
    Row,
    Shape,
    UnusableRecordError,
)
from augment_core.readers.options import ReadOptions
from augment_core.readers.shapes.reading import Reading

_PRODIGY_CHOICES = "accept"
_LEAST_SCORE = 0.5  # of a class in spaCy's `cats`


def flatten(rows: Iterator[Row], options: ReadOptions, report: Report) -> Iterator[Row]:
    """One row for each pattern of a chatbot's intent."""
    for row in rows:
        value = row.value
        if options.columns or not is_intent(value, options.schema):
            yield row
            continue
        if not value["patterns"]:
            report.tally("intent", "left out {} with no patterns.")
        others = {name: cell for name, cell in value.items() if name not in ("tag", "patterns")}
        for number, text in enumerate(value["patterns"], 1):
            flat = {**others, "text": text, "label": value["tag"]}
            yield Row(f"{row.place}, pattern {number}", flat)


def shape(reading: Reading) -> Shape:
    columns = reading.resolve()
    column, report = columns["label"], reading.report
    class_names = reading.options.labels or reading.source.class_labels.get(column, ())
    report.files[-1].class_names = class_names
    is_own_workbook = reading.is_our_own and reading.source.container == "Excel"
    report.files[-1].is_untyped = reading.source.is_table and not is_own_workbook
    # These tools write a list of choices even where a text can have only one.
    is_choice = column == _PRODIGY_CHOICES or any(
        isinstance(v, dict) for v in reading.cells(column)
    )
    takes_one = is_choice and all(_is_single(row.get(column)) for row in reading.whole())

    def parse(row: dict[str, Any]) -> Record:
        label = values.field(row, column)
        if isinstance(label, dict) and "choices" not in label and _has_soft_scores(label):
            report.tally(
                "row", f"{{}} had scores in {column!r}; {_LEAST_SCORE} or more is a label."
            )
        if is_choice:
            label = _chosen(label, column)
            if takes_one and not label:
                raise UnusableRecordError("no class was chosen for it")
            label = label[0] if takes_one else label
        if isinstance(label, list):
            label = [_label(item, column, class_names) for item in label]
        else:
            label = reading.trimmed(label) if isinstance(label, str) else label
            label = _label(label, column, class_names)
        text = values.text(row, columns["text"])
        return Record(reading.id_of(row, columns["id"]), text, kept={"label": label})

    return Shape("", parse, columns)


def _chosen(value: Any, column: str) -> list[Any]:
    """The classes in Prodigy's list, Label Studio's `choices`, or spaCy's score for each class."""
    if not isinstance(value, dict):
        return values.items(value, column)
    if "choices" in value:
        return values.items(value["choices"], "choices")
    # Arrow gives null for the classes that only other rows name.
    scores = {name: score for name, score in value.items() if score is not None}
    if not all(isinstance(score, int | float) and 0 <= score <= 1 for score in scores.values()):
        raise BadRecordError(f"{column!r} should give each class a score from 0 to 1")
    return [name for name, score in scores.items() if score >= _LEAST_SCORE]


def _is_single(value: Any) -> bool:
    """Whether the row allows that every text has one class. All scores at 0 mean "none"."""
    try:
        count = len(_chosen(value, ""))
    except BadRecordError:
        return True
    has_scores = isinstance(value, dict) and bool(value) and "choices" not in value
    return count == 1 if has_scores else count <= 1


def _has_soft_scores(scores: dict[str, Any]) -> bool:
    return any(isinstance(score, float) and 0 < score < 1 for score in scores.values())


def _label(value: Any, column: str, class_names: tuple[str, ...]) -> Any:
    if isinstance(value, list | dict):
        raise BadRecordError(f"{column!r} holds spans, not a label", "for spans, use --task ner")
    if isinstance(value, float) and not math.isfinite(value):
        raise values.wrong(column, value, "a label")
    if value == "":
        raise BadRecordError(f"{column!r} is empty")
    if not class_names:
        return values.kept(value, column)
    number = class_names.index(value) if value in class_names else values.integer(value, column)
    if not -1 <= number < len(class_names):  # datasets writes -1 for "no label"
        raise BadRecordError(f"label {number} has no name", "check --labels")
    return number
