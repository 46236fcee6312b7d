"""Opening the one file that a command writes, and the locks that keep a second run from it."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from filelock import BaseFileLock, FileLock, Timeout

from augment_core.base.errors import Option, RunError

OUTPUT, OVERWRITE = Option("-o"), Option("--overwrite", True)
# A killed run's workers take a moment to go, and hold its lock until then.
_PATIENCE = 2.0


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
            raise in_the_way(f"{path} exists")
        partial.unlink(missing_ok=True)
        with partial.open("xb") as file:
            yield file
        partial.replace(final)
    finally:
        partial.unlink(missing_ok=True)
        release_and_remove(lock)


def in_the_way(what: str) -> RunError:
    # The safe way comes first, since the file may hold someone's corrections.
    return RunError(f"{what}. Choose another ", OUTPUT, ", or add ", OVERWRITE, " to replace it.")


def take_lock(lock_file: Path, output: Path) -> BaseFileLock:
    lock = FileLock(lock_file)
    try:
        lock.acquire(timeout=_PATIENCE)
    except Timeout:
        raise busy(output) from None
    return lock


def busy(output: Path) -> RunError:
    return RunError(
        f"Another run is writing to {output}. Wait for it, or choose another ", OUTPUT, "."
    )


def is_held(lock_file: Path) -> bool:
    try:
        with FileLock(lock_file, blocking=False):
            return False
    except Timeout:
        return True


def release_and_remove(lock: BaseFileLock) -> None:
    path = Path(lock.lock_file)
    try:
        path.unlink(missing_ok=True)  # while it is held, or it might be the next holder's by then
    except PermissionError:
        # Windows removes no open file. For the same reason, no later holder can lose this one.
        lock.release()
        with suppress(OSError):
            path.unlink()
    finally:
        lock.release()
