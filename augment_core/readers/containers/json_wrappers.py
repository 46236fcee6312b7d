"""Telling a JSON object that only wraps rows from one that is a row itself."""

from typing import Any

from augment_core.base.errors import DataError
from augment_core.readers.columns import MissingColumnError, names_a_role, resolve
from augment_core.readers.model import Report
from augment_core.readers.options import ReadOptions
from augment_core.readers.splits import split_in, take_split

_TEXT_ROLES = ("question", "tokens", "text", "document")
_DEEPEST_WRAPPER = 3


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
    keys = _keys_with_rows(document, options)
    if not keys:
        return rows_under_data(document, options)
    if len(keys) == 1 and not split_in(keys[0]) and options.split != keys[0]:
        key = keys[0]
    elif "data" in keys and not options.split and not any(map(split_in, keys)):
        key = "data"
        report.note(f"read the rows under 'data'; {options.split_flag} picks another key.")
    else:
        key = take_split(keys, options, report)
    rows = rows_within(document[key], options, report)
    return [document[key]] if rows is None else rows


def rows_under_data(value: Any, options: ReadOptions) -> list[Any] | None:
    """The list under `data`, unless that is just a column of a row."""
    if not isinstance(value, dict) or not isinstance(items := value.get("data"), list):
        return None
    if not items:
        return items if value.keys() <= {"data", "version"} else None
    return None if _is_row(value, options) else items


def wraps_rows(value: dict[str, Any], options: ReadOptions) -> bool:
    """Whether it surely holds rows under a key that a line of JSON Lines could not have them in."""
    if _is_row(value, options) or rows_under_data(value, options) is not None:
        return False
    return _is_example(_first_item(value, options, _DEEPEST_WRAPPER), options)


def _keys_with_rows(wrapper: dict[str, Any], options: ReadOptions) -> list[str]:
    firsts = {key: _first_item(value, options, _DEEPEST_WRAPPER) for key, value in wrapper.items()}
    sure = [key for key, first in firsts.items() if _is_example(first, options)]
    # Rows whose columns are not understood get a better message than their wrapper would.
    likely = [key for key, first in firsts.items() if isinstance(first, dict | list)]
    if not sure and any(names_a_role(options.schema, key) for key in wrapper if key != "data"):
        return [key for key in likely if key == "data"]
    return sure or likely


def _first_item(value: Any, options: ReadOptions, depth: int) -> Any:
    """What would be the first row, if this value held the rows."""
    if isinstance(value, list):
        head = [item for item in value[:20] if item is not None]
        return next(
            (item for item in head if _is_example(item, options)), (head and head[0]) or None
        )
    if not isinstance(value, dict) or not depth:
        return None
    firsts = (_first_item(inner, options, depth - 1) for inner in value.values())
    return next((first for first in firsts if _is_example(first, options)), None)


def _is_example(item: Any, options: ReadOptions) -> bool:
    if isinstance(item, list):
        return len(item) == 2 and isinstance(item[0], str)
    return isinstance(item, dict) and _is_row(item, options)


def _is_row(value: dict[str, Any], options: ReadOptions) -> bool:
    if "qas" in value or options.schema.nests_examples(value, options.schema):
        return True
    if isinstance(value.get("data"), dict) and value.keys() & {"annotations", "completions"}:
        return True
    try:
        columns = resolve(options, value)
    except MissingColumnError:
        return False
    except DataError:  # it has the columns, and more
        return True
    text = next(value[columns[role]] for role in _TEXT_ROLES if role in columns)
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
    if options.task == "summarization" or not _is_row(first, options):
        return None
    if options.task == "ner" and sum(isinstance(cell, list) for cell in first.values()) < 2:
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
