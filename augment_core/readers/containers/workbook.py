"""Excel workbooks (.xlsx)."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, time
from typing import IO, Any, NamedTuple

from augment_core.base.errors import DataError, plural
from augment_core.readers.columns import MissingColumnError
from augment_core.readers.containers import foreign, headers, opening
from augment_core.readers.containers.conll import read_conll
from augment_core.readers.containers.conll_layout import NoTagsError
from augment_core.readers.model import LONGEST_DOCUMENT, FileReport, Report, Row, Source
from augment_core.readers.options import ReadOptions
from augment_core.readers.splits import take_split

# How a workbook spells the characters that XML cannot hold, and a "_" that would read as such.
_ESCAPE = re.compile(r"_x(00[01][0-9A-F]|005F|FFF[EF])_", re.IGNORECASE)


class _Error(NamedTuple):
    """A cell that shows an error, such as #NAME? where Excel took a text for a formula."""

    shown: str


Sheet = list[list[Any]]


def read_workbook(stream: IO[bytes], options: ReadOptions, report: Report) -> Source:
    _check_archive(stream)
    sheets = _sheets(stream, options.split)
    if not sheets:
        return Source("empty file", iter(()))
    tables, misses = [], []
    for name, sheet in sheets.items():
        try:
            _read_sheet(name, sheet[:1000], options, Report([FileReport(name)]))
            tables.append(name)
        except (MissingColumnError, NoTagsError) as error:
            misses.append(error)
    if options.split and len(sheets) > 1:
        name = take_split(sheets, options, report)
    elif not tables:
        raise misses[0]
    else:
        name = take_split(tables, replace(options, split=None), report)
        if len(tables) == 1 < len(sheets):
            report.note(f"read the sheet {name!r}; no other has the columns for {options.task}.")
    return _read_sheet(name, sheets[name], options, report)


def _check_archive(stream: IO[bytes]) -> None:
    with opening.blaming_the_file(), zipfile.ZipFile(stream) as archive:
        sizes = [(member.filename, member.file_size) for member in archive.infolist()]
    if "xl/workbook.xml" not in dict(sizes):
        raise DataError(foreign.zip_refusal(dict(sizes)))
    # zipfile unpacks no more than a member declares.
    limit = min(opening.unpacked_limit(opening.size_of(stream)), LONGEST_DOCUMENT)
    if sum(size for _, size in sizes) > limit:
        raise opening.too_large_unpacked(limit, "Save the sheet as CSV UTF-8.")


def _sheets(stream: IO[bytes], wanted: str | None) -> dict[str, Sheet]:
    """The sheets that hold anything. A hidden one counts only if it is asked for."""
    import openpyxl

    sheets = {}
    with warnings.catch_warnings(action="ignore"):  # of styles and extensions that it drops
        with opening.blaming_the_file():
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)
        for sheet in book.worksheets:
            if sheet.sheet_state == "visible" or sheet.title == wanted:
                sheet.reset_dimensions()  # writers often state it wrong
                rows = [_values(row) for row in opening.guarded(iter(sheet.iter_rows()))]
                if any(rows):
                    sheets[sheet.title] = rows
    return sheets


def _values(cells: tuple[Any, ...]) -> list[Any]:
    values = [_value(cell) for cell in cells]
    while values and not headers.is_filled(values[-1]):
        values.pop()
    return values


def _value(cell: Any) -> Any:
    value = cell.value
    if cell.data_type == "e":
        return _Error(str(value))
    if isinstance(value, str):
        return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), value)
    if isinstance(value, datetime) and value.time() == time():
        return value.date()
    return value


def _as_text(value: Any) -> str:
    if isinstance(value, _Error):
        return value.shown
    if isinstance(value, bool):
        return str(value).upper()
    return "" if value is None else str(value)


def _read_sheet(name: str, sheet: Sheet, options: ReadOptions, report: Report) -> Source:
    if options.schema.has_tokens and not headers.holds_sentences(sheet[:200], options):
        width = max(map(len, sheet))
        lines = ("\t".join(map(_as_text, _padded(row, width))) for row in sheet)
        return read_conll(lines, options, report)._replace(container="Excel")
    candidates = [
        (f"sheet {name!r}, row {number}", [_as_text(cell).strip() for cell in row])
        for number, row in enumerate(sheet[: headers.HEADER_WITHIN], 1)
    ]
    index, miss = headers.find_header(candidates, options)
    if index is not None:
        names, skipped = candidates[index][1], index + 1
        if above := sum(map(bool, sheet[:index])):
            report.note(f"passed over {plural(above, 'row')} of title.")
    elif headers.numbers_columns(options):
        names, skipped = [str(at + 1) for at in range(max(map(len, sheet), default=0) or 1)], 0
    else:
        raise miss or MissingColumnError("the sheet has no header.")
    return Source("Excel", _rows(name, sheet[skipped:], skipped, names, report), is_table=True)


def _padded(row: list[Any], width: int) -> list[Any]:
    return row + [None] * (width - len(row))


def _rows(name: str, body: Sheet, skipped: int, names: list[str], report: Report) -> Iterator[Row]:
    header = headers.Header(names, report, may_spill=False)
    numbered = [
        (number, _padded(row, len(names)))
        for number, row in enumerate(body, skipped + 1)
        if row and row != names
    ]
    # Excel makes a number of whatever looks like one. In a column of texts, it is a text.
    worded = [
        at for at in range(len(names)) if any(isinstance(row[at], str) for _, row in numbered)
    ]
    for number, row in numbered:
        place = f"sheet {name!r}, row {number}"
        if errors := [cell for cell in row[: len(names)] if isinstance(cell, _Error)]:
            yield Row(place, list(map(_as_text, row)), f"a cell shows the error {errors[0].shown}")
            continue
        for at in worded:
            row[at] = _as_text(row[at])
        yield header.row(place, row, row)
