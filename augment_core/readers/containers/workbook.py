"""Excel workbooks (.xlsx): choosing the sheet, and reading it as a table."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import IO

from augment_core.base.errors import plural
from augment_core.readers.columns import MissingColumnError
from augment_core.readers.containers import headers
from augment_core.readers.containers.conll import read_conll
from augment_core.readers.containers.conll_layout import NoTagsError
from augment_core.readers.containers.sheets import Cell, Sheet, address, read_sheets
from augment_core.readers.model import FileReport, Report, Row, Source
from augment_core.readers.options import ReadOptions
from augment_core.readers.splits import take_split

_ROWS_LOOKED_AT = 1000  # to tell whether a sheet has the task's columns


def read_workbook(stream: IO[bytes], options: ReadOptions, report: Report) -> Source:
    if not (sheets := read_sheets(stream, options.split)):
        return Source("empty file", iter(()))
    sheet = sheets[_choose(sheets, options, report)]
    if sheet.hidden:
        report.note(
            f"sheet {sheet.name!r} has {plural(len(sheet.hidden), 'hidden row')}, from row "
            f"{sheet.hidden[0]} on. Hidden rows are read too, so delete any that are not wanted."
        )
    return _read_sheet(sheet, options, report)


def _choose(sheets: dict[str, Sheet], options: ReadOptions, report: Report) -> str:
    if options.split and len(sheets) > 1:
        return take_split(sheets, options, report)
    tables, misses = [], []
    for name, sheet in sheets.items():
        head = sheet._replace(rows=dict(islice(sheet.rows.items(), _ROWS_LOOKED_AT)))
        try:
            _read_sheet(head, options, Report([FileReport(name)]))
            tables.append(name)
        except (MissingColumnError, NoTagsError) as error:
            misses.append(error)
    if not tables:
        raise misses[0]
    if len(tables) == 1 and len(sheets) > 1:
        report.note(f"read the sheet {tables[0]!r}; no other has the columns for {options.task}.")
    return take_split(tables, replace(options, split=None), report)


def _read_sheet(sheet: Sheet, options: ReadOptions, report: Report) -> Source:
    head = [(number, _texts(row)) for number, row in islice(sheet.rows.items(), 200)]
    if options.schema.has_tokens and not headers.holds_sentences([row for _, row in head], options):
        return _read_tokens(sheet, options, report)
    head = head[: headers.HEADER_WITHIN]
    candidates = [(_place(sheet, number), headers.names_in(row)) for number, row in head]
    index, miss = headers.find_header(candidates, options)
    if index is not None:
        (number, header), names = head[index], candidates[index][1]
        if index:
            report.note(f"passed over {plural(index, 'row')} of title.")
        body = {n: row for n, row in sheet.rows.items() if n > number and _texts(row) != header}
        sheet = sheet._replace(rows=body)
    elif headers.numbers_columns(options):
        names = [str(at + 1) for at in range(len(next(iter(sheet.rows.values()))))]
    else:
        raise miss or MissingColumnError("the sheet has no header.")
    return Source("Excel", _rows(sheet, names, options, report), is_table=True)


def _read_tokens(sheet: Sheet, options: ReadOptions, report: Report) -> Source:
    """A sheet with a token in each row is a CoNLL file with tabs."""
    rows = (sheet.rows.get(number, []) for number in range(1, max(sheet.rows) + 1))
    lines = ("\t".join(cell.text for cell in row) for row in rows)
    faults = [
        (number, at, _fault(number, at, cell))
        for number, row in sheet.rows.items()
        for at, cell in enumerate(row)
        if cell.fault
    ]
    source = read_conll(lines, options, report, faults)
    if source.layout:
        _note_inexact(sheet, [source.layout.columns.index("tokens")], report)
    return source._replace(container="Excel")


def _rows(sheet: Sheet, names: list[str], options: ReadOptions, report: Report) -> Iterator[Row]:
    header = headers.Header(names, report, may_spill=False)
    needed = headers.needed_columns(names, options)
    named = [at for at, name in enumerate(names) if name]
    worded = {at for at in named if _holds_text([row[at] for row in sheet.rows.values()])}
    _note_inexact(sheet, [at for at in named if at in worded and names[at] in needed], report)
    for number, row in sheet.rows.items():
        # A merged cell or a bare formula is empty, which does no harm where nothing is needed.
        faulty = [at for at in named if row[at].fault and (row[at].text or names[at] in needed)]
        if faulty:
            yield Row(_place(sheet, number), _texts(row), _fault(number, faulty[0], row[faulty[0]]))
        else:
            values = [cell.text if at in worded else cell.value for at, cell in enumerate(row)]
            yield header.row(_place(sheet, number), values, values)


def _holds_text(column: list[Cell]) -> bool:
    """Excel makes a number of whatever looks like one. A column is text all the same if it has
    words, or if its numbers would lose what tells them apart, as 1.1 and 1.10 or 007 would."""
    shown = {(cell.text, cell.value) for cell in column if cell.value is not None}
    return len({value for _, value in shown}) < len(shown) or any(
        isinstance(value, str) or (text.isdecimal() and len(text) > 1 and text[0] == "0")
        for text, value in shown
    )


def _note_inexact(sheet: Sheet, columns: list[int], report: Report) -> None:
    cells = [(n, at) for n, row in sheet.rows.items() for at in columns if not row[at].is_exact]
    if cells:
        listed = ", ".join(f"{address(n, at)} as {sheet.rows[n][at].text}" for n, at in cells[:3])
        report.note(
            f"read {plural(len(cells), 'cell')} with a date or a formatted number in a plain form, "
            f"such as {listed}. To keep what the sheet shows, retype it in a Text cell."
        )


def _texts(row: list[Cell]) -> list[str]:
    texts = [cell.text for cell in row]
    while texts and not texts[-1].strip():
        texts.pop()
    return texts


def _place(sheet: Sheet, number: int) -> str:
    return f"sheet {sheet.name!r}, row {number}"


def _fault(number: int, at: int, cell: Cell) -> str:
    return f"cell {address(number, at)} {cell.fault}"
