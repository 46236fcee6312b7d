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
from filelock import BaseFileLock, FileLock

from augment_core.base import manifest
from augment_core.base.files import write_atomically
from augment_core.output.shards import ShardStore
from augment_core.output.single_file import (
    behind_links,
    busy,
    is_held,
    release_and_remove,
    take_lock,
)

_GATE_ATTEMPTS = 100


class Claim:
    def __init__(self, folder: Path, job_name: str) -> None:
        self.folder = folder
        # Absolute, since Ray's workers start elsewhere.
        real_folder = behind_links(folder)
        self._state = real_folder / manifest.STATE_FOLDER
        self.store = ShardStore(real_folder, self._state / job_name, self._state / "receipts")
        self.run_file = self._state / "run.json"
        self._own_lock_file = self._state / f"{job_name}.lock"

    @contextmanager
    def gate(self) -> Iterator[BaseFileLock]:
        lock = FileLock(self._state / "gate")
        # The last job out removes the state folder, perhaps just as this one comes in.
        for _ in range(_GATE_ATTEMPTS):
            with suppress(FileNotFoundError, FileExistsError):
                self._enter(lock)
                break
        else:
            self._enter(lock)  # that was no race, so let the error through
        try:
            yield lock
        finally:
            lock.release()

    def _enter(self, gate: BaseFileLock) -> None:
        self._state.mkdir(parents=True, exist_ok=True)
        gate.acquire()

    def __enter__(self) -> "Claim":
        with self.gate():
            self._own_lock = take_lock(self._own_lock_file, self.folder)
            shutil.rmtree(self.store.scratch, ignore_errors=True)
            self.store.scratch.mkdir()
            self.store.receipts.mkdir(exist_ok=True)
        return self

    def __exit__(self, *exception: object) -> None:
        with self.gate() as gate:
            self._own_lock.release()
            shutil.rmtree(self.store.scratch, ignore_errors=True)
            unfinished = self.run_file.exists() and not (self.folder / manifest.NAME).exists()
            if not unfinished and not self._others_at_work():
                self._remove_state(gate)

    def _remove_state(self, gate: BaseFileLock) -> None:
        for path in list(self._state.iterdir()):
            if path.is_dir():
                shutil.rmtree(path, ignore_errors=True)
            elif path != Path(gate.lock_file):
                with suppress(OSError):
                    path.unlink()
        # The gate goes last: once it is gone, another job may come in and build anew.
        release_and_remove(gate)
        with suppress(OSError):
            self._state.rmdir()

    def begin(self, signature: dict[str, Any], files: list[str]) -> None:
        """Mark the folder as an unfinished run's. Its files are on record before they exist."""
        content = orjson.dumps({"signature": signature, "files": files})
        write_atomically(self.run_file, [content], self.store.scratch)
        (self.folder / manifest.NAME).unlink(missing_ok=True)

    def remove(self, files: list[str], *, but: str | None = None) -> None:
        """Remove an earlier run's files, in an order that can be cut short at any point."""
        if self._others_at_work():
            raise busy(self.folder)
        self.begin({}, files)
        shutil.rmtree(self.store.receipts)
        self.store.receipts.mkdir()
        paths = [self.folder / name for name in files if name != but]
        for path in paths:
            path.unlink(missing_ok=True)
        for parent in {path.parent for path in paths} - {self.folder}:
            with suppress(OSError):  # it may hold the user's files too
                parent.rmdir()

    def _others_at_work(self) -> bool:
        others = set(self._state.glob("*.lock")) - {self._own_lock_file}
        return any(map(is_held, others))
