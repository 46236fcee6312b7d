"""Rows for the formats that are a plain table."""

from typing import Any

from augment_core.base import json_text
from augment_core.tasks.spec import Columns

Cell = str | int | float | bool | None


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
