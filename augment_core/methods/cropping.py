"""Crops are chosen in words, and must keep all that a row protects."""

import numpy as np

from augment_core.base.ragged import Indices
from augment_core.methods.spec import Context
from augment_core.resources.words import Words
from augment_core.rows.rows import END, START, Rows


class Croppable:
    """The words of a batch of rows, each known by its number within its row."""

    def __init__(self, rows: Rows, context: Context) -> None:
        self._edges, self._lengths = context[Words].of_rows(rows), rows.lengths
        self.counts = self._edges.sizes // 2
        protected = context.protected_in(rows)
        self.protects = protected.sizes > 0
        row, spans = protected.flat()
        starts, ends = self._lengths.copy(), np.zeros(len(rows), np.intp)
        np.minimum.at(starts, row, spans[:, START])
        np.maximum.at(ends, row, spans[:, END])
        # These mean something only where a row `protects`.
        self.first_protected, self.last_protected = self.around(starts, ends)

    def around(self, starts: Indices, ends: Indices) -> tuple[Indices, Indices]:
        """The last word that starts by each start, and the first that ends at its end or later."""
        first = (self._edges.bisect(starts, "right") - 1) // 2
        last = self._edges.bisect(ends, "left") // 2
        return np.maximum(first, 0), np.minimum(last, self.counts - 1)

    def offsets(self, first: Indices, last: Indices) -> tuple[Indices, Indices]:
        """From each first word to its last. A side that loses no word keeps its whitespace too."""
        starts, ends = np.zeros_like(self._lengths), self._lengths.copy()
        cut_before = (first > 0) & (self.counts > 0)
        cut_after = last < self.counts - 1
        starts[cut_before] = self._edges[cut_before].item(2 * first[cut_before])
        ends[cut_after] = self._edges[cut_after].item(2 * last[cut_after] + 1)
        return starts, ends
