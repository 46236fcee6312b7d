"""The one shape that every task's data takes inside the engine."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

# Characters, or tokens for NER read from tokens. Every offset counts these units.
Text = str | list[str]
Range = tuple[int, int]
# Start, exclusive end and label: an entity's type, or a gold answer's rank from 0.
# A plain tuple, because rows make millions of them.
Span = tuple[int, int, Any]
# The corpus position and the offset that a unit came from; None for new text.
Origin = tuple[int, int] | None

# Bits of `Example.marks`.
RISKY_PARTNER = 1
TRIMMED = 2
TOO_LONG = 4


class Example(NamedTuple):
    text: Text
    spans: Sequence[Span]  # sorted
    sources: tuple[int, ...]  # corpus positions that gave text, the row's own first
    marks: int = 0
    summary: str = ""
    breaks: Sequence[int] | None = None  # where each sentence but the first starts
    words: Sequence[int] | None = None  # a prepared `word_edges(text)`
    origins: list[Origin] | None = None  # one for each unit, where a job traces them


def as_string(text: Text) -> str:
    return text if isinstance(text, str) else " ".join(text)


def covered(length: int, spans: Sequence[Span], *, interior: bool = False) -> bytearray:
    """A 1 for each unit in a span; with `interior`, for each offset where a cut would split one."""
    mask = bytearray(length + 1)
    for start, end, _ in spans:
        mask[start + interior : end] = b"\1" * (end - start - interior)
    return mask


def sentences(example: Example, without: Sequence[Span] = ()) -> list[Range]:
    """Ranges that cover the text, less those of some spans. Sentences sharing a span are one."""
    assert example.breaks is not None, "this method must list sentences among its needs"
    cuts = [0, *example.breaks, len(example.text)]
    for start, end, _ in example.spans:
        del cuts[bisect_right(cuts, start) : bisect_left(cuts, end)]
    ranges: list[Range | None] = list(pairwise(cuts))
    for start, _, _ in without:
        ranges[bisect_right(cuts, start) - 1] = None
    return list(filter(None, ranges))


def trimmed(example: Example, start: int, end: int) -> Range:
    """The range without the whitespace at its edges, but for any that belongs to a span."""
    if not isinstance(example.text, str):
        return start, end
    part = example.text[start:end]
    first = end - len(part.lstrip())
    last = max(first, start + len(part.rstrip()))
    for span_start, span_end, _ in example.spans:
        if start <= span_start and span_end <= end:
            first, last = min(first, span_start), max(last, span_end)
    return first, last
