"""CoNLL-style columns: one token a line, and a blank line after each sentence."""

import csv
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from augment_core.base.errors import plural
from augment_core.readers.containers.conll_layout import Table, find_table, is_tag
from augment_core.readers.containers.opening import all_lines
from augment_core.readers.model import LONGEST_DOCUMENT, Report, Row, Source
from augment_core.readers.options import ReadOptions
from augment_core.text.tags import is_type

_SAMPLE = 20_000  # lines that settle the layout
_LONG_SENTENCE = 200  # tokens
DOCUMENT_MARK = "-DOCSTART-"


Faults = Iterable[tuple[int, int, str]]  # of a workbook's cells: the line, the column, the fault


def read_conll(
    stream: Iterator[str], options: ReadOptions, report: Report, faults: Faults = ()
) -> Source:
    csv.field_size_limit(LONGEST_DOCUMENT)
    lines = [line.rstrip("\r\n") for line in all_lines(stream)]

    def sample(passed_over: tuple[str, ...]) -> list[tuple[int, str]]:
        numbered = enumerate(lines, 1)
        kept = (
            row for row in numbered if not _is_blank(row[1]) and not row[1].startswith(passed_over)
        )
        return list(islice(kept, _SAMPLE))

    if not (rows := sample(("#", DOCUMENT_MARK)) or sample((DOCUMENT_MARK,))):
        return Source("CoNLL", iter(()))
    has_blank_lines = any(map(_is_blank, lines[rows[0][0] : rows[-1][0]]))
    table = find_table(rows, options, report.note, has_blank_lines=has_blank_lines)
    needed = [table.layout.columns.index(name) for name in ("tokens", "ner_tags")]
    faulty = {number: fault for number, at, fault in faults if at in needed}
    if above := sum(number < table.header_line for number, _ in rows):
        report.note(f"passed over {plural(above, 'line')} of title.")
    if len(rows) > _LONG_SENTENCE and not (has_blank_lines or table.groups or table.layout.counter):
        report.note("it has no blank lines between sentences. Check its record count.")
    if strays := _stray_blanks(lines, table):
        report.note(f"passed over {plural(len(strays), 'empty row')} under one sentence id.")
    return Source("CoNLL", _sentences(lines, strays, faulty, table, options), layout=table.layout)


def _stray_blanks(lines: list[str], table: Table) -> set[int]:
    """The numbers of blank lines within sentences, in a table whose ids alone part them."""
    if not table.groups:
        return set()
    strays: set[int] = set()
    blanks: list[int] = []
    seen: dict[tuple[str, ...], None] = {}
    for number, line in enumerate(lines[table.header_line :], table.header_line + 1):
        if _is_blank(line):
            blanks.append(number)
        elif len(cells := table.split(line)) > max(table.groups):
            ids = tuple(cells[at] for at in table.groups)
            if seen and ids == next(reversed(seen)):
                strays.update(blanks)
            elif ids in seen or (seen and blanks):
                return set()  # ids start again, or blank lines do part the sentences
            seen[ids] = None
            blanks = []
    has_sentence_ids = any("sent" in table.layout.columns[at].lower() for at in table.groups)
    return strays if has_sentence_ids and len(seen) > 2 else set()


def _is_blank(line: str) -> bool:
    return not line.strip() or not line.strip(",") or not line.strip(";")


def _sentences(
    lines: list[str], strays: set[int], faulty: dict[int, str], table: Table, options: ReadOptions
) -> Iterator[Row]:
    block: list[tuple[int, str, list[str]]] = []
    comments = ""
    ids = dict.fromkeys(table.groups, "")
    for number, line in enumerate([*lines[table.header_line :], ""], table.header_line + 1):
        if number in strays:
            continue
        blank, marker = _is_blank(line) and number not in faulty, line.startswith(DOCUMENT_MARK)
        cells = [] if blank or marker else table.split(line)
        is_comment = line.startswith("#") and _is_comment(line, cells, bool(block), table, options)
        ends = blank or marker
        if len(cells) >= len(table.layout.columns) and not is_comment:
            ends = _starts_sentence(cells, ids, block[-1][2] if block else None, table)
        if ends and block:
            yield _sentence(block, comments, faulty, table, options)
            block, comments = [], ""
        if marker or is_comment:
            comments += f"{line}\n"
        elif not blank:
            block.append((number, line, cells))
        elif comments and not comments.endswith("\n\n"):
            comments += "\n"


def _starts_sentence(
    cells: list[str], ids: dict[int, str], before: list[str] | None, table: Table
) -> bool:
    """Whether an id changes or the count of tokens starts again. `ids` is brought up to date."""
    # An id may stand on a sentence's first line only, and may restart in each document.
    changed = {at: cells[at] for at, last in ids.items() if cells[at] not in ("", last)}
    ids.update(changed)
    if changed or not table.layout.counter or before is None:
        return bool(changed)
    name, first = table.layout.counter
    at = table.layout.columns.index(name)
    return cells[at] == str(first) and "".join(before[at : at + 1]).isdecimal()


def _fault(cells: list[str], table: Table, options: ReadOptions) -> str:
    names = table.layout.columns
    if len(cells) != len(names) and (
        len(cells) < len(names) or "".join(cells[len(names) :]).strip()
    ):
        separators = (
            "tabs" if table.layout.separator == "\t" else "spaces; tokens with spaces need tabs"
        )
        return (
            f"uneven row: {plural(len(cells), 'column')} where other lines have {len(names)} "
            f"(separated by {separators})"
        )
    tag = cells[names.index("ner_tags")]
    if not (tag == table.outside or is_tag(tag, options) or (table.is_io and is_type(tag))):
        return f"{tag[:40]!r} is not a tag such as O, B-PER or I-PER"
    return ""


def _is_comment(
    line: str, cells: list[str], midway: bool, table: Table, options: ReadOptions
) -> bool:
    """A line that opens with # is a token if it reads as one. A damaged hashtag is a fault."""
    if table.layout.columns[0] != "tokens":
        return True
    if not _fault(cells, table, options):
        return False
    if midway:
        return line.startswith("# ") and len(cells) != len(table.layout.columns)
    return cells[0] == "#" or len(cells) != len(table.layout.columns) or " " in cells[0]


def _sentence(
    block: list[tuple[int, str, list[str]]],
    comments: str,
    faulty: dict[int, str],
    table: Table,
    options: ReadOptions,
) -> Row:
    for number, line, cells in block:
        if fault := faulty.get(number) or _fault(cells, table, options):
            text = "\n".join(line for _, line, _ in block)
            return Row(f"line {number}", text, f"{fault}, in {line[:60]!r}")
    columns = zip(*(cells for _, _, cells in block), strict=False)
    row: dict[str, Any] = dict(zip(table.layout.columns, map(list, columns), strict=False))
    if table.layout.counter:
        del row[table.layout.counter[0]]
    if comments:
        row["comments"] = comments
    return Row(f"line {block[0][0]}", row, token_lines=[number for number, _, _ in block])
