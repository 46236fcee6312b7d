"""Plans: what a method says that a row should be made of. `render` moves the labels to match.

A method may plan one row, as a list of pieces, or a batch, as arrays of them. `collect` turns
the first form into the second.
"""

from collections.abc import Iterable, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from augment_core.base.ragged import Indices, bounds_of
from augment_core.rows.example import Example
from augment_core.rows.rows import Rows

Kept = tuple[Example, int, int]  # a range of some example's text


class Break(str):
    """New text after which a sentence starts."""

    __slots__ = ()


class Entity(NamedTuple):
    """Pieces that together are one entity. Any spans within them stay behind."""

    plan: "Sequence[Kept | str]"
    label: str


Piece = Kept | str | Entity  # a string is new text
Plan = Sequence[Piece]
Edit = tuple[int, int, Plan]  # a range, and what takes its place


def whole(example: Example) -> Kept:
    return example, 0, len(example.text)


def edited(
    example: Example, edits: Iterable[Edit], start: int = 0, end: int | None = None
) -> list[Any]:
    """The plan that applies edits, which must not overlap, and keeps the rest."""
    plan: list[Piece] = []
    for edit_start, edit_end, pieces in sorted(edits, key=itemgetter(0, 1)):
        if start < edit_start:
            plan.append((example, start, edit_start))
        plan += pieces
        start = edit_end
    plan.append((example, start, len(example.text) if end is None else end))
    return plan


# A piece's role is one of these or, for part of an `Entity`, that entity's number from 0.
PLAIN = -1
ENDS_SENTENCE = -2


class Pieces(NamedTuple):
    """The pieces of many plans, in order. Each is a range of a source's text."""

    plan: Indices
    source: Indices
    start: Indices
    end: Indices
    role: Indices


class Plans(NamedTuple):
    source_rows: Rows  # the rows that pieces come from; new text is one more
    own: Indices  # for each plan, the source whose row it makes
    pieces: Pieces
    entity_labels: Sequence[str] = ()
    # Plans with one number here have the same pieces, whose text is then joined only once.
    shared_texts: Indices | None = None


def new_text(rows: Rows, text: str) -> Example:
    """A source for text that comes from no example. Among tokens, it is split at whitespace."""
    return Example(text if rows.holds_strings else text.split(), (), ())


def keep_ranges(rows: Rows, starts: Indices, ends: Indices, chosen: Indices | None = None) -> Plans:
    """The plans that keep one range of each row, or of the chosen rows only."""
    own = np.arange(len(rows)) if chosen is None else chosen
    pieces = Pieces(np.arange(len(own)), own, starts[own], ends[own], np.full(len(own), PLAIN))
    return Plans(rows, own, pieces)


def replace_ranges(rows: Rows, row: Indices, ranges: Indices, text: str) -> Plans:
    """The plans that put new text in place of ranges, given in order with the row of each."""
    own, plan, counts = np.unique(row, return_inverse=True, return_counts=True)
    new = new_text(rows, text)
    # A plan has a kept piece before each new one, and a last kept piece.
    sizes = 2 * counts + 1
    lasts = bounds_of(sizes)[1:] - 1
    news = 2 * np.arange(len(row)) + plan + 1
    source = np.repeat(own, sizes)
    start, end = np.zeros_like(source), np.zeros_like(source)
    source[news], end[news] = len(rows), len(new.text)
    end[news - 1], start[news + 1], end[lasts] = *ranges.T, rows.lengths[own]
    plans = np.repeat(np.arange(len(own)), sizes)
    pieces = Pieces(plans, source, start, end, np.full(len(source), PLAIN))
    return Plans(rows.with_examples([new]), own, pieces)


def collect(
    rows: Rows, chosen: Indices, examples: list[Example], plans: Sequence[Plan | None]
) -> Plans:
    """The plans made for the `examples` of the chosen rows, as a batch. None leaves a row out."""
    collector, own, ends = _Collector(rows), [], [0]
    for row, example, plan in zip(chosen.tolist(), examples, plans, strict=True):
        if plan is not None:
            own.append(row)
            ends.append(collector.add(plan, example, row))
    pieces = Pieces(np.repeat(np.arange(len(own)), np.diff(ends)), *collector.columns())
    return Plans(collector.sources(), np.array(own, np.intp), pieces, collector.entity_labels)


class _Collector:
    """Gives pieces their numbers.

    The sources are the rows, then one that holds all the new text, then the borrowed examples.
    """

    def __init__(self, rows: Rows) -> None:
        self._rows, self._holds_strings = rows, rows.holds_strings
        self._new_source = len(rows)
        self._new_units: list[str] = []  # characters or tokens
        self._borrowed: list[Example] = []
        self._source_of: dict[int, int] = {}  # by the `id` of a borrowed example
        self._numbers: list[int] = []  # the source, start, end and role of each piece in turn
        self.entity_labels: list[str] = []

    def add(self, plan: Plan, own: Example, row: int, role: int = PLAIN) -> int:
        """Add a row's pieces. Returns how many pieces there are by now."""
        for piece in plan:
            if isinstance(piece, str):
                self._add_new_text(piece, ENDS_SENTENCE if isinstance(piece, Break) else role)
            elif isinstance(piece, Entity):
                self.entity_labels.append(piece.label)
                self.add(piece.plan, own, row, role=len(self.entity_labels) - 1)
            else:
                example, start, end = piece
                source = row if example is own else self._borrow(example)
                self._numbers += source, start, end, role
        return len(self._numbers) // 4

    def columns(self) -> Indices:
        return np.array(self._numbers, np.intp).reshape(-1, 4).T

    def sources(self) -> Rows:
        text = "".join(self._new_units) if self._holds_strings else self._new_units
        return self._rows.with_examples([Example(text, (), ()), *self._borrowed])

    def _add_new_text(self, text: str, role: int) -> None:
        start = len(self._new_units)
        self._new_units += text if self._holds_strings else text.split()
        self._numbers += self._new_source, start, len(self._new_units), role

    def _borrow(self, example: Example) -> int:
        if id(example) not in self._source_of:
            self._borrowed.append(example)
            self._source_of[id(example)] = self._new_source + len(self._borrowed)
        return self._source_of[id(example)]
