"""JSON as every file of ours spells it."""

from collections.abc import Iterable
from typing import Any

import orjson

# JSON allows these raw, but `str.splitlines` and some editors end a line at them.
_LINE_SEPARATORS = [(char.encode(), b"\\u%04x" % ord(char)) for char in "\u2028\u2029\x85"]


def dumps(value: Any, option: int = 0) -> bytes:
    """What JSON has no type for, such as a duration or a decimal, is written as its text."""
    return escape_line_separators(orjson.dumps(value, str, option))


def line(value: Any) -> bytes:
    return dumps(value, orjson.OPT_APPEND_NEWLINE)


def lines(values: Iterable[Any]) -> bytearray:
    # orjson's results have much room to spare, so keeping a list of them to join is far slower.
    joined = bytearray()
    for value in values:
        joined += escape_line_separators(orjson.dumps(value, str, orjson.OPT_APPEND_NEWLINE))
    return joined


def escape_line_separators(json: bytes) -> bytes:
    # These are their last bytes. One byte is found many times faster than several.
    if 0xA8 in json or 0xA9 in json or 0x85 in json:
        for raw, escape in _LINE_SEPARATORS:
            if raw[-1] in json:
                json = json.replace(raw, escape)
    return json


def as_json_value(value: Any) -> Any:
    """The value as a reader of its JSON would get it."""
    return orjson.loads(orjson.dumps(value, str))
