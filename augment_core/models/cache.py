"""What models said, kept on disk so that a run can resume and a rerun needs no model.

An entry is one JSON file, named by the hash of everything that was asked. The first answer to a
question stays, so processes that share the folder all use the same one. Users keep these files
across releases: a change to a key, or to a field that entries have, needs a new folder beside
`replies-1`.
"""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import orjson
from filelock import FileLock
from platformdirs import user_cache_path

from augment_core.base.errors import RunError
from augment_core.base.files import write_atomically
from augment_core.models.pretrained import identify


def key_of(question: object) -> str:
    return hashlib.sha256(orjson.dumps(question, option=orjson.OPT_SORT_KEYS)).hexdigest()


class Cache:
    def __init__(self, model: str | None) -> None:
        """`model` is None for one on a server, whose version nobody can tell."""
        self._model = model
        self._version = self._find_version()
        chosen = os.environ.get("TEXTMOSAIC_CACHE")
        root = Path(chosen).expanduser() if chosen else user_cache_path("textmosaic")
        self.folder = root / "replies-1"

    def get(self, key: str) -> dict[str, Any] | None:
        """The entry, unless it is missing, damaged, or from another version of the model."""
        try:
            entry = orjson.loads(self._path(key).read_bytes())
        except (OSError, orjson.JSONDecodeError):
            return None
        if not isinstance(entry, dict):
            return None
        # Where the entry or this machine does not know the version, the name must do.
        versions = {entry.get("version"), self._version} - {None}
        return entry if len(versions) < 2 else None

    def keep(
        self, key: str, entry: dict[str, Any], replacing: dict[str, Any] | None = None
    ) -> dict[str, Any]:
        """Store the entry unless another process was first. Returns the one that is stored."""
        self._version = self._find_version()  # loading the model may have downloaded it
        entry = {**entry, "version": self._version}
        with self.locked("writing"):
            if (first := self.get(key)) is not None and first != replacing:
                return first
            path = self._path(key)
            try:
                path.parent.mkdir(exist_ok=True)
                write_atomically(path, [orjson.dumps(entry), b"\n"], path.parent)
            except OSError as error:
                raise self._unwritable(error) from error
        return entry

    @contextmanager
    def locked(self, name: str) -> Iterator[None]:
        """Waits while another process holds the same name. A killed process lets go."""
        try:
            (self.folder / "locks").mkdir(parents=True, exist_ok=True)
            lock = FileLock(self.folder / "locks" / name)
            lock.acquire()
        except OSError as error:
            raise self._unwritable(error) from error
        try:
            yield
        finally:
            lock.release()

    def _find_version(self) -> str | None:
        version = identify(self._model).version if self._model else None
        return None if version == self._model else version

    def _path(self, key: str) -> Path:
        return self.folder / key[:2] / f"{key}.json"

    def _unwritable(self, error: OSError) -> RunError:
        return RunError(
            f"Replies cannot be kept in {self.folder}: {error.strerror}. "
            "Set TEXTMOSAIC_CACHE to a folder that can be written."
        )
