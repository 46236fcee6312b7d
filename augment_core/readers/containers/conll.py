"""CoNLL-style columns: one token a line, and a blank line after each sentence."""

import csv
from collections.abc import Iterator
from itertools import islice
from typing import Any

from augment_core.errors import plural
from augment_core.readers.columns import folded
from augment_core.readers.containers.conll_layout import SENTENCE_HEADING, Table, find_table, is_tag
from augment_core.readers.containers.lines import all_lines
from augment_core.readers.model import LONGEST_DOCUMENT, Report, Row, Source
from augment_core.readers.options import ReadOptions

_SAMPLE = 20_000  # lines that settle the layout
_DOCUMENT_MARK = "-DOCSTART-"


def read_conll(stream: Iterator[str], options: ReadOptions, report: Report) -> Source:
    csv.field_size_limit(LONGEST_DOCUMENT)
    lines = [line.rstrip("\r\n") for line in all_lines(stream)]

    def sample(passed_over: tuple[str, ...]) -> list[tuple[int, str]]:
        numbered = enumerate(lines, 1)
        kept = (
            row for row in numbered if not _is_blank(row[1]) and not row[1].startswith(passed_over)
        )
        return list(islice(kept, _SAMPLE))

    def notify(notice: str) -> None:
        report.notify(f"{report.files[-1].name}: {notice}")

    if not (rows := sample(("#", _DOCUMENT_MARK)) or sample((_DOCUMENT_MARK,))):
        return Source("CoNLL", iter(()))
    table = find_table(rows, options, notify)
    if above := sum(number < table.header_line for number, _ in rows):
        notify(f"passed over {plural(above, 'line')} of title.")
    if len(rows) > 1000 and not any(map(_is_blank, lines[rows[0][0] : rows[-1][0]])):
        notify("it has no blank lines between sentences. Check its record count.")
    return Source("CoNLL", _sentences(lines, table, options), layout=table.layout)


def _is_blank(line: str) -> bool:
    return not line.strip() or not line.strip(",") or not line.strip(";")


def _sentences(lines: list[str], table: Table, options: ReadOptions) -> Iterator[Row]:
    names = table.layout.columns
    sentence_column = next(
        (at for at, name in enumerate(names) if SENTENCE_HEADING.fullmatch(folded(name))), None
    )
    block: list[tuple[int, str, list[str]]] = []
    comments = sentence_id = ""
    for number, line in enumerate([*lines[table.header_line :], ""], table.header_line + 1):
        blank, marker = _is_blank(line), line.startswith(_DOCUMENT_MARK)
        cells = [] if blank or marker else table.split(line)
        ends = blank or marker
        if sentence_column is not None and len(cells) > sentence_column:
            ends = cells[sentence_column] not in ("", sentence_id)
            sentence_id = cells[sentence_column] or sentence_id
        if ends and block:
            yield _sentence(block, comments, table, options)
            block, comments = [], ""
        if marker or (
            line.startswith("#") and _is_comment(line, cells, bool(block), table, options)
        ):
            comments += f"{line}\n"
        elif not blank:
            block.append((number, line, cells))
        elif comments and not comments.endswith("\n\n"):
            comments += "\n"


def _fault(cells: list[str], table: Table, options: ReadOptions) -> str:
    names = table.layout.columns
    if len(cells) != len(names) and (
        len(cells) < len(names) or "".join(cells[len(names) :]).strip()
    ):
        parted = (
            "tabs" if table.layout.separator == "\t" else "spaces; tokens with spaces need tabs"
        )
        return (
            f"uneven row: {plural(len(cells), 'column')} where other lines have {len(names)} "
            f"(parted by {parted})"
        )
    if not is_tag(tag := cells[names.index("ner_tags")], options):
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
    block: list[tuple[int, str, list[str]]], comments: str, table: Table, options: ReadOptions
) -> Row:
    for number, line, cells in block:
        if fault := _fault(cells, table, options):
            text = "\n".join(line for _, line, _ in block)
            return Row(f"line {number}", text, f"{fault}, in {line[:60]!r}")
    columns = zip(*(cells for _, _, cells in block), strict=False)
    row: dict[str, Any] = dict(zip(table.layout.columns, map(list, columns), strict=False))
    if table.layout.counter:
        del row[table.layout.counter[0]]
    if comments:
        row["comments"] = comments
    return Row(f"line {block[0][0]}", row)
