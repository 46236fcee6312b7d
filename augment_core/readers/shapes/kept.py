"""The columns that are carried along with an example, and those that are left out."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

from augment_core.base.errors import DataError, Option
from augment_core.readers import values
from augment_core.readers.columns import find_name, folded, listing
from augment_core.readers.model import (
    CONFIDENCE,
    MODEL_LABELLED,
    MODEL_MARKS,
    OUR_COLUMNS,
    SPAN_CONFIDENCES,
    Shape,
)
from augment_core.readers.shapes.reading import Reading

Carrier = Callable[[dict[str, Any]], Any]

# The names of a position in a text, or of a link to a span or a token.
_POINTER = re.compile(
    r"((.*_)?(start|end|begin)(_?(idx|index|pos|position|char|token))?|.*(span|offset|mention)"
    r"|(from|to)(_id)?|head|tail|child|relation|cluster|arg[12])s?"
)
_NO = ("false", "no", "0", "0.0", "", "none", "nan")
_LOOKED_AT = 20  # items of a list


def wanted(reading: Reading, roles: Mapping[str, str]) -> dict[str, str]:
    """The file's column for each name that --keep adds to the output."""
    columns = {}
    for name in reading.options.keep:
        if (column := find_name(reading.names, name)) is None:
            asked = Option(reading.options.keep_flags.get(name, "--keep"), name)
            raise DataError(asked, f" names no column. {listing(reading.names)}")
        if roles.get(name) == column or name in _marks_in(reading):
            continue  # it is in the output already
        if name in roles or name in OUR_COLUMNS:
            free = f"input_{name}"
            while free in reading.options.keep:
                free = f"input_{free}"
            reading.report.notify(f"The output has its own {name!r}, so yours is kept as {free!r}.")
            name = free
        columns[name] = column
    return columns


def carriers(reading: Reading, shape: Shape) -> dict[str, Carrier]:
    """How to take each whole-row column out of a row. The others are reported as left out."""
    report, columns = reading.report, wanted(reading, shape.columns)
    used = {*shape.columns.values(), *shape.also_reads, *columns.values(), *OUR_COLUMNS}
    used.update(reading.understood, _marks_in(reading), [SPAN_CONFIDENCES])
    if reading.source.layout and reading.options.keep_layout:
        columns["comments"] = "comments"
        used.add("comments")
    if "source_ids" in reading.names and reading.options.keep_sources:
        columns["source_ids"] = "source_ids"
    left_out = [name for name in reading.names if name not in used]
    report.left_out.update(dict.fromkeys(left_out))
    if pointers := [name for name in left_out if _points(name, reading.cells(name))]:
        report.pointers.update(pointers)
        report.notify(
            "Columns left out that point at span ids or positions, which do not last: "
            f"{', '.join(pointers)}."
        )
    for column in columns.values():
        if _points(column, reading.cells(column)):
            report.notify(
                f"The kept column {column!r} points at span ids or positions. It is copied as it "
                "is, and no longer matches: spans lose their ids, and edits move the text."
            )
    return {
        name: _carrier(column, reading)
        for name, column in columns.items()
        if name not in report.token_columns
    }


def model_marks(row: dict[str, Any]) -> dict[str, Any]:
    """For a row that has MODEL_LABELLED. In a table, its marks stand as text."""
    if str(row[MODEL_LABELLED]).strip().lower() in _NO:
        return {MODEL_LABELLED: False}
    if (confidence := row.get(CONFIDENCE)) in (None, ""):
        return {MODEL_LABELLED: True}
    try:
        return {MODEL_LABELLED: True, CONFIDENCE: float(str(confidence).replace(",", "."))}
    except ValueError:
        raise values.wrong(CONFIDENCE, confidence, "a number") from None


def _marks_in(reading: Reading) -> tuple[str, ...]:
    return MODEL_MARKS if MODEL_LABELLED in reading.names else ()


def _carrier(column: str, reading: Reading) -> Carrier:
    as_text = any(map(values.is_past_64_bits, _leaves(reading.cells(column))))
    if as_text:
        reading.report.notify(f"{column!r} has integers past 64 bits, so they are kept as text.")
    return partial(_carry, column, as_text)


def _carry(column: str, as_text: bool, row: dict[str, Any]) -> Any:
    return values.kept(row.get(column), column, integers_as_text=as_text)


def _leaves(value: Any) -> Iterator[Any]:
    pending = [value]
    while pending:
        if isinstance(value := pending.pop(), dict | list | tuple):
            pending.extend(value.values() if isinstance(value, dict) else value)
        else:
            yield value


def _points(name: str, value: Any, depth: int = 5) -> bool:
    """Whether a value is or holds a number under such a name, or a list like [0, 5, "LOC"]."""
    if not depth:
        return False
    if isinstance(value, dict):
        return any(_points(str(key), item, depth - 1) for key, item in value.items())
    if isinstance(value, list | tuple):
        kinds = list(map(type, value[:_LOOKED_AT]))
        is_span = kinds[:2] == [int, int] and str in kinds
        return is_span or any(_points(name, item, depth - 1) for item in value[:_LOOKED_AT])
    is_number = type(value) is int or (isinstance(value, str) and value.isdecimal())
    return is_number and bool(_POINTER.fullmatch(folded(name)))
