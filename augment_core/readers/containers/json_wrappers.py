"""Finding the rows in a JSON document.

An object may be one row, a table with a list for each column, or a wrapper that has its rows under
a key, as in {"version": 1, "data": [...]} or {"train": [...], "test": [...]}.
"""

from typing import Any

from augment_core.base.errors import DataError, Option
from augment_core.readers.columns import MissingColumnError, names_a_role, resolve
from augment_core.readers.model import Report
from augment_core.readers.options import ReadOptions
from augment_core.readers.splits import split_in, take_split

_DEEPEST_WRAPPER = 3
_ITEMS_LOOKED_AT = 20


def rows_within(document: Any, options: ReadOptions, report: Report) -> list[Any] | None:
    """The rows of a whole document, or None if it is one row."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else None
    if (table := _listed_columns(document, options)) is not None:
        return table
    if _is_row(document, options):
        return None
    if (table := _pandas_table(document)) is not None:
        return table
    if not (keys := _keys_with_rows(document, options)):
        return rows_under_data(document, options)
    inner = document[_choose_key(keys, options, report)]
    rows = rows_within(inner, options, report)
    return [inner] if rows is None else rows


def rows_under_data(value: Any, options: ReadOptions) -> list[Any] | None:
    """The list under `data`, unless that is just a column of a row."""
    if not isinstance(value, dict) or not isinstance(items := value.get("data"), list):
        return None
    if not items:
        return items if value.keys() <= {"data", "version"} else None
    return None if _is_row(value, options) else items


def is_whole_document(value: dict[str, Any], options: ReadOptions) -> bool:
    """Whether it cannot be a line of JSON Lines, which is a row or has rows under `data`."""
    is_line = _is_row(value, options) or rows_under_data(value, options) is not None
    return not is_line and _holds_examples(value, options)


def _keys_with_rows(wrapper: dict[str, Any], options: ReadOptions) -> list[str]:
    if keys := [key for key, value in wrapper.items() if _holds_examples(value, options)]:
        return keys
    # No rows are understood. Take what looks like rows, so that the error is about their columns.
    keys = [key for key, value in wrapper.items() if _is_list_of_rows(value)]
    is_row_itself = any(names_a_role(options.schema, key) for key in wrapper if key != "data")
    return [key for key in keys if key == "data" or not is_row_itself]


def _choose_key(keys: list[str], options: ReadOptions, report: Report) -> str:
    has_splits = any(map(split_in, keys)) or options.split in keys
    if len(keys) == 1 and not has_splits:
        return keys[0]
    if "data" in keys and not has_splits and not options.split:
        report.note(
            "read the rows under 'data'; ", Option(options.split_flag), " picks another key."
        )
        return "data"
    return take_split(keys, options, report)


def _holds_examples(value: Any, options: ReadOptions, depth: int = _DEEPEST_WRAPPER) -> bool:
    """Whether it is a list of the task's rows or of [text, label] pairs, or wraps such a list."""
    if isinstance(value, dict) and depth:
        return any(_holds_examples(inner, options, depth - 1) for inner in value.values())
    items = value[:_ITEMS_LOOKED_AT] if isinstance(value, list) else []
    return any(_is_pair(item) or _is_row(item, options) for item in items)


def _is_list_of_rows(value: Any) -> bool:
    items = value[:_ITEMS_LOOKED_AT] if isinstance(value, list) else []
    return any(isinstance(item, dict | list) and item for item in items)


def _is_pair(item: Any) -> bool:
    return isinstance(item, list) and len(item) == 2 and isinstance(item[0], str)


def _is_row(value: Any, options: ReadOptions) -> bool:
    if not isinstance(value, dict):
        return False
    if "qas" in value or options.schema.nests_examples(value, options.schema):
        return True
    if isinstance(value.get("data"), dict) and value.keys() & {"annotations", "completions"}:
        return True  # a task of Label Studio
    try:
        columns = resolve(options, value)
    except MissingColumnError:
        return False
    except DataError:  # it has the columns, and more
        return True
    # A wrapper's keys may have such names too, so the text must be a text.
    text = next(value[columns[first]] for first, *_ in options.schema.required if first in columns)
    if isinstance(text, list) and "tokens" not in columns:
        return bool(text) and isinstance(text[0], str)
    return not isinstance(text, dict)


def _listed_columns(document: dict[str, Any], options: ReadOptions) -> list[dict[str, Any]] | None:
    """What `Dataset.to_dict` gives: a list for each column."""
    columns = list(document.values())
    if len(columns) < 2 or not all(isinstance(column, list) for column in columns):
        return None
    if not columns[0] or len(set(map(len, columns))) > 1:
        return None
    first = {name: column[0] for name, column in document.items()}
    # Lists of one length may also be one row: its sentences, or its tokens and their tags.
    if options.schema.has_listed_texts or not _is_row(first, options):
        return None
    if options.schema.has_tokens and sum(isinstance(cell, list) for cell in first.values()) < 2:
        return None
    return [dict(zip(document, cells, strict=True)) for cells in zip(*columns, strict=True)]


def _pandas_table(document: dict[str, Any]) -> list[dict[str, Any]] | None:
    """What `DataFrame.to_json` writes by default, and with orient="split"."""
    names, rows = document.get("columns"), document.get("data")
    if isinstance(names, list) and isinstance(rows, list):
        if all(isinstance(row, list) and len(row) == len(names) for row in rows):
            return [dict(zip(map(str, names), row, strict=True)) for row in rows]
        return None
    columns = list(document.values())
    if len(columns) < 2 or not all(isinstance(column, dict) for column in columns):
        return None
    index = columns[0].keys()
    if not all(map(str.isdecimal, index)) or any(column.keys() != index for column in columns):
        return None
    return [{name: column[key] for name, column in document.items()} for key in index]
