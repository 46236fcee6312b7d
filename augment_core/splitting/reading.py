"""Reading an input with every column that can be carried, since a split replaces its input."""

import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from augment_core.base.errors import DataError
from augment_core.corpus.store import Corpus
from augment_core.job.loading import load_corpus
from augment_core.readers.model import STDIN, Report
from augment_core.settings import Settings


def load_with_all_columns(
    inputs: Iterable[Any], settings: Settings, group: str | None, *, keep_layout: bool
) -> tuple[Corpus, Report]:
    """The first reading finds the columns, and a second one carries them."""
    with _readable_again(inputs) as sources:

        def load(*columns: str) -> tuple[Corpus, Report]:
            report, keeping = Report(), replace(settings, keep=(*settings.keep, *columns))
            return load_corpus(sources, keeping, report, keep_layout=keep_layout), report

        def load_if_whole(*columns: str) -> tuple[Corpus, Report] | None:
            try:
                loaded = load(*needed, *columns)
            except DataError:
                return None
            return loaded if len(loaded[0]) == len(corpus) else None

        needed = [] if group is None else [group]
        try:
            corpus, report = load(*needed)
        except DataError as error:  # the user asked for the column with another flag
            raise DataError(str(error).replace(f"--keep {group} ", f"--group {group} ")) from error
        others = [name for name in report.left_out if name not in report.pointers]
        if others and (whole := load_if_whole(*others)):
            return whole
        sound = [name for name in others if load_if_whole(name)]
        return load(*needed, *sound) if sound else (corpus, report)


@contextmanager
def _readable_again(inputs: Iterable[Any]) -> Iterator[list[Any]]:
    """The inputs, with a copy in place of each stream."""
    with ExitStack() as stack:

        def copy_of(stream: Any, name: str) -> Path:
            path = Path(stack.enter_context(tempfile.TemporaryDirectory())) / name
            with path.open("wb") as copy:
                shutil.copyfileobj(stream, copy)
            return path

        sources = []
        for given in inputs:
            if isinstance(given, Iterator):
                given = list(given)
            elif isinstance(given, str) and given == STDIN:
                given = copy_of(sys.stdin.buffer, "stdin")
            elif isinstance(given, str | Path) and Path(given).is_fifo():
                given = copy_of(stack.enter_context(Path(given).open("rb")), Path(given).name)
            sources.append(given)
        yield sources
