"""A stream as lines of text, within the size limits."""

import codecs
import hashlib
import io
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

from augment_core.base.errors import DataError, Option
from augment_core.readers.containers.opening import first_bytes, open_file
from augment_core.readers.model import LONGEST_DOCUMENT, LONGEST_LINE, Report
from augment_core.readers.options import ReadOptions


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
    file = report.files[-1]
    try:
        with open_file(str(path)) as (stream, sha256):
            lines = all_lines(read_lines(stream, options.encoding))
    except DataError as error:
        raise DataError(f"{path.name}: ", error) from error
    file.paths.append(str(path))
    file.sha256 = hashlib.sha256(f"{file.sha256}{path.name!a}{sha256}".encode()).hexdigest()
    return lines
