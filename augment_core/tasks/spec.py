"""What a task is: what it protects, how its examples join, and the shape of its rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from augment_core.example import Example, Span
from augment_core.plan import Protect
from augment_core.ragged import Indices

if TYPE_CHECKING:
    from augment_core.corpus.store import Corpus

# A batch of rows by column: Python lists for what methods change, Arrow arrays for the rest.
Columns = dict[str, Any]


def _no_labels(corpus: "Corpus", position: int) -> list[str]:
    return []


@dataclass(frozen=True)
class Task:
    name: str
    protect: Protect
    # The leading output columns: their types, and their values for rows and their positions.
    types: Callable[["Corpus"], dict[str, pa.DataType]]
    columns: Callable[["Corpus", list[Example], Indices], Columns]
    fields: tuple[str, ...] = ()  # the strings that an example has besides its text
    separator: str = " "
    shares_joined_text: bool = False  # one joined text for a group, or one order for each row
    keeps_whole_text: bool = False
    takes_other_text: bool = True
    # An example's classes or entity types, each once, and what one of them is called.
    labels_of: Callable[["Corpus", int], list[str]] = _no_labels
    label_noun: str | None = None

    def protected(self, example: Example) -> Sequence[Span]:
        if self.protect == "first" and len(example.spans) > 1:
            return [span for span in example.spans if span[2] == 0]
        return example.spans


def as_dicts(columns: Columns) -> list[dict[str, Any]]:
    lists = [
        values if isinstance(values, list) else values.to_pylist() for values in columns.values()
    ]
    names = tuple(columns)
    return [dict(zip(names, row, strict=False)) for row in zip(*lists, strict=True)]
