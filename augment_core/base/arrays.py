"""Arrow arrays made from buffers, since a process's first `pa.array` imports pandas, slowly."""

from contextlib import suppress
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from augment_core.base.ragged import Indices, bounds_of

_MOST_BYTES = 2**31 - 1  # that the offsets of one array of strings can count


def of_numbers(values: NDArray[Any]) -> pa.Array:
    buffers = [None, pa.py_buffer(np.ascontiguousarray(values))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


def of_strings(strings: list[str]) -> pa.Array:
    blobs, last, blob = [], "", b""
    for string in strings:
        if string is not last:  # the rows of a QA group stand together, and share their text
            last, blob = string, str.encode(string)
        blobs.append(blob)
    bounds = bounds_of(_sizes(blobs))
    if bounds[-1] > _MOST_BYTES:
        return pa.array(strings, pa.string())
    buffers = [None, pa.py_buffer(bounds.astype(np.int32)), pa.py_buffer(b"".join(blobs))]
    return pa.Array.from_buffers(pa.string(), len(blobs), buffers)


def of_lists(sizes: Indices, items: pa.Array) -> pa.Array:
    """The items, cut into lists of these sizes."""
    return pa.ListArray.from_arrays(of_numbers(bounds_of(sizes).astype(np.int32)), items)


def of_values(values: list[Any], kind: pa.DataType) -> pa.Array:
    """As `pa.array`, which is left to do all but strings and lists of them."""
    with suppress(TypeError):  # a value is missing
        if kind == pa.string():
            return of_strings(values)
        if kind == pa.list_(pa.string()):
            return of_lists(_sizes(values), of_strings(list(chain.from_iterable(values))))
    return pa.array(values, kind)


def _sizes(values: list[Any]) -> Indices:
    return np.fromiter(map(len, values), np.intp, len(values))
