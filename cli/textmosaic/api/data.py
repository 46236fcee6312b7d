"""Data as a notebook holds it, in the plain values that the readers take."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from typing import Any

import numpy as np
import pyarrow as pa

from augment_core.base.errors import DataError, UsageError
from augment_core.readers.model import DEEPEST_KEPT_VALUE

PathLike = str | os.PathLike[str]
# A path, a list of paths, dicts in any layout that a JSONL file may have, a dict of columns, a
# pandas DataFrame, or a data set from `datasets`.
Data = PathLike | Sequence[PathLike] | Iterable[Any]

_PLAIN = (str, int, float, bool, type(None))


def as_inputs(data: Any) -> list[Any]:
    if isinstance(data, str | os.PathLike) or is_from_datasets(data):
        return [data]
    if (
        isinstance(data, list | tuple)
        and data
        and all(isinstance(p, str | os.PathLike) for p in data)
    ):
        return list(data)
    if isinstance(data, pa.Table):
        data = data.to_pylist()
    # Whoever holds a DataFrame has imported pandas, and nobody else should wait for it.
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(data, pandas.DataFrame):
        data = _rows_of(data)
    elif isinstance(data, Mapping):
        data = _rows_of_columns(data)
    if not (hasattr(data, "__iter__") or hasattr(data, "__getitem__")):
        raise UsageError(
            "The data must be a path, a list of dicts, a dict of columns, a DataFrame or a "
            f"Dataset, not {type(data).__name__}."
        )
    return [map(as_plain, data)]


def is_from_datasets(data: object) -> bool:
    """A data set, or a dict of them. The batch that `map` hands a function is only columns."""
    module = type(data).__module__
    return module.startswith("datasets.") and not module.startswith("datasets.formatting")


def _rows_of_columns(columns: Mapping[Any, Any]) -> Iterator[dict[str, Any]]:
    lists = {str(name): _values_of(name, column) for name, column in columns.items()}
    if len({len(values) for values in lists.values()}) > 1:
        lengths = ", ".join(f"{name!r} has {len(values):,}" for name, values in lists.items())
        raise DataError(f"The columns differ in length: {lengths}.")
    return (dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True))


def _values_of(name: object, column: Any) -> list[Any]:
    if isinstance(column, str | bytes | Mapping | Set) or not isinstance(column, Iterable):
        raise UsageError(
            f"A dict holds a list for each column, but {name!r} is {type(column).__name__}. "
            "If the dict is one row, put it in a list."
        )
    if isinstance(column, pa.Array | pa.ChunkedArray):
        return list(column.to_pylist())
    if (pandas := sys.modules.get("pandas")) and isinstance(column, pandas.Series):
        return list(column.astype(object).where(column.notna(), None))
    return list(column)


def _rows_of(frame: Any) -> list[dict[str, Any]]:
    """A named index counts as a column, and NaN, NaT and NA all become None."""
    if named := [name for name in frame.index.names if name and name not in frame.columns]:
        frame = frame.reset_index(named)
    frame = frame.rename(columns=str)
    if frame.columns.has_duplicates:
        name = frame.columns[frame.columns.duplicated()][0]
        raise DataError(f"The DataFrame has two columns named {name!r}. Rename or drop one.")
    rows: list[dict[str, Any]] = frame.astype(object).where(frame.notna(), None).to_dict("records")
    return rows


def as_plain(value: Any, depth: int = 0) -> Any:
    """Lists for arrays, and Python's own numbers and strings for NumPy's."""
    if type(value) in _PLAIN or depth > 2 * DEEPEST_KEPT_VALUE:  # the readers refuse such depth
        return value
    if isinstance(value, np.datetime64 | np.timedelta64) and "ns" in value.dtype.name:
        value = value.astype(value.dtype.name.replace("ns", "us"))  # or it would become a number
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {as_plain(key): as_plain(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_plain(item, depth + 1) for item in value]
    return value
