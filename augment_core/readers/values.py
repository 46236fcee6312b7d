"""Taking single values out of a row, with a reason for each way they can be wrong."""

import math
from collections.abc import Mapping
from typing import Any

from augment_core.errors import excerpt
from augment_core.example import Range
from augment_core.readers.model import (
    DEEPEST_KEPT_VALUE,
    LONGEST_TEXT,
    BadRecordError,
    Report,
)
from augment_core.words import count_words


def field(row: Any, name: str) -> Any:
    if not isinstance(row, dict):
        raise BadRecordError(f"expected an object with {name!r}, found {excerpt(row)}")
    if (value := row.get(name)) is None:
        raise BadRecordError(f"{name!r} is {'null' if name in row else 'missing'}")
    return value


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
    value = string(field(row, name), name)
    if not value or value.isspace():
        raise BadRecordError(f"{name!r} is empty")
    return value


def items(value: Any, name: str) -> list[Any]:
    if not isinstance(value, list | tuple):
        raise wrong(name, value, "a list")
    return list(value)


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
        raise wrong(name, value, "text or a whole number of up to 19 digits") from None


def answer_text(value: Any) -> str:
    if not (answer := name_of(value, "answer text")):
        raise BadRecordError("an answer's text is empty")
    return answer


def optional_name(row: Mapping[str, Any], name: str) -> str:
    value = row.get(name)
    return "" if value is None or value != value else name_of(value, name)


def kept(value: Any, name: str, depth: int = 0) -> Any:
    """A value to carry along, checked for what Arrow and JSON cannot hold."""
    if depth > DEEPEST_KEPT_VALUE:
        raise BadRecordError(f"{name!r} nests past the limit of {DEEPEST_KEPT_VALUE} levels")
    if isinstance(value, dict):
        pairs = {string(key, name): kept(item, name, depth + 1) for key, item in value.items()}
        return pairs or None
    if isinstance(value, list | tuple):
        return [kept(item, name, depth + 1) for item in value]
    return string(value, name) if isinstance(value, str) else value


def on_word_edges(text: str, start: int, end: int) -> bool:
    """Whether a range is one that an annotator would mark: no blank at an edge, no word cut."""
    if not 0 <= start < end <= len(text) or text[start].isspace() or text[end - 1].isspace():
        return False
    return not (cuts_word(text, start) or cuts_word(text, end))


def cuts_word(text: str, at: int) -> bool:
    around = text[max(at - 1, 0) : at + 1]
    return len(around) == 2 and around.isalnum() and count_words(around) == 1


def locate(context: str, phrase: str, start: int | None, report: Report | None) -> Range:
    """Where a labelled phrase stands. Given a `report`, a wrong offset is repaired and counted."""
    if start is not None and start >= 0 and context.startswith(phrase, start):
        return start, start + len(phrase)
    if phrase not in context:
        raise BadRecordError(f"{excerpt(phrase)} does not occur in the text")
    if start is None or start < 0:
        fault = f"{excerpt(phrase)} has no offset"
        if (nearest := context.find(phrase)) != context.rfind(phrase):
            raise BadRecordError(f"{fault}, and occurs more than once")
    else:
        found = context[start : start + len(phrase)]
        fault = f"wrong offset: {excerpt(phrase)} is not at {start}, where {excerpt(found)} is"
        start = min(start, len(context))
        around = context.rfind(phrase, 0, start + len(phrase)), context.find(phrase, start)
        nearest = min((abs(at - start), at) for at in around if at >= 0)[1]
    if report is None:
        raise BadRecordError(fault, "--repair-offsets moves each to the nearest occurrence")
    report.repaired += 1
    return nearest, nearest + len(phrase)
