"""Rows of which only the text is read, whether or not they have labels."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from augment_core.base.errors import DataError, Option
from augment_core.readers import values
from augment_core.readers.columns import names_a_role, usual_column
from augment_core.readers.model import (
    MODEL_MARKS,
    SPAN_CONFIDENCES,
    BadRecordError,
    FileReport,
    Record,
    Report,
    Row,
    Shape,
    Source,
    UnusableRecordError,
)
from augment_core.readers.options import ReadOptions, Schema
from augment_core.readers.shapes import adapters, kept, ner_tokens, qa
from augment_core.readers.shapes.reading import Reading
from augment_core.text.units import Text

_HEAD = 100  # rows


def without_labels(options: ReadOptions) -> ReadOptions:
    """The options with a schema that asks only for texts."""
    schema, role = options.schema, options.schema.text_role
    required = [roles[:-1] for roles in schema.required]  # the labels come last
    names = schema.roles[role]
    if (role,) in required:  # with no labels to show what it is for, any task's text will do
        names += tuple(rank for one in options.schemas.values() for rank in _lone_text_names(one))
    bare = replace(
        schema,
        roles={**schema.roles, role: names},
        required=tuple(sorted(required, key=lambda roles: role not in roles)),
        shaper=_settle,
        has_tokens=False,  # so that no table is taken for CoNLL
        has_classes=False,
    )
    return replace(options, schema=bare, answers="ignored", label_separator=None)


def _lone_text_names(schema: Schema) -> tuple[str, ...]:
    return () if "question" in schema.roles else schema.roles[schema.text_role]


def with_labels(options: ReadOptions) -> ReadOptions:
    return replace(options, schema=options.schemas[options.task])


def _settle(source: Source, options: ReadOptions, report: Report) -> tuple[Iterator[Row], Shape]:
    """Rows are read by their text column, unless only the task's own shape finds their texts.

    So both are tried on the first rows. A labelled file must give the texts and ids that `score`
    finds in it, and a text column is preferred because it also gives the rows with no labels yet.
    """
    if source.is_plain_text and options.columns:  # they are meant for a table beside it
        report.note(Option("--column"), " is not used for plain text.")
        options = replace(options, columns={})
    head = list(islice(source.rows, _HEAD))
    source = source._replace(rows=chain(head, source.rows))
    labelled = _first_labelled(source._replace(rows=iter(head)), options)
    if labelled and not _is_read_flat(source._replace(rows=iter(head)), options, labelled):
        rows, shape = _labelled(source, options, report)
        return rows, shape._replace(parse=lambda row: _bare(shape.parse(row), options))
    return _flat(source, options, report, labelled)


def _labelled(source: Source, options: ReadOptions, report: Report) -> tuple[Iterator[Row], Shape]:
    options = with_labels(options)
    return options.schema.shaper(source, options, report)


def _first_labelled(source: Source, options: ReadOptions) -> Record | None:
    with suppress(DataError):
        rows, shape = _labelled(source, options, _scratch())
        for row in rows:
            with suppress(BadRecordError):
                return shape.parse(row.value)
    return None


def _is_read_flat(source: Source, options: ReadOptions, labelled: Record) -> bool:
    with suppress(DataError):
        rows, shape = _flat(source, options, _scratch(), labelled)
        for row in rows:
            with suppress(BadRecordError):
                record = shape.parse(row.value)
                if (record.id, record.text) == (labelled.id, labelled.text):
                    return True
    return False


def _scratch() -> Report:
    return Report([FileReport("")])


def _bare(record: Record, options: ReadOptions) -> Record:
    fields = record.fields if "question" in options.schema.roles else ()
    names = {*options.keep, *(f"input_{name}" for name in options.keep)} - _taken(options).keys()
    asked = {name: value for name, value in record.kept.items() if name in names}
    return Record(record.id, record.text, (), fields, asked)


def _taken(options: ReadOptions) -> dict[str, str]:
    """The names that labelled rows have, and that a kept column therefore cannot have."""
    return dict.fromkeys([*options.schema.roles, *MODEL_MARKS, SPAN_CONFIDENCES], "")


def _flat(
    source: Source, options: ReadOptions, report: Report, labelled: Record | None
) -> tuple[Iterator[Row], Shape]:
    """`labelled` is a record as `score` would read it, which says whether texts are tokens."""
    role = options.schema.text_role
    rows = (
        row._replace(value=_as_object(row.value))
        for row in qa.flatten(source.rows, options, report)
    )
    reading = Reading(source._replace(rows=rows), options, report)
    columns = _columns(reading, labelled) if reading.head else {"id": "id", role: "text"}
    if "tokens" in columns:
        adapters.decode_cells(reading)
    report.files[-1].columns = {key: name for key, name in columns.items() if name in reading.names}

    def record_of(row: Any) -> Record:
        fields: tuple[str, ...] = ()
        text: Text
        if "question" in columns:
            question = _text(row, columns["question"])
            fields = question, values.optional_name(row, columns["title"])
        if "tokens" in columns and row.get(columns["tokens"]):
            text = ner_tokens.tokens_of(row, columns["tokens"])
        else:
            text = _text(row, columns.get("tokens") or columns[role])
        return Record(reading.id_of(row, columns["id"]), text, (), fields)

    if labelled:  # its labels are meant to be left out, so no notice lists them
        schema = with_labels(options).schema
        reading.understood.update(name for name in reading.names if names_a_role(schema, name))
    carriers = kept.carriers(reading, Shape("", record_of, _taken(options) | columns))

    def parse(value: Any) -> Record:
        row = reading.adapted(value)
        if not isinstance(row, dict):
            raise values.wrong("a row", row, "a text, or an object with one")
        record = record_of(row)
        return record._replace(kept={name: carry(row) for name, carry in carriers.items()})

    return reading.rows(), Shape("", parse, columns)


def _as_object(value: Any) -> Any:
    """A bare text, a list of tokens, or a Label Studio task as a flat row."""
    if isinstance(value, str) or values.is_null(value):
        return {"text": value}
    if isinstance(value, list | tuple) and all(isinstance(item, str) for item in value):
        return {"tokens": list(value)}
    if isinstance(value, dict) and isinstance(value.get("data"), dict):
        return {**{name: cell for name, cell in value.items() if name != "data"}, **value["data"]}
    return value


def _columns(reading: Reading, labelled: Record | None) -> dict[str, str]:
    """Given tokens win over a text beside them, unless the file's spans are over that text."""
    columns, options = reading.resolve(), reading.options
    if "tokens" in columns or "tokens" not in options.schema.roles:
        return columns
    tokens = usual_column(options.schema, "tokens", reading.names)
    if labelled:
        are_tokens = not isinstance(labelled.text, str)
    else:
        cells = reading.cells(tokens) if tokens and "text" not in options.columns else []
        are_tokens = any(isinstance(cell, list) and isinstance(cell[0], str) for cell in cells)
    return {"id": columns["id"], "tokens": tokens or columns["text"]} if are_tokens else columns


def _text(row: dict[str, Any], column: str) -> str:
    value = row.get(column)
    is_null = column in row and (values.is_null(value) or value == [])
    if is_null or (isinstance(value, str) and not value.strip()):
        raise UnusableRecordError("its text is empty")
    if type(value) in (int, float):  # a spreadsheet's cell, such as 42
        return str(value)
    return values.text(row, column)
