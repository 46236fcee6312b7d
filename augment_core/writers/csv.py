"""CSV as RFC 4180 has it. Cells are exact, even where a spreadsheet would run one as a formula."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import IO, Any

from augment_core.base import json_text
from augment_core.base.errors import Message, Option
from augment_core.tasks.spec import Columns
from augment_core.writers.jsonl import refuse_bytes
from augment_core.writers.spec import Format, Pitfall, Target, concatenate

Cell = str | int | float | bool | None

# A sign before a plain number is harmless.
_FORMULA = re.compile(r"[\t\r\n ]*(?:[=@]|[+-](?![0-9]+(?:\.[0-9]+)?\Z))")


def table_rows(columns: Columns) -> list[tuple[Cell, ...]]:
    """Lists and objects become JSON, and times and the like the text that they have in JSON."""
    lists = (cells if isinstance(cells, list) else cells.to_pylist() for cells in columns.values())
    return list(zip(*(map(_cell, cells) for cells in lists), strict=True))


def _cell(value: Any) -> Cell:
    if isinstance(value, str | int):
        return value
    if isinstance(value, list | tuple | dict):
        return json_text.dumps(value).decode()
    cell: Cell = json_text.as_json_value(value)
    return cell


def _lines(rows: Iterable[Sequence[Cell]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode()


def _encode(columns: Columns, target: Target) -> bytes:
    return _lines(table_rows(columns))


def _write(sink: IO[bytes], chunks: Iterable[bytes], target: Target) -> None:
    concatenate(sink, chain([_lines([target.schema.names])], chunks), target)


def _count_formulas(columns: Columns, target: Target) -> Counter[str]:
    found = Counter(name for name in columns if _FORMULA.match(name))
    for name, cells in columns.items():
        if not isinstance(cells, list):
            cells = cells.to_pylist() if str(cells.type).endswith("string") else []
        found.update(name for cell in cells if isinstance(cell, str) and _FORMULA.match(cell))
    return found


def _formula_notices(formulas: Counter[str], rows: int) -> list[str]:
    return [
        Message(
            f"A spreadsheet would take cells of {name!r} for formulas, since they start with "
            "=, +, - or @. The CSV is exact; to open the rows in a spreadsheet, use ",
            Option("--format", "xlsx"),
            ".",
        )
        for name in formulas
    ]


CSV = Format(
    "csv",
    (".csv",),
    _encode,
    _write,
    refuse_bytes,
    pitfall=Pitfall(_count_formulas, _formula_notices),
)
