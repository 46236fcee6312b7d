"""fastText's lines: a text, with each of its labels as a word that opens with __label__."""

import re
from collections.abc import Iterator

from augment_core.base.errors import DataError
from augment_core.readers.containers.opening import all_lines
from augment_core.readers.model import Row, Source
from augment_core.readers.options import ReadOptions

# Converters often leave a comma between the label and the text.
_LABEL = re.compile(r"(?<![^\s,])__label__([^\s,]+)(?:\s?,(?!\S)|,)?\s*")


def recognises(lines: list[str]) -> bool:
    """A table's cells may hold such labels too, but then its first line is a header."""
    return bool(_LABEL.search(lines[0]))


def read_fasttext(lines: Iterator[str], options: ReadOptions) -> Source:
    if not options.suits("fasttext"):
        raise DataError(
            "it holds fastText's lines, which are for ", options.tasks_for("fasttext"), "."
        )
    return Source("fastText", _rows(all_lines(lines)))


def _rows(lines: list[str]) -> Iterator[Row]:
    several = any(len(_LABEL.findall(line)) > 1 for line in lines)
    for number, line in enumerate(lines, 1):
        if labels := _LABEL.findall(line):
            text = _LABEL.sub("", line).strip()
            yield Row(f"line {number}", {"text": text, "label": labels if several else labels[0]})
        elif not line.isspace():
            yield Row(f"line {number}", line.rstrip("\r\n"), "the line has no __label__")
