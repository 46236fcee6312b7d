"""Opening a file: hashed, unpacked within the limit, and watched for changes."""

import hashlib
import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from xopen import xopen

from augment_core.base.errors import DataError
from augment_core.base.files import temporary_file
from augment_core.readers.model import ALWAYS_UNPACKED, MOST_SHRUNK, STDIN

_COMPRESSED = re.compile(rb"\x1f\x8b|BZh\d(1AY&SY|\x17rE8P)|\xfd7zXZ|\x28\xb5\x2f\xfd")
_CHUNK = 2**20


@contextmanager
def open_file(name: str) -> Iterator[tuple[IO[bytes], str]]:
    """The content, unpacked and seekable, and the SHA-256 of the file as it is stored."""
    with ExitStack() as stack:
        stream = _open_seekable(name, stack)
        stack.enter_context(_unchanging(stream))
        sha256 = hashlib.file_digest(stream, "sha256").hexdigest()
        if _COMPRESSED.match(first_bytes(stream)):
            stream = _unpack(stream, stack.enter_context(temporary_file()))
        yield stream, sha256


def first_bytes(stream: IO[bytes]) -> bytes:
    stream.seek(0)
    start = stream.read(16)
    stream.seek(0)
    return start


def size_of(stream: IO[bytes]) -> int:
    return os.fstat(stream.fileno()).st_size


def unpacked_limit(packed_size: int) -> int:
    return max(ALWAYS_UNPACKED, MOST_SHRUNK * packed_size)


def too_large_unpacked(limit: int, advice: str) -> DataError:
    return DataError(f"unpacked, it is past the limit of {limit >> 20:,} MiB. {advice}")


@contextmanager
def blaming_the_file() -> Iterator[None]:
    """For a call into a library that unpacks or parses. No code of ours belongs inside."""
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:  # each library has types of its own
        raise DataError(f"the file is damaged or was cut off: {error}") from error


def guarded(items: Iterator[Any]) -> Iterator[Any]:
    """The items that a library parses one by one."""
    with blaming_the_file():
        yield from items


def _open_seekable(name: str, stack: ExitStack) -> Any:
    try:
        # Opened by number, the file has no name, so xopen goes by content and not by suffix.
        flags = os.O_RDONLY | getattr(os, "O_BINARY", 0)
        number = os.dup(sys.stdin.fileno()) if name == STDIN else os.open(name, flags)
        stream = stack.enter_context(os.fdopen(number, "rb"))
    except FileNotFoundError:
        hub = "" if Path(name).suffix else f" For a data set on the Hub, write hf:{name}"
        raise DataError(f"no such file or folder.{hub}") from None
    except OSError as error:
        raise DataError(f"cannot be opened: {error.strerror}.") from None
    if name != STDIN and stream.seekable():
        return stream
    copy = stack.enter_context(temporary_file())
    shutil.copyfileobj(stream, copy)
    copy.flush()
    copy.seek(0)
    return copy


@contextmanager
def _unchanging(stream: IO[bytes]) -> Iterator[None]:
    """If a file changes under us, its rows are neither the old file's nor the new one's."""
    number = os.dup(stream.fileno())  # a reader may close the stream
    before = os.fstat(number)
    try:
        yield
    finally:
        after = os.fstat(number)
        os.close(number)
        if (before.st_size, before.st_mtime_ns) != (after.st_size, after.st_mtime_ns):
            raise DataError("the file changed while it was read. Run again once it is complete.")


def _unpack(packed: IO[bytes], unpacked: IO[bytes]) -> IO[bytes]:
    """Unpack all before parsing any, so that damage and excess are found within seconds."""
    limit = unpacked_limit(size_of(packed))
    for chunk in guarded(_chunks(packed)):
        unpacked.write(chunk)
        if unpacked.tell() > limit:
            raise too_large_unpacked(limit, "If it is meant to be so large, unpack it first.")
    unpacked.flush()
    unpacked.seek(0)
    return unpacked


def _chunks(packed: Any) -> Iterator[bytes]:
    with xopen(packed, "rb", threads=0) as file:
        while chunk := file.read(_CHUNK):
            yield chunk
