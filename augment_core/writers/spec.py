"""What an output format is."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import IO, Any, NamedTuple

import pyarrow as pa

from augment_core.corpus.store import Corpus
from augment_core.tasks import TASKS
from augment_core.tasks.spec import Columns


class Target(NamedTuple):
    schema: pa.Schema
    corpus: Corpus
    lang: str


def accept(target: Target) -> None:
    """The check of a format that can hold any corpus."""


def named_roles(target: Target) -> dict[str, str]:
    """A format whose columns have names needs no help to be read back."""
    return {}


def concatenate(sink: IO[bytes], chunks: Iterable[bytes], target: Target) -> None:
    for chunk in chunks:
        sink.write(chunk)


@dataclass(frozen=True)
class Format:
    name: str
    suffix: str
    encode: Callable[[Columns, Target], Any]  # a batch to a chunk, in any worker
    write: Callable[[IO[bytes], Iterable[Any], Target], None] = concatenate  # chunks to one file
    check: Callable[[Target], None] = accept  # refuses what it cannot hold, before any output
    roles: Callable[[Target], dict[str, str]] = named_roles  # as --column would give them
    tasks: tuple[str, ...] = tuple(TASKS)
    opens_in_datasets: bool = False
    is_binary: bool = False
    keep_layout: bool = False  # whether the readers keep what only this format has a place for
