"""CSV and TSV as spreadsheets, pandas and scripts save them."""

import csv
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from augment_core.errors import DataError, plural
from augment_core.readers.columns import MissingColumnError, resolve
from augment_core.readers.containers.lines import all_lines
from augment_core.readers.model import LONGEST_LINE, Report, Row, Source
from augment_core.readers.options import ReadOptions
from augment_core.tags import parse_tag

_DELIMITERS = "\t,;|"
_HEADER_WITHIN = 30  # lines


def read_csv(lines: Iterator[str], options: ReadOptions, report: Report) -> Source:
    csv.field_size_limit(LONGEST_LINE)
    head = list(islice(lines, _HEADER_WITHIN))
    skipped, delimiter, header = _find_header(head, options)
    if above := sum(bool(line.strip(f" \r\n{delimiter}")) for line in head[: max(0, skipped - 1)]):
        report.notify(f"{report.files[-1].name}: passed over {plural(above, 'line')} of title.")
    dialect: dict[str, Any] = {
        "delimiter": delimiter,
        "strict": True,
        "skipinitialspace": skipped > 0 and f"{delimiter} " in head[skipped - 1],
    }
    body: Iterator[str] = chain(head[skipped:], lines)
    if delimiter == "\t":
        held = all_lines(body)
        body = iter(held)
        if _quotes_are_text(held, len(header), dialect):
            dialect["quoting"] = csv.QUOTE_NONE
    return Source("TSV" if delimiter == "\t" else "CSV", _rows(body, skipped, header, dialect))


def _split(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line.rstrip("\r\n")], delimiter=delimiter, skipinitialspace=True), [])


def _find_header(head: list[str], options: ReadOptions) -> tuple[int, str, list[str]]:
    """How many lines precede the data, the delimiter, and the columns' names."""
    delimiters = "\t" if options.input_format == "tsv" else _DELIMITERS
    misses: list[tuple[int, MissingColumnError]] = []
    for number, line in enumerate(head, 1):
        for delimiter in (delimiter for delimiter in delimiters if delimiter in line):
            names = [name.strip() for name in _split(line, delimiter)]
            try:
                used = resolve(options.task, names, options.columns).values()
            except MissingColumnError as error:
                misses.append((number, error))
                continue
            if twice := [name for name in used if names.count(name) > 1]:
                raise DataError(f"line {number}: two columns are named {twice[0]!r}.")
            return number, delimiter, names

    first = next(line for line in head if line.strip()) if any(map(str.strip, head)) else ""
    delimiter = max(
        delimiters, key=lambda mark: (mark == "\t" and mark in first, first.count(mark))
    )
    if options.columns and all(name.isdecimal() for name in options.columns.values()):
        return 0, delimiter, [str(number + 1) for number in range(len(_split(first, delimiter)))]
    last_words = [line.split()[-1] for line in head if line.split()]
    if sum(map(bool, map(parse_tag, last_words))) > len(last_words) / 2:
        raise DataError("its lines end in tags. It looks like a CoNLL file, for --task ner.")
    if not misses:
        raise DataError(
            f"it is not JSON, and its first line, {first.strip()[:60]!r}, is no header with "
            f"the columns for {options.task}. If you know its format, give --input-format."
        )
    raise DataError(
        f"line {misses[0][0]}: {misses[0][1]} In a file with no header, give each role "
        "its column's number, from 1."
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
    lines: Iterator[str], skipped: int, header: list[str], dialect: dict[str, Any]
) -> Iterator[Row]:
    taken: list[str] = []

    def watched() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    reader = csv.reader(watched(), **dialect)
    width = max(number for number, name in enumerate(header, 1) if name)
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
        if cells == header or not any(map(str.strip, cells)):
            continue
        if len(cells) < width or any(map(str.strip, cells[len(header) :])):
            fault = f"uneven row: {plural(len(cells), 'field')} under a header of {len(header)}"
            yield Row(place, "".join(taken), fault)
        else:
            yield Row(
                place, {name: cell for name, cell in zip(header, cells, strict=False) if name}
            )
