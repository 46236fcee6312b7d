"""JSON as every file of ours spells it."""

from typing import Any

import orjson

# JSON allows these raw, but `str.splitlines` and some editors end a line at them.
LINE_SEPARATORS = {char.encode(): b"\\u%04x" % ord(char) for char in "\u2028\u2029\x85"}


def dumps(value: Any, option: int = 0) -> bytes:
    """What JSON has no type for, such as a duration or a decimal, is written as its text."""
    return escape_line_separators(orjson.dumps(value, str, option))


def line(value: Any) -> bytes:
    return dumps(value, orjson.OPT_APPEND_NEWLINE)


def escape_line_separators(json: bytes) -> bytes:
    if not json.isascii():
        for raw, escape in LINE_SEPARATORS.items():
            json = json.replace(raw, escape)
    return json


def as_json_value(value: Any) -> Any:
    """The value as a reader of its JSON would get it."""
    return orjson.loads(orjson.dumps(value, str))
