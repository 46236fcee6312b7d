"""No output replaces an input."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from augment_core.base.errors import RunError
from augment_core.readers.model import STDIN, Report


def refuse_inputs(paths: Iterable[Path], report: Report, also: Iterable[Any] = ()) -> None:
    """Stop if writing or removing any of the paths would destroy a file that was read."""
    if path := first_input(paths, [*also, *files_read(report)]):
        raise RunError(f"{path} is an input, and inputs are never overwritten. Write elsewhere.")


def files_read(report: Report) -> Iterator[Any]:
    for file in report.files:
        yield STDIN if file.name == "stdin" else file.name
        yield from file.paths


def first_input(paths: Iterable[Path], inputs: Iterable[Any]) -> Path | None:
    """The first of the paths that is one of the inputs, or in one of them, under any name."""
    existing = {_identity(path.stat()): path for path in paths if path.is_file()}
    if not existing:
        return None
    for given in inputs:
        for status in _statuses(given):
            if path := existing.get(_identity(status)):
                return path
    return None


def _identity(status: os.stat_result) -> tuple[int, int]:
    return status.st_dev, status.st_ino


def _statuses(given: Any) -> Iterator[os.stat_result]:
    """Of a file, or of every file under a folder. Not every input is either."""
    if not isinstance(given, str | os.PathLike):
        return
    with suppress(OSError, ValueError):
        yield os.fstat(sys.stdin.fileno()) if given == STDIN else Path(given).stat()
    seen = set()  # links may lead in a circle
    for folder, subfolders, names in os.walk(Path(given), followlinks=True):
        if (real := os.path.realpath(folder)) in seen:
            subfolders.clear()
            continue
        seen.add(real)
        for name in names:
            with suppress(OSError):
                yield Path(folder, name).stat()
