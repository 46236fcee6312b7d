"""JSON Lines, JSON arrays, and documents with their rows under `data`."""

import json
import re
from collections.abc import Iterator
from typing import Any

import orjson

from augment_core.errors import DataError
from augment_core.readers.containers.lines import all_lines
from augment_core.readers.model import Row, Source

_OPENING = re.compile(r'\s*(\{\s*("|\}|$)|\[\s*(\{|\[|\]\s*$|$))')


def looks_like_json(head: list[str]) -> bool:
    """Whether JSON starts in the first lines. One with a stray line on top is still JSON."""
    return any(_OPENING.match(line) for line in head[:3])


def read_json(head: list[str], lines: Iterator[str]) -> Source:
    """`head` is the file's first lines that are not blank; `lines` is all of them."""
    unfinished = head[0].lstrip().startswith("[") or head[0].rstrip().endswith(("{", "["))
    if len(head) > 1 and any(map(_is_object, head[:1] if unfinished else head)):
        return Source("JSONL", _line_rows(lines))
    text = "".join(all_lines(lines))
    try:
        document = _parse(text)
    except json.JSONDecodeError as error:
        cause = _cause(error)
        raise DataError(f"line {error.lineno}, column {error.colno}: {cause}.") from None
    one_row = len(head) == 1 and _items(document) is None
    return Source("JSONL" if one_row else "JSON", _rows(document, "line 1" if one_row else ""))


def _parse(text: str) -> Any:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError:
        # The standard parser takes NaN and lone surrogates, so one record can be blamed for them.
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


def _is_object(line: str) -> bool:
    try:
        return line.lstrip("\ufeff ").startswith("{") and isinstance(_parse(line), dict)
    except json.JSONDecodeError:
        return False


def _line_rows(lines: Iterator[str]) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        if line.isspace():
            continue
        try:
            value = _parse(line.rstrip("\r\n"))
        except json.JSONDecodeError as error:
            yield Row(f"line {number}", line.rstrip("\r\n"), _cause(error))
        else:
            if isinstance(value, dict) and len(value) > 1 and "data" not in value:
                yield Row(f"line {number}", value)
            else:
                yield from _rows(value, f"line {number}")


def _items(value: Any) -> list[Any] | None:
    """The rows inside a value that only wraps them."""
    if isinstance(value, dict):
        value = value.get("data")
    return value if isinstance(value, list) else None


def _rows(value: Any, place: str) -> Iterator[Row]:
    items = _items(value)
    if items is not None and (not place or all(isinstance(item, dict) for item in items)):
        prefix = f"{place}, " if place else ""
        rows = (Row(f"{prefix}item {number}", item) for number, item in enumerate(items, 1))
        return (row for row in rows if not _is_mrqa_header(row.value))
    return iter(() if _is_mrqa_header(value) else (Row(place or "line 1", value),))


def _is_mrqa_header(value: Any) -> bool:
    return isinstance(value, dict) and len(value) == 1 and "header" in value
