"""JSON Lines, JSON arrays, and objects that hold their rows or their splits under a key."""

import json
import re
from collections.abc import Iterator
from typing import Any

import orjson

from augment_core.base.errors import DataError, Option
from augment_core.readers.containers import classes
from augment_core.readers.containers.json_wrappers import (
    is_whole_document,
    rows_under_data,
    rows_within,
)
from augment_core.readers.containers.opening import all_lines
from augment_core.readers.model import Report, Row, Source
from augment_core.readers.options import ReadOptions

_OPENING = re.compile(r'\s*(\{\s*("|\}|$)|\[\s*(\{|\[|\]\s*$|$))')
_DIGITS_AS_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
_NESTING_KEYS = frozenset(("data", "paragraphs", "qas"))


def looks_like_json(head: list[str]) -> bool:
    """Whether JSON starts in the first lines. One with a stray line on top is still JSON."""
    return any(map(_OPENING.match, head)) or (
        head[0].lstrip().startswith('["') and _is_whole(head[0])
    )


def read_json(
    head: list[str], lines: Iterator[str], options: ReadOptions, report: Report
) -> Source:
    """`head` is the file's first lines that are not blank; `lines` is all of them."""
    if options.input_format == "jsonl" or _is_json_lines(head, options):
        return Source("JSONL", _line_rows(lines, options))
    text = "".join(all_lines(lines))
    try:
        document = _parse(text)
    except json.JSONDecodeError as error:
        cause = _cause(error)
        raise DataError(f"line {error.lineno}, column {error.colno}: {cause}.") from None
    if options.input_format == classes.FORMAT:
        return classes.read_object(document, options, report)
    if (items := rows_within(document, options, report)) is not None:
        return Source("JSON", _numbered(items, ""))
    if options.schema.has_classes and classes.is_object_of_texts(document):
        raise DataError(
            "it has a list of texts under each key. If the keys are classes, give ",
            classes.AS_CLASSES,
            ". If they are columns, give ",
            Option("--column", {"text": "KEY", "label": "KEY"}),
            ".",
        )
    rows = [] if _is_mrqa_header(document) else [Row("line 1", document)]
    return Source("JSONL" if len(head) == 1 else "JSON", iter(rows))


def _is_json_lines(head: list[str], options: ReadOptions) -> bool:
    if len(head) == 1 or options.input_format == classes.FORMAT:
        return False
    unfinished = head[0].lstrip().startswith("[") or head[0].rstrip().endswith(("{", "["))
    later = [] if unfinished else [line for line in head[1:] if line.lstrip().startswith("{")]
    # A whole document under a stray line is no row, and that line should get the blame.
    return _is_whole(head[0]) or any(
        _is_whole(line) and not is_whole_document(_parse(line), options) for line in later
    )


def _is_whole(line: str) -> bool:
    try:
        return isinstance(_parse(line), dict | list)
    except json.JSONDecodeError:
        return False


def _parse(text: str) -> Any:
    """orjson is fast, but it reads an integer past 64 bits as a float. It also refuses NaN and
    lone surrogates, which the standard parser takes, so that one record can be blamed for them."""
    try:
        content = text.encode()
        if b"0" * 19 not in content.translate(_DIGITS_AS_ZEROS):
            return orjson.loads(content)
    except (orjson.JSONDecodeError, UnicodeEncodeError):
        pass
    try:
        return json.loads(text)
    except RecursionError:
        raise json.JSONDecodeError("it nests past the limit of 1,024 levels", text, 0) from None
    except json.JSONDecodeError:
        raise
    except ValueError:
        raise json.JSONDecodeError("a number has too many digits", text, 0) from None


def _cause(error: json.JSONDecodeError) -> str:
    if error.msg.startswith("Unterminated") or not error.doc[error.pos :].strip():
        return "the JSON stops midway; the file may have been cut off"
    if error.doc[: error.pos].rstrip().endswith(",") and error.doc[error.pos] in "]}":
        return "not valid JSON: a trailing comma"
    found = error.doc[error.pos : error.pos + 20].strip()
    return f"not valid JSON: {error.msg.removesuffix(' at')} at {found!r}"


def _line_rows(lines: Iterator[str], options: ReadOptions) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        if not options.keep and (row := _plain_row(line)):
            yield Row(f"line {number}", row)
        elif not line.isspace():
            yield from _rows_of_line(line.rstrip("\r\n"), f"line {number}", options)


def _plain_row(line: str) -> dict[str, Any] | None:
    """The usual line, read quickly: a flat row, with no float that may have been a long id."""
    try:
        row = orjson.loads(line)
    except orjson.JSONDecodeError:
        return None
    if type(row) is not dict or len(row) < 2 or not _NESTING_KEYS.isdisjoint(row):
        return None
    return None if float in map(type, row.values()) else row


def _rows_of_line(line: str, place: str, options: ReadOptions) -> Iterator[Row]:
    try:
        value = _parse(line.removeprefix("\ufeff"))  # as where files were joined end to end
    except json.JSONDecodeError as error:
        yield Row(place, line, _cause(error))
        return
    items = value if isinstance(value, list) else rows_under_data(value, options)
    if items is not None and all(isinstance(item, dict) for item in items):
        yield from _numbered(items, f"{place}, ")
    elif not _is_mrqa_header(value):
        yield Row(place, value)


def _numbered(items: list[Any], prefix: str) -> Iterator[Row]:
    for number, item in enumerate(items, 1):
        if not _is_mrqa_header(item):
            yield Row(f"{prefix}item {number}", item)


def _is_mrqa_header(value: Any) -> bool:
    return isinstance(value, dict) and len(value) == 1 and "header" in value
