"""Rows of a text and its class, or its several classes in any of the forms of `ClassForm`."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from augment_core.base.errors import DataError, Option
from augment_core.readers import values
from augment_core.readers.class_form import (
    CLASS_NAMES,
    NO_LABEL,
)
from augment_core.readers.columns import is_intent, resolve
from augment_core.readers.model import (
    BadRecordError,
    FileReport,
    Record,
    Report,
    Row,
    Shape,
    UnusableRecordError,
)
from augment_core.readers.options import ReadOptions
from augment_core.readers.shapes.class_cells import LabelReader, form_of
from augment_core.readers.shapes.reading import Reading

_ROWS_LOOKED_AT = 100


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
    form, read_label = form_of(reading, columns["label"])
    file = reading.report.files[-1]
    file.class_form = form
    is_own_workbook = reading.is_our_own and reading.source.container == "Excel"
    file.is_untyped = reading.source.is_table and not is_own_workbook
    is_scored = reading.options.answers != "located"
    first_labels = list(_first_labels(reading, read_label))
    file.label_type = _label_type(first_labels)
    file.class_spelling = _class_spelling(reading, first_labels)
    _refuse_numbers_beside_names(reading.report.files)
    # Labels that differ in form from the first file's cannot share a column with them.
    first = next(one for one in reading.report.files if one.records or one is file)
    differs_from_first_file = (first.class_form, first.label_type) != (form, file.label_type)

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


def _label_type(rows: list[dict[str, Any]]) -> type | None:
    for cells in rows:
        if labels := values.as_list(cells.get("label", [])):
            return float if type(labels[0]) is int else type(labels[0])
    return None


def _class_spelling(reading: Reading, rows: list[dict[str, Any]]) -> str:
    file = reading.report.files[-1]
    names = [name for cells in rows for name in file.class_form.names_in(cells)]
    words = sum(any(map(str.isalpha, name)) for name in names)
    if names and words == len(names):
        return "words"
    # Digits are names where a file declares them, and may be where we wrote them as text.
    are_text = file.is_untyped or file.label_type is str
    are_names = file.class_names or (reading.is_our_own and are_text)
    return "numbers" if names and not words and not are_names else ""


def _refuse_numbers_beside_names(files: list[FileReport]) -> None:
    """One file's 0 and another's "late" would count as two classes, even if they are one."""
    by_spelling = {one.class_spelling: one.name for one in files}
    if (named := by_spelling.get("words")) and (numbered := by_spelling.get("numbers")):
        raise DataError(
            f"{named} names its classes, and {numbered} only numbers them. "
            "List the names in the order of their numbers, from 0, with ",
            Option("--labels"),
            ".",
        )
