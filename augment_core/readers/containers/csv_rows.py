"""CSV and TSV as spreadsheets, pandas and scripts save them."""

import csv
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from augment_core.base.errors import DataError, Message, Option, plural
from augment_core.readers.containers import foreign, headers
from augment_core.readers.containers.opening import all_lines
from augment_core.readers.model import LONGEST_LINE, Report, Row, Source
from augment_core.readers.options import ReadOptions
from augment_core.text.tags import parse_tag

_DELIMITERS = {"csv": ",;|", "tsv": "\t", None: "\t,;|"}  # by --input-format


class _Header(NamedTuple):
    start: int  # the number of lines above it
    end: int  # and of lines above the data
    delimiter: str
    cells: list[str]
    is_spaced: bool = False  # whether a space follows each delimiter, and is no part of a cell


def has_sentences(head: list[str], options: ReadOptions) -> bool:
    """Whether the first lines of an NER table show a sentence in each row, and not a token."""
    csv.field_size_limit(LONGEST_LINE)
    return any(
        headers.holds_sentences(list(csv.reader(head, delimiter=delimiter)), options)
        for delimiter in _DELIMITERS[options.input_format]
    )


def read_csv(lines: Iterator[str], options: ReadOptions, report: Report) -> Source:
    csv.field_size_limit(LONGEST_LINE)
    head = list(islice(lines, headers.HEADER_WITHIN))
    header = _find_header(head, options)
    delimiter = header.delimiter
    if above := sum(bool(line.strip(f" \r\n{delimiter}")) for line in head[: header.start]):
        report.note(f"passed over {plural(above, 'line')} of title.")
    dialect: dict[str, Any] = {
        "delimiter": delimiter,
        "strict": True,
        "skipinitialspace": header.is_spaced,
    }
    body: Iterator[str] = chain(head[header.end :], lines)
    if delimiter == "\t":
        held = all_lines(body)
        body = iter(held)
        if _quotes_are_text(held, len(header.cells), dialect):
            dialect["quoting"] = csv.QUOTE_NONE
    rows = _rows(body, header, dialect, report)
    return Source("TSV" if delimiter == "\t" else "CSV", rows, is_table=True)


def _as_header(head: list[str], start: int, delimiter: str) -> _Header:
    """The row that starts at this line. A quoted cell may run on over further lines."""
    reader = csv.reader(head[start:], delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        next(reader)
        end = start + reader.line_num
    except csv.Error:
        end = start + 1
    lines = ["".join(head[start:end]).rstrip("\r\n")]
    cells, with_spaces = (
        next(csv.reader(lines, delimiter=delimiter, skipinitialspace=skip))
        for skip in (True, False)
    )
    return _Header(start, end, delimiter, cells, is_spaced=cells[1:] != with_spaces[1:])


def _find_header(head: list[str], options: ReadOptions) -> _Header:
    delimiters = _DELIMITERS[options.input_format]
    rows = (_as_header(head, start, mark) for start in range(len(head)) for mark in delimiters)
    takes_one_column = min(map(len, options.schema.required)) == 1
    candidates = [row for row in rows if len(row.cells) > 1 or (takes_one_column and not row.start)]
    placed = [(f"line {row.start + 1}", headers.names_in(row.cells)) for row in candidates]
    index, miss = headers.find_header(placed, options)
    if index is not None:
        return candidates[index]

    filled = [line.strip("\r\n") for line in head if line.strip()] or [""]
    first = filled[0]
    if headers.numbers_columns(options):
        has_tabs = "\t" in delimiters and "\t" in first
        delimiter = "\t" if has_tabs else max(delimiters, key=first.count)
        start = next((at for at, line in enumerate(head) if line.strip()), 0)
        width = len(_as_header(head, start, delimiter).cells)
        return _Header(0, 0, delimiter, [str(at + 1) for at in range(width)])
    tagged = sum(bool(parse_tag(word)) for line in filled for word in line.split()[-1:])
    if not options.suits("conll") and (tagged > len(filled) / 2 or foreign.conllu_refusal(filled)):
        tasks = options.tasks_for("conll")
        raise DataError("its lines end in tags. It looks like a CoNLL file, for ", tasks, ".")
    if options.input_format:
        separators = "tabs" if options.input_format == "tsv" else "commas, semicolons or bars"
        advice = Message(
            Option("--input-format", options.input_format),
            f" takes columns separated by {separators}.",
        )
    else:
        advice = Message("If you know its format, give ", Option("--input-format"), ".")
    raise miss or DataError(
        f"its first line, {first.strip()[:60]!r}, is no header with the columns for "
        f"{options.task}. ",
        advice,
    )


def _quotes_are_text(lines: list[str], width: int, dialect: dict[str, Any]) -> bool:
    """Many TSV files never quote, and a text that opens with a quote would swallow lines."""
    filled = [line for line in lines if line.strip()]
    even = sum(line.count("\t") + 1 == width for line in filled)
    try:
        rows = [row for row in csv.reader(lines, **dialect) if "".join(row).strip()]
    except csv.Error:
        return even > len(filled) * 0.9
    swallows_lines = len(rows) != len(filled)
    return swallows_lines and even == len(filled)


def _rows(
    lines: Iterator[str], found: _Header, dialect: dict[str, Any], report: Report
) -> Iterator[Row]:
    taken: list[str] = []

    def watched() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    reader = csv.reader(watched(), **dialect)
    names = headers.names_in(found.cells)
    header = headers.Header(names, report, may_spill=True)
    while True:
        taken.clear()
        place = f"line {found.end + reader.line_num + 1}"
        try:
            cells = next(reader, None)
        except csv.Error as error:
            fault = f"a quoted field is not closed properly ({error}), or the file was cut off"
            yield Row(place, "".join(taken), fault)
            continue
        if cells is None:
            return
        if cells not in (names, found.cells) and any(map(str.strip, cells)):
            yield header.row(place, cells, "".join(taken))
