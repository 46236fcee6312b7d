"""What rows are written from: an augmenting job, or a model that labels texts."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import pyarrow as pa

from augment_core.corpus.store import Corpus
from augment_core.epoch.batches import Batch


class Shard(NamedTuple):
    """A range of one epoch's rows."""

    epoch: int
    number: int
    start: int
    stop: int

    @property
    def rows(self) -> int:
        return self.stop - self.start


class RowSource(Protocol):
    """Any process can ask it for any range of rows, so it is pickled for Ray."""

    corpus: Corpus  # from which a format learns what the rows may hold
    schema: pa.Schema
    lang: str
    examples: int  # how many of the input's records it uses
    epoch_sizes: list[int]  # with any rows that `batches` will count as "left_out"
    counted: tuple[str, ...]  # the counts of its batches that a manifest keeps, "rows" among them
    libraries: tuple[str, ...]  # those whose version may change a row
    files_read: Sequence[Path]  # besides the inputs
    can_use_gpu: bool

    def batches(self, epoch: int, start: int, stop: int) -> Iterator[Batch]: ...

    def describe(self) -> dict[str, Any]:
        """The settings that decide the rows. Files appear by name and hash, never by path."""

    def parts(self, *, shares_text: bool) -> list[Shard]:
        """All rows, in ranges small enough for several to wait in memory for their turn."""

    def pieces(self, shard: Shard) -> list[Shard]:
        """The shard in ranges that idle workers can share, and that give the very same batches."""

    def workers(self) -> int:
        """How many processes should make the rows."""


def cut(epoch_sizes: list[int], size: int) -> list[Shard]:
    return [
        Shard(epoch, number, start, min(start + size, rows))
        for epoch, rows in enumerate(epoch_sizes)
        for number, start in enumerate(range(0, rows, size))
    ]
