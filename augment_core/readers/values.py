"""Taking single values out of a row, with a reason for each way they can be wrong."""

import math
from collections.abc import Mapping
from functools import partial
from typing import Any

from augment_core.base.errors import excerpt
from augment_core.readers.model import (
    DEEPEST_KEPT_VALUE,
    LONGEST_TEXT,
    BadRecordError,
)
from augment_core.text.words import cuts_word


def field(row: Any, name: str) -> Any:
    if not isinstance(row, dict):
        raise BadRecordError(f"expected an object with {name!r}, found {excerpt(row)}")
    if (value := row.get(name)) is None:
        raise BadRecordError(f"{name!r} is {'null' if name in row else 'missing'}")
    return value


def is_null(value: Any) -> bool:
    """None, or the NaN that pandas has in its place. Only NaN differs from itself."""
    return value is None or bool(value != value)


def wrong(name: str, value: Any, expected: str) -> BadRecordError:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return BadRecordError(f"{name!r} is {'null' if value is None else 'NaN'}")
    return BadRecordError(f"{name!r} should be {expected}, not {excerpt(value)}")


def string(value: Any, name: str) -> str:
    if not isinstance(value, str):
        raise wrong(name, value, "text")
    if len(value) > LONGEST_TEXT:
        raise BadRecordError(f"{name!r} is past the limit of {LONGEST_TEXT:,} characters")
    if not value.isascii():
        try:
            value.encode()
        except UnicodeEncodeError as error:
            raise BadRecordError(
                f"{name!r} holds a lone surrogate ({value[error.start]!a}) at offset "
                f"{error.start}: half of a character, such as an emoji cut in two"
            ) from None
    return value


def text(row: Any, name: str) -> str:
    """A field that must hold some text."""
    value = row.get(name) if type(row) is dict else None
    if not (type(value) is str and value.isascii() and len(value) <= LONGEST_TEXT):
        value = string(field(row, name), name)
    if not value or value.isspace():
        raise BadRecordError(f"{name!r} is empty")
    return value


def items(value: Any, name: str) -> list[Any]:
    if not isinstance(value, list | tuple):
        raise wrong(name, value, "a list")
    return list(value)


def as_list(value: Any) -> list[Any]:
    """Where one value may stand for a list of one."""
    return value if isinstance(value, list) else [value]


def is_pair(value: Any) -> bool:
    return isinstance(value, list | tuple) and len(value) == 2


def zipped(lists: Any, *keys: str) -> list[tuple[Any, ...]]:
    """The items of an object's parallel lists, which is how the Hub stores a list of objects."""
    columns = [items(field(lists, key), key) for key in keys]
    if len(set(map(len, columns))) > 1:
        raise BadRecordError(f"the lists {keys[0]!r} and {keys[1]!r} differ in length")
    return list(zip(*columns, strict=True))


def integer(value: Any, name: str) -> int:
    """A whole number, also as spreadsheets and pandas write one: "12" or 12.0."""
    if type(value) is int:
        return value
    if isinstance(value, float) and value.is_integer() and abs(value) <= 2**53:
        return int(value)
    if isinstance(value, str) and len(value) < 19 and value.strip().removeprefix("-").isdecimal():
        return int(value)
    raise wrong(name, value, "a whole number")


def name_of(value: Any, name: str) -> str:
    """A string, or a whole number that stands for one, as in ids and titles."""
    if isinstance(value, str):
        return string(value, name)
    try:
        return str(integer(value, name))
    except BadRecordError:
        raise wrong(name, value, "text or a whole number") from None


def answer_text(value: Any) -> str:
    if not (answer := name_of(value, "answer text")):
        raise BadRecordError("an answer's text is empty")
    return answer


def optional_name(row: Mapping[str, Any], name: str) -> str:
    value = row.get(name)
    if type(value) is str:
        return string(value, name)
    return "" if is_null(value) else name_of(value, name)


def is_past_64_bits(value: Any) -> bool:
    return type(value) is int and not -(2**63) <= value < 2**63


def kept(value: Any, name: str, depth: int = 0, *, integers_as_text: bool = False) -> Any:
    """A value to carry along, checked for what Arrow and JSON cannot hold."""
    if isinstance(value, str):
        return string(value, name)
    if type(value) is int and integers_as_text:
        return str(value)
    if is_past_64_bits(value):
        raise BadRecordError(f"{name!r} holds an integer past 64 bits", "write it in quotes")
    if not isinstance(value, dict | list | tuple):
        return value
    if depth >= DEEPEST_KEPT_VALUE and value:
        raise BadRecordError(f"{name!r} nests past the limit of {DEEPEST_KEPT_VALUE} levels")
    inner = partial(kept, name=name, depth=depth + 1, integers_as_text=integers_as_text)
    if isinstance(value, dict):
        return {string(key, name): inner(item) for key, item in value.items()} or None
    return list(map(inner, value))


def is_quote_of(quoted: str, found: str) -> bool:
    # Label Studio trims what it quotes, and writes a line break as the two characters \n.
    return found.strip() in (quoted.strip(), quoted.replace("\\n", "\n").strip())


def on_word_edges(text: str, start: int, end: int) -> bool:
    """Whether a range is one that an annotator would mark: no blank at an edge, no word cut."""
    if not 0 <= start < end <= len(text) or text[start].isspace() or text[end - 1].isspace():
        return False
    return not (cuts_word(text, start) or cuts_word(text, end))
