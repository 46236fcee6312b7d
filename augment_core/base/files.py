"""Files that are never seen half done, and temporary files."""

import io
import os
import shutil
import sys
import tempfile
import uuid
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from augment_core.base.errors import RunError

_TEMPORARY_BUFFER = 2**18


@contextmanager
def atomic_file(path: Path, scratch: Path) -> Iterator[IO[bytes]]:
    """A file that takes its final name only once it is whole."""
    temporary = scratch / f"{uuid.uuid4().hex}.partial"
    try:
        with temporary.open("wb") as file:
            yield file
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def write_atomically(path: Path, parts: Iterable[bytes], scratch: Path) -> None:
    with atomic_file(path, scratch) as file:
        file.writelines(parts)


@contextmanager
def readable_again(inputs: Iterable[Any]) -> Iterator[list[Any]]:
    """The inputs, with a copy in place of stdin ("-"), a pipe or an iterator."""
    with ExitStack() as stack:

        def copy_of(stream: IO[bytes], name: str) -> Path:
            path = Path(stack.enter_context(tempfile.TemporaryDirectory())) / name
            with path.open("wb") as copy:
                shutil.copyfileobj(stream, copy)
            return path

        sources = []
        for given in inputs:
            if isinstance(given, Iterator):
                given = list(given)
            elif isinstance(given, str) and given == "-":
                given = copy_of(sys.stdin.buffer, "stdin")
            elif isinstance(given, str | Path) and Path(given).is_fifo():
                given = copy_of(stack.enter_context(Path(given).open("rb")), Path(given).name)
            sources.append(given)
        yield sources


def temporary_file() -> IO[bytes]:
    """A file to write and read back. It has no name, so nothing is left however the process ends.

    If the temporary folder is full, its error says so, and is not taken for the output's.
    """
    with blaming_the_temporary_folder(), tempfile.TemporaryFile(buffering=0) as nameless:
        raw = _TemporaryFile(os.dup(nameless.fileno()), "r+")
    return io.BufferedRandom(raw, _TEMPORARY_BUFFER)


@contextmanager
def blaming_the_temporary_folder() -> Iterator[None]:
    """For code that writes nowhere but in the temporary folder."""
    try:
        yield
    except OSError as error:
        # `tempdir` is unset if Python found no folder that it could write to.
        folder = tempfile.tempdir or "(TMPDIR)"
        raise RunError(
            f"Cannot write in the temporary folder {folder}: {error.strerror or error}. "
            "Make room there, or set TMPDIR to a folder that has room."
        ) from error


class _TemporaryFile(io.FileIO):
    def write(self, data: Any) -> int:
        with blaming_the_temporary_folder():
            return super().write(data)
