"""JSON Lines."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import orjson

from augment_core.errors import DataError
from augment_core.tasks.spec import Columns
from augment_core.writers.json_columns import json_lines
from augment_core.writers.spec import Format, Target

# What Arrow's JSON reader, and so `datasets`, takes for a timestamp.
_DATE = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d(:\d\d){0,2}(\.\d+)?(Z|[+-]\d\d(:?\d\d)?)?)?")


def lines(rows: Iterable[Any]) -> bytes:
    return b"".join([orjson.dumps(row, str, orjson.OPT_APPEND_NEWLINE) for row in rows])


def check_json(target: Target) -> None:
    for name, values in target.corpus.kept.items():
        if re.search(r"\bbinary\b", str(values.type)):
            raise DataError(
                f"The column {name!r} holds bytes, which JSON cannot. Try --format arrow."
            )


def date_columns(columns: Columns) -> set[str]:
    """The columns whose every string looks like a date."""
    found = set()
    for name, values in columns.items():
        if not isinstance(values, list) and "string" not in str(values.type):
            continue
        strings = _strings(
            values if isinstance(values, list) else (cell.as_py() for cell in values)
        )
        if _DATE.fullmatch(next(strings, "")) and all(map(_DATE.fullmatch, strings)):
            found.add(name)
    return found


def _strings(cells: Iterable[Any]) -> Iterator[str]:
    for cell in cells:
        if isinstance(cell, str):
            yield cell
        elif isinstance(cell, list | dict):
            yield from _strings(cell.values() if isinstance(cell, dict) else cell)


def _encode(columns: Columns, target: Target) -> bytes:
    return json_lines(columns)


JSONL = Format("jsonl", ".jsonl", _encode, check=check_json, opens_in_datasets=True)
