"""Opening the one file that a command writes."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from augment_core.base.errors import RunError
from augment_core.output.locks import release_and_remove, take_lock


def is_pipe_or_device(path: Path) -> bool:
    """Whether the path is to be written through. So is /dev/stdout, wherever it leads."""
    if path.as_posix().startswith(("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/self/fd/")):
        return True
    try:
        mode = path.stat().st_mode
    except (FileNotFoundError, NotADirectoryError):
        return False
    return not stat.S_ISREG(mode) and not stat.S_ISDIR(mode)


def behind_links(path: Path) -> Path:
    """Where a path leads, whether or not anything is there yet."""
    return Path(os.path.realpath(path))


@contextmanager
def open_output(path: Path, *, overwrite: bool = True) -> Iterator[IO[bytes]]:
    """A file that appears only once it is whole. A link, a pipe or a device is written through."""
    if is_pipe_or_device(path):
        with path.open("ab") as stream:
            yield stream
        return
    if path.is_dir():
        raise RunError(f"{path} is a folder. Give the name of a file.")
    final = behind_links(path)
    final.parent.mkdir(parents=True, exist_ok=True)
    # Fixed names, so that the next run clears away what a killed one left.
    partial = final.with_name(f".{final.name}.partial")
    lock = take_lock(final.with_name(f".{final.name}.lock"), path)
    try:
        if final.exists() and not overwrite:
            raise RunError(f"{path} exists. Add --overwrite to replace it, or choose another -o.")
        partial.unlink(missing_ok=True)
        with partial.open("xb") as file:
            yield file
        partial.replace(final)
    finally:
        partial.unlink(missing_ok=True)
        release_and_remove(lock)
