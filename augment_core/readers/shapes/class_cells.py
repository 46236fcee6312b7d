"""Which `ClassForm` a file has, and how to check the cells that hold a row's classes."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from augment_core.base.errors import DataError, Message, Option, excerpt
from augment_core.readers import values
from augment_core.readers.class_form import (
    NO_LABEL,
    ClassForm,
    is_flag,
    vector_width,
)
from augment_core.readers.columns import columns_named
from augment_core.readers.model import (
    OUR_COLUMNS,
    BadRecordError,
    UnusableRecordError,
)
from augment_core.readers.shapes.reading import Reading

# Checks a row's classes, and gives the cells that hold them in the output.
LabelReader = Callable[[dict[str, Any]], dict[str, Any]]

_PRODIGY_CHOICES = "accept"
_LEAST_SCORE = 0.5  # of a class in spaCy's `cats`
_FLAGS_AS_TEXT = {"0": 0, "1": 1, "0.0": 0, "1.0": 1, "false": 0, "true": 1}


def form_of(reading: Reading, column: str) -> tuple[ClassForm, LabelReader]:
    """How the file states its classes, as far as its first rows and the options show."""
    if column not in reading.names and (classes := columns_named(reading.names, column)):
        return _column_for_each_class(reading, classes)
    names = reading.options.labels or reading.source.class_labels.get(column, ())
    reading.report.files[-1].class_names = names
    cells = reading.cells(column)
    if column == _PRODIGY_CHOICES or any(isinstance(cell, dict) for cell in cells):
        return _choices(reading, column, names)
    if width := vector_width(cells):
        return _vectors(column, ClassForm("vector", _position_names(reading, column, width)))
    if any(isinstance(row.get(column), list) for row in reading.head):
        return ClassForm("list", names), lambda row: {
            "label": _labels(values.field(row, column), column, names)
        }
    if separator := reading.options.label_separator:
        form = ClassForm("joined", names, separator)
        if width := vector_width([_flags_in(str(cell), form) for cell in cells]):
            form = ClassForm("vector", _position_names(reading, column, width), separator)
            return _vectors(column, form)
        return _joined(column, form)

    def read_one(row: dict[str, Any]) -> dict[str, Any]:
        label = values.field(row, column)
        label = reading.trimmed(label) if isinstance(label, str) else label
        return {"label": _label(label, column, names)}

    return ClassForm("one", names), read_one


def _column_for_each_class(reading: Reading, classes: list[str]) -> tuple[ClassForm, LabelReader]:
    if taken := {"text", "id", *OUR_COLUMNS}.intersection(classes):
        raise DataError(f"a class cannot be named {min(taken)!r}, as a column of the output is.")
    kept = tuple(name for name in reading.options.keep if name not in classes)
    reading.options = replace(reading.options, keep=kept)  # the classes come along in any case
    reading.report.files[-1].class_names = tuple(classes)

    def read(row: dict[str, Any]) -> dict[str, Any]:
        return {name: _flag(values.field(row, name), name) for name in classes}

    return ClassForm("columns", tuple(classes)), read


def _position_names(reading: Reading, column: str, width: int) -> tuple[str, ...]:
    """The class at each position of a vector: a given name, or else its number."""
    file = reading.report.files[-1]
    if len(file.class_names) != width:
        if reading.options.labels:
            raise DataError(
                f"{column!r} holds 0/1 vectors of {width} classes, but ",
                Option("--labels"),
                f" names {len(file.class_names)}.",
            )
        file.class_names = ()  # a data set's own are then the names of 0 and 1, such as no and yes
    return file.class_names or tuple(map(str, range(width)))


def _vectors(column: str, form: ClassForm) -> tuple[ClassForm, LabelReader]:
    def read(row: dict[str, Any]) -> dict[str, Any]:
        cell = values.field(row, column)
        vector = _flags_in(str(cell), form) if form.separator else values.items(cell, column)
        if len(vector) != len(form.names) or not all(map(is_flag, vector)):
            raise BadRecordError(f"{column!r} should be {len(form.names)} values, each 0 or 1")
        return {"label": cell}

    return form, read


def _flags_in(cell: str, form: ClassForm) -> list[int | None]:
    return [{"0": 0, "1": 1}.get(part) for part in form.parts_of(cell)]


def _joined(column: str, form: ClassForm) -> tuple[ClassForm, LabelReader]:
    def read(row: dict[str, Any]) -> dict[str, Any]:
        """An empty cell is a text with none of the classes."""
        is_null = column in row and row[column] is None
        cell = "" if is_null else values.name_of(values.field(row, column), column)
        _labels(form.parts_of(cell), column, form.names)
        return {"label": cell}

    return form, read


def _choices(
    reading: Reading, column: str, names: tuple[str, ...]
) -> tuple[ClassForm, LabelReader]:
    """Annotation tools write a list of choices even where a text can have only one."""
    takes_one = all(_is_single(row.get(column)) for row in reading.whole())

    def read(row: dict[str, Any]) -> dict[str, Any]:
        value = values.field(row, column)
        if isinstance(value, dict) and "choices" not in value and _has_soft_scores(value):
            reading.report.tally(
                "row", f"{{}} had scores in {column!r}; {_LEAST_SCORE} or more is a label."
            )
        chosen = _labels(_chosen(value, column), column, names)
        if takes_one and not chosen:
            raise UnusableRecordError("no class was chosen for it")
        return {"label": chosen[0] if takes_one else chosen}

    return ClassForm("one" if takes_one else "list", names), read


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


def _flag(cell: Any, column: str) -> Any:
    flag = _FLAGS_AS_TEXT.get(cell.strip().lower()) if isinstance(cell, str) else cell
    if not is_flag(flag):
        raise BadRecordError(f"{column!r} should be 0 or 1, not {excerpt(cell)}")
    return flag


def _labels(value: Any, column: str, names: tuple[str, ...]) -> list[Any]:
    """Among lists of classes, one that stands alone is a list of one."""
    return [_label(one, column, names) for one in values.as_list(value)]


def _label(value: Any, column: str, names: tuple[str, ...]) -> Any:
    """One class: its number if the classes have names, and otherwise the value as it is."""
    if isinstance(value, list | dict):
        hint = Message("for spans, use ", Option("--task", "ner"))
        raise BadRecordError(f"{column!r} holds {excerpt(value)} where a label belongs", hint)
    if isinstance(value, float) and not math.isfinite(value):
        raise values.wrong(column, value, "a label")
    if value == "":
        raise BadRecordError(f"{column!r} is empty")
    if not names:
        return values.kept(value, column)
    number = names.index(value) if value in names else values.integer(value, column)
    if not NO_LABEL <= number < len(names):
        raise BadRecordError(f"label {number} has no name", Message("check ", Option("--labels")))
    return number
