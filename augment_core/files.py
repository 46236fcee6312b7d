"""Writing files so that none is ever seen half done."""

import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO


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
