"""Who may write to an output folder.

An unfinished run keeps a state folder there, with its signature, a receipt for each finished
shard, and locks. Each job holds a lock of its own while it lives. Whatever changes the folder
as a whole happens behind one more lock, the gate.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import orjson
from filelock import FileLock, Timeout

from augment_core import manifest
from augment_core.errors import RunError
from augment_core.files import write_atomically

# A killed run's workers take a moment to go, and hold its lock until then.
LOCK_PATIENCE = 2.0


class Claim:
    def __init__(self, folder: Path, job_name: str) -> None:
        self.folder = folder
        self._state = folder / manifest.STATE_FOLDER
        self.scratch = self._state / job_name
        self.receipts = self._state / "receipts"
        self._run = self._state / "run.json"
        self._lock = FileLock(self._state / f"{job_name}.lock")

    @contextmanager
    def gate(self) -> Iterator[None]:
        lock = FileLock(self._state / "gate")
        while not lock.is_locked:
            # The last job out removes the state folder, perhaps just now.
            with suppress(FileNotFoundError, FileExistsError):
                self._state.mkdir(parents=True, exist_ok=True)
                lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def __enter__(self) -> "Claim":
        with self.gate():
            try:
                self._lock.acquire(timeout=LOCK_PATIENCE)
            except Timeout:
                raise self._busy() from None
            shutil.rmtree(self.scratch, ignore_errors=True)
            self.scratch.mkdir()
            self.receipts.mkdir(exist_ok=True)
        return self

    def __exit__(self, *exception: object) -> None:
        with self.gate():
            self._lock.release()
            shutil.rmtree(self.scratch, ignore_errors=True)
            unfinished = self._run.exists() and not (self.folder / manifest.NAME).exists()
            if not unfinished and not self._others_at_work():
                self._remove_state()

    def _remove_state(self) -> None:
        # The gate goes last: once it is gone, another job may come in and build anew.
        for path in sorted(self._state.iterdir(), key=lambda path: path.name == "gate"):
            with suppress(OSError):
                shutil.rmtree(path) if path.is_dir() else path.unlink()
        with suppress(OSError):
            self._state.rmdir()

    def earlier_run(self) -> tuple[dict[str, Any] | None, list[str]]:
        """The signature and the files of an unfinished run here."""
        if not self._run.exists():
            return None, []
        try:
            run = orjson.loads(self._run.read_bytes())
            return run["signature"], list(filter(manifest.is_our_file, run["files"]))
        except (ValueError, KeyError, TypeError) as error:
            raise RunError(
                f"{self._run} is damaged. Remove {self.folder} and start again."
            ) from error

    def begin(self, signature: dict[str, Any], files: list[str]) -> None:
        """Mark the folder as an unfinished run's. Its files are on record before they exist."""
        content = orjson.dumps({"signature": signature, "files": files})
        write_atomically(self._run, [content], self.scratch)
        (self.folder / manifest.NAME).unlink(missing_ok=True)

    def remove(self, files: list[str]) -> None:
        """Remove an earlier run's files, in an order that can be cut short at any point."""
        if self._others_at_work():
            raise self._busy()
        self.begin({}, files)
        shutil.rmtree(self.receipts)
        self.receipts.mkdir()
        for name in files:
            (self.folder / name).unlink(missing_ok=True)
        for parent in {(self.folder / name).parent for name in files} - {self.folder}:
            with suppress(OSError):  # it may hold the user's files too
                parent.rmdir()

    def _others_at_work(self) -> bool:
        for path in self._state.glob("*.lock"):
            if path.name != Path(self._lock.lock_file).name:
                try:
                    with FileLock(path, blocking=False):
                        pass
                except Timeout:
                    return True
        return False

    def _busy(self) -> RunError:
        return RunError(
            f"Another run is writing to {self.folder}. Wait for it, or choose another -o."
        )
