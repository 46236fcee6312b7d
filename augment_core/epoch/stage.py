"""A stage: an epoch as it stands after some of the recipe's steps."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from augment_core.base.ragged import Indices
from augment_core.rows.rows import Rows

Key = tuple[object, ...]  # what a stage's draws derive from

_ABSENT = -1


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
        self._rows: Rows | None = None
        self._places = np.full(len(stage.positions), _ABSENT, np.int32)  # in `_rows`, by number
        self._numbers = np.zeros(0, np.intp)

    def remember(self, numbers: Indices) -> Rows:
        rows = self(numbers)
        self._places[self._numbers] = _ABSENT
        self._places[numbers] = np.arange(len(numbers))
        self._numbers, self._rows = numbers, rows
        return rows

    def __call__(self, numbers: Indices) -> Rows:
        places = self._places[numbers].astype(np.intp)
        missing = np.flatnonzero(places == _ABSENT)
        if self._rows is None or len(missing) == len(numbers):
            return self._make(numbers)
        rows = self._rows[places]
        return rows.replaced(missing, self._make(numbers[missing])) if len(missing) else rows
