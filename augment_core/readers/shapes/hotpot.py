"""Native HotpotQA, which has paragraphs in place of a context and no offsets."""

from collections.abc import Iterator
from typing import Any

from augment_core.base.errors import excerpt
from augment_core.readers import values
from augment_core.readers.model import BadRecordError, UnusableRecordError
from augment_core.text.units import Range
from augment_core.text.words import find_word


def without_distractors(row: dict[str, Any], column: str) -> dict[str, Any]:
    """The row with only its supporting paragraphs, in the file's order."""
    titles = {title for title, _ in _facts(row)}
    paragraphs = _pairs(row, column, "sentences")
    supporting = [pair for pair in paragraphs if values.string(pair[0], "title") in titles]
    if not supporting:
        raise BadRecordError("none of its paragraphs is a supporting one")
    return {**row, column: supporting}


def check_is_span(answer: str) -> None:
    if answer.lower() in ("yes", "no"):
        raise UnusableRecordError("a yes/no question, whose answer is no span")


def context(row: dict[str, Any], column: str) -> str:
    """Each paragraph as a line that opens with its title."""
    return values.string("".join(text for _, _, text in _parts(row, column)), column)


def locate(row: dict[str, Any], column: str, answer: str) -> Range:
    """The answer's place in a supporting sentence, or else in a supporting paragraph."""
    facts = _facts(row)
    sentences: list[Range] = []
    paragraphs: dict[str, Range] = {}
    text = ""
    for title, number, part in _parts(row, column):
        start, text = len(text), text + part
        if (title, number) in facts:
            sentences.append((start, len(text)))
        if any(title == supporting for supporting, _ in facts):
            paragraphs[title] = paragraphs.get(title, (start, 0))[0], len(text)
    for ranges in (sentences, paragraphs.values()):
        for find in (find_word, str.find):
            for start, end in ranges:
                if (at := find(text, answer, start, end)) >= 0:
                    return at, at + len(answer)
    raise BadRecordError(f"{excerpt(answer)} does not occur in a supporting paragraph")


def _facts(row: dict[str, Any]) -> list[tuple[str, int]]:
    """The supporting sentences, each by its paragraph's title and its number."""
    return [
        (values.string(title, "title"), values.integer(number, "sent_id"))
        for title, number in _pairs(row, "supporting_facts", "sent_id")
    ]


def _parts(row: dict[str, Any], column: str) -> Iterator[tuple[str, int | None, str]]:
    """The context in pieces, each with its paragraph's title and its sentence's number."""
    for index, (title, sentences) in enumerate(_pairs(row, column, "sentences")):
        title = values.string(title, "title")
        yield title, None, f"\n{title}: " if index else f"{title}: "
        for number, sentence in enumerate(values.items(sentences, "sentences")):
            yield title, number, values.string(sentence, "sentences")


def _pairs(row: dict[str, Any], column: str, second: str) -> list[Any]:
    """Pairs as the original files list them, or from the Hub's two parallel lists."""
    value = values.field(row, column)
    if isinstance(value, dict):
        return values.zipped(value, "title", second)
    if any(len(values.items(pair, column)) != 2 for pair in values.items(value, column)):
        raise BadRecordError(f"each item of {column!r} should be a title and its {second}")
    return list(value)
