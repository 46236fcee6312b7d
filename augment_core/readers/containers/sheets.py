"""The cells of an Excel workbook, as its user sees them."""

import re
import warnings
import zipfile
from datetime import datetime, time
from decimal import ROUND_HALF_UP, Decimal, localcontext
from typing import IO, Any, NamedTuple

from augment_core.base.errors import DataError
from augment_core.readers.containers import foreign, opening
from augment_core.readers.model import LONGEST_DOCUMENT

_MOST_ROWS = 1_048_576  # Excel's own limit
_MOST_EMPTY_CELLS = 20_000_000  # in the rows and columns that hold anything
_STRICT_MARK = b"purl.oclc.org/ooxml"
# How a workbook spells the characters that XML cannot hold, and a "_" that would read as such.
_ESCAPE = re.compile(r"_x(00[01][0-9A-F]|005F|FFF[EF])_", re.IGNORECASE)
_PLAIN_NUMBER_FORMAT = re.compile(r"(?:#(,)##)?(0+)(?:\.(0+))?(%?)")


class Cell(NamedTuple):
    value: Any = None
    text: str = ""  # what the sheet shows
    is_exact: bool = True  # false where `text` may differ from that, as a date's does
    fault: str = ""  # why it has no value, such as "shows the error #NAME?"


EMPTY = Cell()


class Sheet(NamedTuple):
    name: str
    rows: dict[int, list[Cell]]  # those that hold anything, by their number, all equally long
    hidden: list[int]  # the numbers of those that are hidden


def read_sheets(stream: IO[bytes], wanted: str | None) -> dict[str, Sheet]:
    """The sheets that hold anything. A hidden one counts only if it is asked for."""
    import openpyxl

    _check_archive(stream)
    with warnings.catch_warnings(action="ignore"):  # of styles and extensions that it drops
        with opening.blaming_the_file():
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)
        shown = [
            one for one in book.worksheets if one.sheet_state == "visible" or one.title == wanted
        ]
        return {sheet.name: sheet for sheet in map(_sheet, shown) if sheet.rows}


def address(row: int, column: int) -> str:
    """Such as B3. Columns count from 0."""
    from openpyxl.utils import get_column_letter

    return f"{get_column_letter(column + 1)}{row}"


def _check_archive(stream: IO[bytes]) -> None:
    with opening.blaming_the_file(), zipfile.ZipFile(stream) as archive:
        sizes = {member.filename: member.file_size for member in archive.infolist()}
        start = archive.open("xl/workbook.xml").read(2000) if "xl/workbook.xml" in sizes else None
    if start is None:
        raise DataError(foreign.zip_refusal(sizes))
    if _STRICT_MARK in start:
        raise DataError(f"it is a Strict Open XML spreadsheet. {foreign.SAVE_AS}")
    # zipfile unpacks no more than a member declares.
    limit = min(opening.unpacked_limit(opening.size_of(stream)), LONGEST_DOCUMENT)
    if sum(sizes.values()) > limit:
        raise opening.too_large_unpacked(limit, "Save the sheet as CSV UTF-8.")


def _sheet(sheet: Any) -> Sheet:
    from openpyxl.cell.read_only import ReadOnlyCell

    found: dict[int, dict[int, Cell]] = {}
    with sheet._get_source() as xml:
        parser = _parser(xml, sheet)
        for number, parsed in opening.guarded(parser.parse()):
            if not 0 < number <= _MOST_ROWS:
                raise DataError(
                    f"sheet {sheet.title!r} has a row {number:,}, past Excel's limit of "
                    f"{_MOST_ROWS:,} rows. The file is damaged."
                )
            cells = {one["column"] - 1: _cell(ReadOnlyCell(sheet, **one)) for one in parsed}
            if filled := [at for at, cell in cells.items() if cell.text.strip() or cell.fault]:
                last = max(filled)
                found[number] = {at: cell for at, cell in cells.items() if at <= last}
    rows = _padded(sheet.title, found)
    for merged in parser.merged_cells.mergeCell if parser.merged_cells else ():
        _mark_merged(merged, rows)
    styled = parser.row_dimensions
    hidden = [n for n in rows if styled.get(str(n), {}).get("hidden") in ("1", "true")]
    return Sheet(sheet.title, rows, hidden)


def _parser(xml: IO[bytes], sheet: Any) -> Any:
    """openpyxl's own parser, since its `iter_rows` makes a cell for every gap, however vast,
    and tells neither of merged cells nor of hidden rows."""
    from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

    class Parser(WorkSheetParser):
        def parse_cell(self, element: Any) -> Any:
            cell = super().parse_cell(element)
            has_no_value = cell["value"] is None and cell["data_type"] != "str"
            if has_no_value and element.find(FORMULA_TAG) is not None:
                cell["data_type"] = "f"
            return cell

    book = sheet.parent
    formats = (book.epoch, book._date_formats, book._timedelta_formats)
    return Parser(xml, sheet._shared_strings, True, *formats)


def _padded(name: str, found: dict[int, dict[int, Cell]]) -> dict[int, list[Cell]]:
    width, row = max(((max(cells) + 1, number) for number, cells in found.items()), default=(0, 0))
    if len(found) * width - sum(map(len, found.values())) > _MOST_EMPTY_CELLS:
        raise DataError(
            f"sheet {name!r} reaches out to {address(row, width - 1)}, which is past the limit of "
            f"{_MOST_EMPTY_CELLS:,} empty cells. Delete what stands so far from the table."
        )
    return {n: [cells.get(at, EMPTY) for at in range(width)] for n, cells in sorted(found.items())}


def _mark_merged(merged: Any, rows: dict[int, list[Cell]]) -> None:
    """Only the first cell of a merged range holds its value."""
    covered = Cell(fault=f"is merged with others ({merged.ref}); unmerge and fill them")
    for number in range(merged.min_row, min(merged.max_row, next(reversed(rows), 0)) + 1):
        row = rows.get(number, [])
        for at in range(merged.min_col - 1, min(merged.max_col, len(row))):
            if row[at] == EMPTY and (number, at + 1) != (merged.min_row, merged.min_col):
                row[at] = covered


def _cell(cell: Any) -> Cell:
    value = cell.value
    if cell.data_type == "e":
        return Cell(text=str(value), fault=f"shows the error {value}")
    if cell.data_type == "f":
        return Cell(fault="has a formula with no stored value; open and save the file in Excel")
    if value is None:
        return EMPTY
    if isinstance(value, str):
        text = _ESCAPE.sub(lambda match: chr(int(match[1], 16)), value)
        return Cell(text, text)
    if isinstance(value, bool):
        return Cell(value, str(value).upper())
    if isinstance(value, int | float):
        with opening.blaming_the_file():
            number_format = cell.number_format
        return _number(value, number_format)
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    return Cell(value, str(value), is_exact=False)


def _number(value: float, number_format: str) -> Cell:
    """Formats such as 0.00, #,##0, 0% and 00000 are followed. Currencies and the like are not."""
    if not (plain := _PLAIN_NUMBER_FORMAT.fullmatch(number_format)):
        return Cell(value, str(value), is_exact=number_format.lower() in ("general", "@"))
    comma, digits, decimals, percent = plain.groups("")
    number = Decimal(str(value)) * (100 if percent else 1)
    with localcontext(rounding=ROUND_HALF_UP):
        text = format(abs(number), f"{comma}.{len(decimals)}f")
    whole, point, fraction = text.partition(".")
    sign = "-" if number < 0 else ""
    return Cell(value, f"{sign}{whole.zfill(len(digits))}{point}{fraction}{percent}")
