"""A text stream as lines, within the size limits."""

from collections.abc import Iterable, Iterator
from typing import TextIO

from augment_core.errors import DataError
from augment_core.readers.model import LONGEST_DOCUMENT, LONGEST_LINE


def read_lines(stream: TextIO) -> Iterator[str]:
    """The lines with their ends. Only the first, which may be a whole document, may be huge."""
    count, limit = 0, LONGEST_DOCUMENT
    try:
        while line := stream.readline(limit + 1):
            count += 1
            if len(line) > limit:
                raise DataError(f"line {count} is past the limit of {limit >> 20} MiB.")
            if count == 1 and line[:8].count("\0") > 2:
                raise DataError(
                    "line 1 is full of NUL bytes. For UTF-16, try --encoding utf-16-le."
                )
            limit = LONGEST_LINE
            yield line
    except UnicodeError as error:
        before = error.object[: error.start] if isinstance(error, UnicodeDecodeError) else b""
        number = count + 1 + before.count(b"\n")
        raise DataError(
            f"line {number} is not valid {stream.encoding.removesuffix('-sig').upper()}. "
            "Name the file's encoding, such as --encoding latin-1, cp1252 or utf-16."
        ) from None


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
