"""CSV and TSV as spreadsheets, pandas and scripts save them."""

import csv
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from augment_core.base.errors import DataError, plural
from augment_core.readers.containers import foreign, headers
from augment_core.readers.containers.lines import all_lines
from augment_core.readers.model import LONGEST_LINE, Report, Row, Source
from augment_core.readers.options import ReadOptions
from augment_core.text.tags import parse_tag

_DELIMITERS = {"csv": ",;|", "tsv": "\t", None: "\t,;|"}  # by --input-format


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
    skipped, delimiter, names = _find_header(head, options)
    if above := sum(bool(line.strip(f" \r\n{delimiter}")) for line in head[: max(0, skipped - 1)]):
        report.note(f"passed over {plural(above, 'line')} of title.")
    dialect: dict[str, Any] = {
        "delimiter": delimiter,
        "strict": True,
        "skipinitialspace": skipped > 0 and f"{delimiter} " in head[skipped - 1],
    }
    body: Iterator[str] = chain(head[skipped:], lines)
    if delimiter == "\t":
        held = all_lines(body)
        body = iter(held)
        if _quotes_are_text(held, len(names), dialect):
            dialect["quoting"] = csv.QUOTE_NONE
    rows = _rows(body, skipped, names, dialect, report)
    return Source("TSV" if delimiter == "\t" else "CSV", rows, is_table=True)


def _split(line: str, delimiter: str) -> list[str]:
    cells = next(csv.reader([line.rstrip("\r\n")], delimiter=delimiter, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def _find_header(head: list[str], options: ReadOptions) -> tuple[int, str, list[str]]:
    """How many lines precede the data, the delimiter, and the columns' names."""
    delimiters = _DELIMITERS[options.input_format]
    takes_one_column = min(map(len, options.schema.required)) == 1
    candidates = [
        (number, delimiter, _split(line, delimiter))
        for number, line in enumerate(head, 1)
        for delimiter in delimiters
        if delimiter in line or (number == 1 and takes_one_column)
    ]
    placed = [(f"line {number}", names) for number, _, names in candidates]
    index, miss = headers.find_header(placed, options)
    if index is not None:
        return candidates[index]

    filled = [line.strip("\r\n") for line in head if line.strip()] or [""]
    first = filled[0]
    if headers.numbers_columns(options):
        delimiter = max(
            delimiters, key=lambda mark: (mark == "\t" and mark in first, first.count(mark))
        )
        return 0, delimiter, [str(number + 1) for number in range(len(_split(first, delimiter)))]
    tagged = sum(bool(parse_tag(word)) for line in filled for word in line.split()[-1:])
    if options.task != "ner" and (tagged > len(filled) / 2 or foreign.conllu_refusal(filled)):
        raise DataError("its lines end in tags. It looks like a CoNLL file, for --task ner.")
    if options.input_format:
        parted = "tabs" if options.input_format == "tsv" else "commas, semicolons or bars"
        advice = f"--input-format {options.input_format} takes columns parted by {parted}."
    else:
        advice = "If you know its format, give --input-format."
    raise miss or DataError(
        f"its first line, {first.strip()[:60]!r}, is no header with the columns for "
        f"{options.task}. {advice}"
    )


def _quotes_are_text(lines: list[str], width: int, dialect: dict[str, Any]) -> bool:
    """Many TSV files never quote, and a text that opens with a quote would swallow lines."""
    filled = [line for line in lines if line.strip()]
    even = sum(line.count("\t") + 1 == width for line in filled)
    try:
        rows = [row for row in csv.reader(lines, **dialect) if "".join(row).strip()]
    except csv.Error:
        return even > len(filled) * 0.9
    return even == len(filled) != len(rows)


def _rows(
    lines: Iterator[str], skipped: int, names: list[str], dialect: dict[str, Any], report: Report
) -> Iterator[Row]:
    taken: list[str] = []

    def watched() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    reader = csv.reader(watched(), **dialect)
    header = headers.Header(names, report, may_spill=True)
    while True:
        taken.clear()
        place = f"line {skipped + reader.line_num + 1}"
        try:
            cells = next(reader, None)
        except csv.Error as error:
            fault = f"a quoted field is not closed properly ({error}), or the file was cut off"
            yield Row(place, "".join(taken), fault)
            continue
        if cells is None:
            return
        if cells != names and any(map(str.strip, cells)):
            yield header.row(place, cells, "".join(taken))
