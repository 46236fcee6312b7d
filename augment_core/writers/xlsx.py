"""An Excel workbook of one sheet, in which text is never a formula."""

import io
import re
from collections.abc import Iterable
from datetime import datetime
from itertools import chain
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from augment_core.base.errors import DataError, Option
from augment_core.base.files import blaming_the_temporary_folder, temporary_file
from augment_core.tasks.spec import Columns
from augment_core.writers.csv import Cell, table_rows
from augment_core.writers.jsonl import refuse_bytes
from augment_core.writers.spec import Format, Target

Rows = list[list[Cell]]

# Excel's limits.
_MOST_ROWS = 1_048_575  # below the header
_LONGEST_CELL = 32_767  # UTF-16 units
_MOST_DIGITS = 15
# What XML cannot hold is spelt _xHHHH_, and so is the "_" of a text that looks like that already.
_NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_NO_DATE = datetime(1980, 1, 1)  # so that the same rows give the same bytes
_BLOCK = 2**20


def _prepare(target: Target) -> None:
    refuse_bytes(target)
    if target.most_rows > _MOST_ROWS:
        raise DataError(
            f"A sheet holds {_MOST_ROWS:,} rows, and this one would have {target.most_rows:,}. "
            "Try ",
            Option("--format", "csv"),
            ", or a folder with a smaller ",
            Option("--shard-size"),
            ".",
        )


def _encode(columns: Columns, target: Target) -> Rows:
    names = list(columns)
    rows = []
    for cells in table_rows(columns):
        row = [_storable(cell) for cell in cells]
        for name, cell in zip(names, row, strict=True):
            if isinstance(cell, str) and len(cell.encode("utf-16-le")) > 2 * _LONGEST_CELL:
                raise DataError(
                    f"The {name!r} of id {cells[names.index('id')]!r} is past Excel's limit of "
                    f"{_LONGEST_CELL:,} characters in a cell. Try ",
                    Option("--format", "csv"),
                    " or jsonl.",
                )
        rows.append(row)
    return rows


def _storable(cell: Cell) -> Cell:
    if isinstance(cell, str):
        return _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found.group()):04X}_", cell)
    if isinstance(cell, int) and abs(cell) >= 10**_MOST_DIGITS:
        return str(cell)  # Excel would round it
    return cell


def _write(sink: IO[bytes], batches: Iterable[Rows], target: Target) -> None:
    # All rows come first, so that a refused one leaves none of openpyxl's temporary files behind.
    rows = [[_storable(name) for name in target.schema.names], *chain.from_iterable(batches)]
    with temporary_file() as draft:
        with blaming_the_temporary_folder(), ZipFile(draft, "w") as archive:
            _save(rows, archive)
        sink.write(_repacked(draft))


def _save(rows: Rows, archive: ZipFile) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.writer.excel import ExcelWriter

    workbook = Workbook(write_only=True)
    workbook.properties.creator = "textmosaic"
    workbook.properties.created = workbook.properties.modified = _NO_DATE
    sheet = workbook.create_sheet("data")
    sheet.freeze_panes = "A2"

    def typed(value: Cell) -> Any:
        """Left alone, openpyxl takes "=..." for a formula, and drops a float's last digit."""
        if not isinstance(value, str | float):
            return value
        cell = WriteOnlyCell(sheet, str(value))
        cell.data_type = "s" if isinstance(value, str) else "n"
        return cell

    for row in rows:
        sheet.append([typed(value) for value in row])
    ExcelWriter(workbook, archive).save()


def _repacked(draft: IO[bytes]) -> bytes:
    """The draft compressed and without its times. XML would read a raw CR as LF, so it is spelt."""
    packed = io.BytesIO()
    with ZipFile(draft) as source, ZipFile(packed, "w") as archive:
        for drafted in source.infolist():
            member = ZipInfo(drafted.filename)
            member.compress_type, member.file_size = ZIP_DEFLATED, drafted.file_size
            is_sheet = drafted.filename.startswith("xl/worksheets/")
            with source.open(drafted) as reader, archive.open(member, "w") as writer:
                while block := reader.read(_BLOCK):
                    writer.write(block.replace(b"\r", b"&#13;") if is_sheet else block)
    return packed.getvalue()


XLSX = Format("xlsx", (".xlsx",), _encode, _write, _prepare, is_binary=True)
