"""The one shape that every task's data takes inside the engine."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from augment_core.text.units import Range, Span, Text

# The corpus position and the offset that a unit came from; None for new text.
Origin = tuple[int, int] | None

LONGEST_ROW = 20_000_000  # characters or tokens, as for a text in the input
EDITED = -1  # the text number of a text that is not, or no longer, one of the corpus's

# Bits of `Example.marks`.
RISKY_PARTNER = 1
TRIMMED = 2
TOO_LONG = 4
MODEL_WRITTEN = 8
LONG_ORIGINAL = 16  # TOO_LONG, and one of those that --keep-original adds

_SPACE = re.compile(r"\s*")


class Example(NamedTuple):
    text: Text
    spans: Sequence[Span]  # sorted
    sources: tuple[int, ...]  # the corpus positions of the examples it is made of, its own first
    marks: int = 0
    companion: str = ""  # the text that goes with it: a question or a summary
    breaks: Sequence[int] | None = None  # where each sentence but the first starts
    origins: list[Origin] | None = None  # one for each unit, where a job traces them
    text_number: int = EDITED  # which of the corpus's distinct texts it has


class Segment(NamedTuple):
    """One entity, or one run between entities (whose label is None)."""

    start: int
    end: int
    label: str | None


def covered(length: int, spans: Sequence[Span], *, interior: bool = False) -> bytearray:
    """A 1 for each unit in a span; with `interior`, for each offset where a cut would split one."""
    mask = bytearray(length + 1)
    for start, end, _ in spans:
        first = start + 1 if interior else start
        mask[first:end] = b"\1" * (end - first)
    return mask


def sentences(
    example: Example, without: Sequence[Span] = (), *, joined_by: Sequence[Span] = ()
) -> list[Range]:
    """Ranges that cover the text, less those that hold some spans.

    Sentences count as one if they share one of the example's spans, or one in `joined_by`.
    """
    assert example.breaks is not None, "this method must list Sentences among its needs"
    cuts = [0, *example.breaks, len(example.text)]
    for start, end, _ in (*example.spans, *joined_by):
        del cuts[bisect_right(cuts, start) : bisect_left(cuts, end)]
    ranges: list[Range | None] = list(pairwise(cuts))
    for start, end, _ in without:
        for index in range(bisect_right(cuts, start) - 1, bisect_left(cuts, end)):
            ranges[index] = None
    return list(filter(None, ranges))


def segments(example: Example, *, only_entities: bool = False) -> Iterator[Segment]:
    """The segments in order. Entities that overlap are left out: none can change alone."""
    spans, reached = example.spans, 0
    for index, (start, end, label) in enumerate(spans):
        if reached < start and not only_entities:
            yield Segment(reached, start, None)
        if reached <= start and (index + 1 == len(spans) or end <= spans[index + 1][0]):
            yield Segment(start, end, label)
        reached = max(reached, end)
    if reached < len(example.text) and not only_entities:
        yield Segment(reached, len(example.text), None)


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


def skip_space(text: str, offset: int) -> int:
    """The first offset from `offset` on that does not hold whitespace."""
    match = _SPACE.match(text, offset)
    assert match
    return match.end()
