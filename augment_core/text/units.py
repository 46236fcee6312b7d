"""A text, and the places in it."""

from collections.abc import Iterable
from itertools import accumulate, pairwise
from typing import Any

# Characters, or tokens for NER read from tokens. Every offset counts these units.
Text = str | list[str]
Range = tuple[int, int]
# Start, exclusive end and label: an entity's type, or a gold answer's rank from 0.
# A plain tuple, because rows make millions of them.
Span = tuple[int, int, Any]


def as_string(text: Text) -> str:
    return text if isinstance(text, str) else " ".join(text)


def as_characters(text: Text, spans: Iterable[Span]) -> tuple[str, list[Span]]:
    """The text as one string, with its spans counted in that string's characters."""
    if isinstance(text, str):
        return text, list(spans)
    starts = [0, *accumulate(len(token) + 1 for token in text)]
    return as_string(text), [(starts[start], starts[end] - 1, label) for start, end, label in spans]


def overlap(spans: Iterable[Span]) -> bool:
    """Whether any of these spans, which are sorted, share a unit."""
    return any(before[1] > after[0] for before, after in pairwise(spans))
