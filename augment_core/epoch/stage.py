"""A stage: an epoch as it stands after some of the recipe's steps."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from augment_core.base.ragged import Indices
from augment_core.rows.rows import Rows

Key = tuple[object, ...]  # what a stage's draws derive from


class Stage(NamedTuple):
    """Its rows are numbered from 0, in the order of their examples in the corpus.

    A row's draws come from the stage's key and the row's number alone, so rows depend neither on
    the order in which they are asked for, nor on which process asks.
    """

    rows: Callable[[Indices], Rows]  # makes the rows with these numbers
    positions: Indices  # the corpus position of each row's own example
    order: Indices | None = None  # a shuffled order that keeps partners close, if there is one


class RecentRows:
    """Makes a stage's rows, but reuses those from the last call to `remember`."""

    def __init__(self, stage: Stage) -> None:
        self._make = stage.rows
        self._numbers = np.zeros(0, np.intp)  # sorted
        self._rows: Rows | None = None

    def remember(self, numbers: Indices) -> Rows:
        rows, order = self(numbers), np.argsort(numbers)
        self._numbers, self._rows = numbers[order], rows[order]
        return rows

    def __call__(self, numbers: Indices) -> Rows:
        if self._rows is None:
            return self._make(numbers)
        places = np.minimum(np.searchsorted(self._numbers, numbers), len(self._numbers) - 1)
        missing = np.flatnonzero(self._numbers[places] != numbers)
        rows = self._rows[places]
        return rows.replaced(missing, self._make(numbers[missing])) if len(missing) else rows
