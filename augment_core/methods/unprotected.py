"""The words and the sentences that methods may edit."""

from bisect import bisect_left, bisect_right

import numpy as np

from augment_core.base.ragged import Indices, Ragged, bounds_of, expand_ranges
from augment_core.methods.spec import Context
from augment_core.resources.text_table import TextTable
from augment_core.resources.words import EditableWords
from augment_core.rows.example import Example
from augment_core.rows.rows import END, START, Rows
from augment_core.text.units import Range
from augment_core.text.words import paired


def free_words(
    example: Example, context: Context, table: type[TextTable] = EditableWords
) -> list[Range]:
    """Those of the table's words that touch no protected range."""
    edges = context[table].of(example)
    free: list[int] = []
    passed = 0  # edges
    for start, end, _ in context.protected(example):
        free += edges[passed : bisect_right(edges, start) // 2 * 2]
        passed = max(passed, (bisect_left(edges, end) + 1) // 2 * 2)
    return paired(free + edges[passed:])


def free_sentences(rows: Rows, protected: Ragged) -> Ragged:
    """Each row's `sentences`, as ranges, less those that hold a part of a protected range."""
    assert rows.breaks is not None, "this method must list Sentences among its needs"
    # Offsets count through all the rows, as if they were one text.
    bounds = bounds_of(rows.lengths)

    def edges_of(spans: Ragged) -> tuple[Indices, Indices]:
        row, found = spans.flat()
        return bounds[row] + found[:, START], bounds[row] + found[:, END]

    row, breaks = rows.breaks.flat()
    cuts = np.sort(np.concatenate([bounds, bounds[row] + breaks]), kind="stable")
    starts, ends = edges_of(rows.spans)
    inside = _indices(cuts.searchsorted(starts, "right"), cuts.searchsorted(ends))
    cuts = np.delete(cuts, inside)

    starts, ends = edges_of(protected)
    held = _indices(cuts.searchsorted(starts, "right") - 1, cuts.searchsorted(ends))
    ranges = np.delete(np.column_stack([cuts[:-1], cuts[1:]]), held, axis=0)
    ranges = ranges[ranges[:, START] < ranges[:, END]]
    row = bounds.searchsorted(ranges[:, START], "right") - 1
    return Ragged.from_flat(row, ranges - bounds[row, None], len(rows))


def _indices(firsts: Indices, after_lasts: Indices) -> Indices:
    return expand_ranges(firsts, np.maximum(firsts, after_lasts))[1]
