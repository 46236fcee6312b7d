"""What a stage of an epoch is, and what the last one's rows are handed on as."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from augment_core.example import Example
from augment_core.ragged import Indices
from augment_core.tasks.spec import Columns

Key = tuple[object, ...]  # what a stage's draws derive from


class Rendered(NamedTuple):
    """Some rows, by column."""

    columns: Columns  # the task's own
    token_columns: Columns
    sources: Indices  # all rows' in one run
    source_counts: Indices
    marks: Sequence[int]
    unchanged: int


class Stage(NamedTuple):
    row: Callable[[int], Example]  # by slot
    owners: Indices  # each slot's corpus position, ascending
    order: Indices | None = None  # a shuffled order that keeps partners close, if there is one
    rows_at_once: Callable[[Indices], Rendered] | None = None  # a faster way to the same rows
    is_source: bool = False  # whether the rows are the corpus's own examples
