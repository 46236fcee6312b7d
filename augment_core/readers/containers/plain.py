"""Plain text, which has no structure of its own: a text on each line, or in each file."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from augment_core.base.errors import DataError, Option
from augment_core.readers.columns import MissingColumnError, find_name, resolve
from augment_core.readers.containers import fasttext, json_rows
from augment_core.readers.containers.conll import DOCUMENT_MARK
from augment_core.readers.containers.opening import lines_of_row
from augment_core.readers.model import LONGEST_LINE, Report, Row, Source
from augment_core.readers.options import DOCUMENTS, LINES, ReadOptions
from augment_core.text.tags import parse_tag

_CELL_EDGE = re.compile(r'[\s,;"]+')
_COLUMN_NAME = re.compile(r"[\w#.:-]*( [\w#-]+){0,2}")
_MOST_CELLS_PER_TAG = 12
_MOST = 0.8  # of the lines


def read_each_line(lines: Iterator[str]) -> Source:
    """A blank line is a row too, so that a text's position stays its line's."""
    rows = (Row(f"line {number}", line.rstrip("\r\n")) for number, line in enumerate(lines, 1))
    return Source("a text on each line", rows, is_plain_text=True)


def read_documents(files: dict[str, Path], options: ReadOptions, report: Report) -> Source:
    """`files` gives each document's file by its id."""

    def row(name: str, path: Path) -> Row:
        try:
            text = "".join(lines_of_row(path, options, report))
        except DataError as error:
            return Row(name, None, error.message)
        if "\0" in text:
            return Row(name, None, "it is not plain text")
        return Row(name, {"id": name, "text": text})

    return Source("a text in each file", map(row, files, files.values()), is_plain_text=True)


def read_token_lines(lines: Iterator[str]) -> Source:
    """CoNLL without tags: a token opens each line, and a blank line ends each sentence."""

    def rows() -> Iterator[Row]:
        for is_blank, run in groupby(enumerate(lines, 1), lambda pair: pair[1].isspace()):
            block = [pair for pair in run if not pair[1].startswith((DOCUMENT_MARK, "# "))]
            if block and not is_blank:
                tokens = [line.split()[0] for _, line in block]
                yield Row(f"line {block[0][0]}", {"tokens": tokens})

    return Source("CoNLL without tags", rows())


def has_tagged_tokens(head: list[str]) -> bool:
    """Whether most lines hold a token with its tag, or in a table, a sentence with its tags."""
    filled = [line for line in head if line.strip(" \t\r\n,;") and not line.startswith("#")]
    tags = [_tags_in(_CELL_EDGE.split(line.strip())) for line in filled]
    outside = sum("O" in own for own in tags)
    return sum(map(bool, tags)) > max(1, len(tags) * _MOST) or outside > max(1, len(tags) / 2)


def _tags_in(cells: list[str]) -> list[str]:
    """None for prose, although "O" is a word in some languages."""
    candidates = cells if len(cells) == 2 else cells[1:]
    tags = [cell for cell in candidates if cell[:1].isupper() and parse_tag(cell)]
    return tags if len(tags) * _MOST_CELLS_PER_TAG >= len(cells) else []


def is_plain(head: list[str], options: ReadOptions) -> bool:
    """Whether the first lines of a file are texts. If they may be something else, it asks."""
    filled = [line.rstrip("\r\n") for line in head if not line.isspace()]
    if not filled:
        return True
    names = _names_in(filled[0])
    if any(name.isdecimal() or find_name(names, name) for name in options.columns.values()):
        return False
    if json_rows.looks_like_json(filled[:1]) or fasttext.recognises(filled):
        return False
    if any(_is_table(filled, delimiter) for delimiter in "\t,;|"):
        return False
    if _may_be_table(filled, options):
        raise _ambiguous("a table", "tsv" if "\t" in filled[0] else "csv")
    if len(filled) > 1 and _share(filled, r'\s*".*"\s*') > _MOST:
        raise _ambiguous("JSON strings", "jsonl")
    if _may_be_tokens(head, filled):
        raise _ambiguous("the tokens of sentences", "conll")
    return True


def _is_table(lines: list[str], delimiter: str) -> bool:
    """A header, and rows as wide as it. Unlike a sentence, it has no blank after a comma."""
    csv.field_size_limit(LONGEST_LINE)
    names, *rows = csv.reader(lines, delimiter=delimiter)
    if len(names) < 2 or not rows or not all(map(_COLUMN_NAME.fullmatch, names)):
        return False
    is_even = sum(len(row) == len(names) for row in rows) >= len(rows) / 2
    return is_even and not any(name.startswith(" ") or name.endswith(".") for name in names)


def _may_be_table(lines: list[str], options: ReadOptions) -> bool:
    """Tabs on most lines, or a first line that names the text's column among a few others."""
    if len(lines) > 1 and _share(lines, r".*\S\t+\S.*") > _MOST:
        return True
    names = _names_in(lines[0])
    try:
        resolve(options, names)
    except MissingColumnError:
        return False
    return all(re.fullmatch(r"\w*", name) for name in names)


def _names_in(line: str) -> list[str]:
    """Those that the line would have as a header."""
    return [name.strip(' "') for name in re.split("[\t,;|]", line)]


def _may_be_tokens(head: list[str], filled: list[str]) -> bool:
    """Runs of short lines with as many cells each, parted by blank lines."""
    runs = sum(not is_blank for is_blank, _ in groupby(head, str.isspace))
    width, count = Counter(len(line.split()) for line in filled).most_common(1)[0]
    is_short = sum(len(line.split()[0]) for line in filled) < 8 * len(filled)
    return 1 < runs <= len(filled) / 3 and width <= 4 and count > len(filled) * 0.9 and is_short


def _share(lines: list[str], pattern: str) -> float:
    return sum(bool(re.fullmatch(pattern, line[:2000])) for line in lines) / len(lines)


def _ambiguous(other: str, input_format: str) -> DataError:
    return DataError(
        f"its lines may be texts, or {other}. Give ",
        Option("--input-format", LINES),
        " for a text on each line, ",
        Option("--input-format", DOCUMENTS),
        " for one text in all, or ",
        Option("--input-format", input_format),
        ".",
    )
