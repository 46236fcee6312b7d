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


def collect(rows: Rows, examples: list[Example], plans: Sequence[Plan | None]) -> Plans:
    """The plans made for the rows' `examples`, as a batch. None leaves a row out."""
    # After the rows come one source that holds all the new text, and then the other examples.
    new_source = len(rows)
    new_units: list[str] = []  # characters or tokens
    others: dict[int, tuple[int, Example]] = {}  # the source and the example, by its identity
    numbers: list[int] = []  # for each piece: its source, start, end and role
    labels: list[str] = []

    def add(plan: Plan, own: Example, row: int, role: int) -> None:
        for piece in plan:
            if isinstance(piece, str):
                start = len(new_units)
                new_units.extend(piece if isinstance(own.text, str) else piece.split())
                its_role = ENDS_SENTENCE if isinstance(piece, Break) else role
                numbers.extend((new_source, start, len(new_units), its_role))
            elif piece[0] is own:
                numbers.extend((row, piece[1], piece[2], role))  # type: ignore[arg-type,misc]
            elif isinstance(piece, Entity):
                labels.append(piece.label)
                add(piece.plan, own, row, len(labels) - 1)
            else:
                other, start, end = piece
                source, _ = others.setdefault(id(other), (new_source + 1 + len(others), other))
                numbers.extend((source, start, end, role))

    own, ends = [], [0]
    for row, plan in enumerate(plans):
        if plan is not None:
            add(plan, examples[row], row, PLAIN)
            own.append(row)
            ends.append(len(numbers) // 4)
    new = Example("".join(new_units) if rows.holds_strings else new_units, (), ())
    sources = rows.with_examples([new, *(other for _, other in others.values())])
    columns = np.array(numbers, np.intp).reshape(-1, 4).T
    pieces = Pieces(np.repeat(np.arange(len(own)), np.diff(ends)), *columns)
    return Plans(sources, np.array(own, np.intp), pieces, labels)
