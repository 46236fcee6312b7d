"""Lock files, which keep two runs from writing the same thing."""

from contextlib import suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from augment_core.base.errors import RunError

# A killed run's workers take a moment to go, and hold its lock until then.
_PATIENCE = 2.0


def take_lock(lock_file: Path, output: Path) -> BaseFileLock:
    lock = FileLock(lock_file)
    try:
        lock.acquire(timeout=_PATIENCE)
    except Timeout:
        raise busy(output) from None
    return lock


def busy(output: Path) -> RunError:
    return RunError(f"Another run is writing to {output}. Wait for it, or choose another -o.")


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
