"""What a task is: how it is read, what it protects, how its examples join, and its rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from augment_core.base.ragged import Mask
from augment_core.corpus.store import Corpus
from augment_core.readers.model import Record, Report
from augment_core.readers.options import Schema
from augment_core.rows.example import Example
from augment_core.rows.render import Protect
from augment_core.rows.rows import Rows
from augment_core.tasks.defaults import Defaults, Outputs
from augment_core.tasks.metrics.spec import Metric
from augment_core.text.units import Span

# A batch of rows by column: Python lists for what methods change, Arrow arrays for the rest.
Columns = dict[str, Any]
TypesOf = Callable[[Corpus], dict[str, pa.DataType]]
ColumnsOf = Callable[[Corpus, Rows, Mask], Columns]  # the mask marks the unchanged rows


def _as_read(corpus: Corpus, report: Report) -> Corpus:
    return corpus


def _no_columns(*arguments: object) -> dict[str, Any]:
    return {}


def _no_outputs(corpus: Corpus) -> Outputs:
    return Outputs()


def _no_labels(corpus: Corpus, position: int) -> list[str]:
    return []


@dataclass(frozen=True)
class Task:
    """Its functions are pickled for workers, so none may be a lambda."""

    name: str
    protect: Protect
    # The output columns that come first, and any that the task adds after `epoch`.
    types: TypesOf
    columns: ColumnsOf
    schema: Schema  # what readers are told
    defaults: Defaults  # how its models are trained
    metric: Metric
    reference_of: Callable[[Record], Any]  # what a prediction for the record is scored against
    carried_types: TypesOf = _no_columns
    carried_columns: ColumnsOf = _no_columns
    # The strings that an example has besides its text. The first is its companion.
    fields: tuple[str, ...] = ()
    outputs: Callable[[Corpus], Outputs] = _no_outputs  # it refuses what cannot be learnt
    # Settles what depends on all the records, such as how labels go back out.
    settle: Callable[[Corpus, Report], Corpus] = _as_read
    # An example's classes or entity types, each once, and what one of them is called.
    labels_of: Callable[[Corpus, int], list[str]] = _no_labels
    label_noun: str | None = None
    # What `validate` counts in an example, if not its `labels_of`, and what it reports besides.
    counted_of: Callable[[Corpus, int], list[str]] | None = None
    figures: Callable[[Corpus], dict[str, Any]] = _no_columns

    has_question: bool = False  # which counts toward the budget, and which partners may answer
    separator: str = " "
    shares_joined_text: bool = False  # one joined text for a group, or one order for each row
    joins_companions: bool = False
    keeps_whole_text: bool = False
    takes_other_text: bool = True
    crops_only_around_labels: bool = False
    can_be_chunked: bool = False  # whether each part of a text is an example in itself

    def protected(self, example: Example) -> Sequence[Span]:
        if self.protect == "first" and len(example.spans) > 1:
            return [span for span in example.spans if span[2] == 0]
        return example.spans


def as_dicts(columns: Columns) -> list[dict[str, Any]]:
    # Filling copies of one dict, column by column, takes half the time of making each row's own.
    blank = dict.fromkeys(columns)
    rows = [blank.copy() for _ in range(len(next(iter(columns.values()))))]
    for name, column in columns.items():
        values = column if isinstance(column, list) else column.to_pylist()
        for row, value in zip(rows, values, strict=True):
            row[name] = value
    return rows
