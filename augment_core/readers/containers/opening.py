"""Opening a file: hashed, unpacked, watched for changes, and decoded, all within the limits."""

import codecs
import hashlib
import io
import os
import re
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from xopen import xopen

from augment_core.base.errors import DataError, Option
from augment_core.base.files import temporary_file
from augment_core.readers.model import (
    ALWAYS_UNPACKED,
    LONGEST_DOCUMENT,
    LONGEST_LINE,
    MOST_SHRUNK,
    STDIN,
    Report,
)
from augment_core.readers.options import ReadOptions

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


def read_lines(binary: IO[bytes], encoding: str | None) -> Iterator[str]:
    """The lines with their ends. Only the first, which may be a whole document, may be huge."""
    is_utf16 = first_bytes(binary).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    encoding = encoding or "utf-8"
    stream = io.TextIOWrapper(binary, "utf-8-sig" if encoding == "utf-8" else encoding, newline="")
    count, limit = 0, LONGEST_DOCUMENT
    try:
        while line := stream.readline(limit + 1):
            count += 1
            if len(line) > limit:
                raise DataError(f"line {count} is past the limit of {limit >> 20} MiB.")
            if count == 1 and line[:8].count("\0") > 2:
                raise DataError(
                    "line 1 is full of NUL bytes. For UTF-16, try ",
                    Option("--encoding", "utf-16-le"),
                    ".",
                )
            limit = LONGEST_LINE
            yield line
    except UnicodeError as error:
        before = error.object[: error.start] if isinstance(error, UnicodeDecodeError) else b""
        number = count + 1 + before.count(b"\n")
        # latin-1 takes any bytes, and turns Windows' quotes and dashes into control characters.
        likely = Option("--encoding", "utf-16" if is_utf16 else "cp1252")
        others = "" if is_utf16 else " (Windows and Excel), latin-1 or utf-16"
        raise DataError(
            f"line {number} is not valid {encoding.upper()}. Name the file's encoding, such as ",
            likely,
            f"{others}.",
        ) from None
    finally:
        stream.close()


def all_lines(lines: Iterable[str]) -> list[str]:
    """The rest of a file that has to be seen whole."""
    held, size = [], 0
    for line in lines:
        held.append(line)
        if (size := size + len(line)) > LONGEST_DOCUMENT:
            raise DataError(
                f"this format is parsed whole, and the file is past the limit of "
                f"{LONGEST_DOCUMENT >> 20} MiB. Split it, or convert it to JSONL."
            )
    return held


def lines_of_part(path: Path, options: ReadOptions, report: Report) -> list[str]:
    """One of several files that are read as one. The report lists it, and its hash covers it."""
    try:
        return lines_of_row(path, options, report)
    except DataError as error:
        raise DataError(f"{path.name}: ", error) from error


def lines_of_row(path: Path, options: ReadOptions, report: Report) -> list[str]:
    """As `lines_of_part`, where the file is a row, whose place names it in any error."""
    file = report.files[-1]
    with open_file(str(path)) as (stream, sha256):
        lines = all_lines(read_lines(stream, options.encoding))
    file.paths.append(str(path))
    file.sha256 = hashlib.sha256(f"{file.sha256}{path.name!a}{sha256}".encode()).hexdigest()
    return lines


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
