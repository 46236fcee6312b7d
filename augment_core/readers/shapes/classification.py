"""Rows of a text and its class, or its several classes in any of the forms of `ClassForm`."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from augment_core.base.errors import DataError, Message, Option, excerpt
from augment_core.readers import values
from augment_core.readers.class_form import (
    CLASS_NAMES,
    NO_LABEL,
    ClassForm,
    is_flag,
    vector_width,
)
from augment_core.readers.columns import columns_named, is_intent, resolve
from augment_core.readers.model import (
    OUR_COLUMNS,
    BadRecordError,
    Record,
    Report,
    Row,
    Shape,
    UnusableRecordError,
)
from augment_core.readers.options import ReadOptions
from augment_core.readers.shapes.reading import Reading

# Checks a row's classes, and gives the cells that hold them in the output.
LabelReader = Callable[[dict[str, Any]], dict[str, Any]]

_PRODIGY_CHOICES = "accept"
_LEAST_SCORE = 0.5  # of a class in spaCy's `cats`
_ROWS_LOOKED_AT = 100
_FLAGS_AS_TEXT = {"0": 0, "1": 1, "0.0": 0, "1.0": 1, "false": 0, "true": 1}


def flatten(rows: Iterator[Row], options: ReadOptions, report: Report) -> Iterator[Row]:
    """One row for each text, where a row lists several under one label, as a chatbot's do."""
    head = list(islice(rows, _ROWS_LOOKED_AT))
    listing_column = _column_that_lists_texts(head, options)
    for row in chain(head, rows):
        value = row.value
        if is_intent(value, options.schema) and not options.columns:
            column, value = "text", dict(value)
            value |= {"text": value.pop("patterns"), "label": value.pop("tag")}
        elif listing_column and _lists_texts(value, listing_column):
            column = listing_column
            report.note(f"{column!r} holds lists, read as one example for each item.")
        else:
            yield row
            continue
        if not value[column]:
            report.tally("intent", "left out {} with no patterns.")
        for number, text in enumerate(value[column], 1):
            yield Row(f"{row.place}, pattern {number}", {**value, column: text})


def _column_that_lists_texts(head: list[Row], options: ReadOptions) -> str | None:
    """Not one that lists a text's tokens, which have no spaces in them."""
    rows = [row.value for row in head if isinstance(row.value, dict)]
    with suppress(DataError):
        names = {name: None for row in rows for name in row if isinstance(name, str)}
        column = resolve(options, names)["text"]
        items = (item for row in rows if _lists_texts(row, column) for item in row[column])
        if any(isinstance(item, str) and len(item.split()) > 1 for item in items):
            return column
    return None


def _lists_texts(value: Any, column: str) -> bool:
    return isinstance(value, dict) and isinstance(value.get(column), list)


def shape(reading: Reading) -> Shape:
    columns = reading.resolve()
    form, read_label = _form_of(reading, columns["label"])
    file = reading.report.files[-1]
    file.class_form = form
    is_own_workbook = reading.is_our_own and reading.source.container == "Excel"
    file.is_untyped = reading.source.is_table and not is_own_workbook
    is_scored = reading.options.answers != "located"
    differs_from_first_file = _differs_from_first_file(reading, read_label)
    _refuse_numbers_beside_names(reading, read_label)

    def parse(row: dict[str, Any]) -> Record:
        cells = read_label(row)
        if is_scored or differs_from_first_file:
            names = form.names_in(cells)
            if not (names or form.is_multi_label):
                raise UnusableRecordError(f"it has no labels ({NO_LABEL} stands for a hidden one)")
            cells = {CLASS_NAMES: names if form.is_multi_label or not is_scored else names[0]}
        text = values.text(row, columns["text"])
        return Record(reading.id_of(row, columns["id"]), text, kept=cells)

    return Shape("", parse, columns, also_reads=form.columns if form.kind == "columns" else ())


def _first_labels(reading: Reading, read_label: LabelReader) -> Iterator[dict[str, Any]]:
    for row in reading.head:
        cells = None
        with suppress(BadRecordError), reading.report.uncounted():
            cells = read_label(row)
        if cells:
            yield cells


def _refuse_numbers_beside_names(reading: Reading, read_label: LabelReader) -> None:
    """One file's 0 and another's "late" would count as two classes, even if they are one."""
    file, files = reading.report.files[-1], reading.report.files
    rows = _first_labels(reading, read_label)
    names = [name for cells in rows for name in file.class_form.names_in(cells)]
    words = sum(any(map(str.isalpha, name)) for name in names)
    # Digits are names where a file declares them, and may be where we wrote them as text.
    are_names = file.class_names or (
        reading.is_our_own and (file.is_untyped or file.label_type is str)
    )
    if names and words == len(names):
        file.class_spelling = "words"
    elif names and not words and not are_names:
        file.class_spelling = "numbers"
    by_spelling = {one.class_spelling: one.name for one in files}
    if (named := by_spelling.get("words")) and (numbered := by_spelling.get("numbers")):
        raise DataError(
            f"{named} names its classes, and {numbered} only numbers them. "
            "List the names in the order of their numbers, from 0, with ",
            Option("--labels"),
            ".",
        )


def _differs_from_first_file(reading: Reading, read_label: LabelReader) -> bool:
    """Whether the two files' labels cannot share a column as they stand."""
    file = reading.report.files[-1]
    for cells in _first_labels(reading, read_label):
        label = cells.get("label", [])
        if items := label if isinstance(label, list) else [label]:
            file.label_type = float if type(items[0]) is int else type(items[0])
            break
    first = next(one for one in reading.report.files if one.records or one is file)
    return (first.class_form, first.label_type) != (file.class_form, file.label_type)


def _form_of(reading: Reading, column: str) -> tuple[ClassForm, LabelReader]:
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
        cell = "" if row.get(column, 0) is None else values.field(row, column)
        cell = values.name_of(cell, column)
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
    return [_label(one, column, names) for one in (value if isinstance(value, list) else [value])]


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
