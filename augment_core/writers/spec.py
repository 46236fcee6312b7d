"""What an output format is."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import IO, Any, NamedTuple

import pyarrow as pa

from augment_core.base.errors import DataError, Option
from augment_core.corpus.store import Corpus
from augment_core.rows.example import Example
from augment_core.tasks import TASKS, Task, read_options
from augment_core.tasks.spec import Columns


class Target(NamedTuple):
    """What a format knows about the rows before it gets any."""

    task: Task
    schema: pa.Schema
    corpus: Corpus
    lang: str
    most_rows: int  # in one file
    prepared: Any = None  # what the format's `prepare` returned


class Pitfall(NamedTuple):
    """A way in which other tools misread a sound file."""

    cells_at_risk: Callable[[Columns, Target], Counter[str]]  # in a batch, by column or cause
    notices: Callable[[Counter[str], int], list[str]]  # from a file's counts and number of rows


def concatenate(sink: IO[bytes], chunks: Iterable[bytes], target: Target) -> None:
    for chunk in chunks:
        sink.write(chunk)


def refuse_examples(corpus: Corpus, name: str, fault_of: Callable[[Example], str]) -> None:
    """For the `prepare` of a format that cannot hold every example."""
    for position, example in enumerate(corpus):
        if fault := fault_of(example):
            raise DataError(
                f"{name} cannot hold id {corpus.ids.string(position)!r}: {fault}. Try ",
                Option("--format", "jsonl"),
                ".",
            )


@dataclass(frozen=True)
class Format:
    name: str
    # The endings of file names that mean this format. Shards take the first.
    suffixes: tuple[str, ...]
    # Turns a batch of rows into a chunk, in any worker.
    encode: Callable[[Columns, Target], Any]
    # Makes one file of the chunks. The sink may be a pipe, so it cannot seek.
    write: Callable[[IO[bytes], Iterable[Any], Target], None] = concatenate
    # Runs once before any output, and refuses a corpus that the format cannot hold.
    prepare: Callable[[Target], Any] | None = None
    # Where columns have no names: the --column values that read a file back.
    roles: Callable[[Target], dict[str, str]] | None = None
    advice: Callable[[Target], str] | None = None  # what the user needs to open the file
    pitfall: Pitfall | None = None
    opens_in_datasets: bool = False
    is_binary: bool = False
    # Whether readers keep what only this format has a place for, such as CoNLL's comments.
    keep_layout: bool = False
    # Whether neighbouring rows with one text store it once.
    shares_text: bool = False

    @property
    def tasks(self) -> list[str]:
        return [name for name in TASKS if read_options(name).suits(self.name)]

    @property
    def suffix(self) -> str:
        return self.suffixes[0]
