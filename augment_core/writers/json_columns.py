"""JSON Lines made a column at a time, so that Arrow's columns never become Python objects.

The bytes are those that orjson would write for the same rows.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc

from augment_core.tasks.spec import Columns

_BYTES = pa.large_binary()


def json_lines(columns: Columns) -> bytes:
    lines = _joined(*_object(columns.items()), b"\n")
    return bytes(_data(lines))


def _object(fields: Iterable[tuple[str, Any]]) -> list[Any]:
    parts: list[Any] = []
    for name, values in fields:
        parts += [(b"," if parts else b"{") + orjson.dumps(name) + b":", *_value(values)]
    return [*parts, b"}"]


def _value(values: Any) -> list[Any]:
    """The parts of each cell's JSON: arrays, and bytes that are the same in every row."""
    if isinstance(values, list):
        return [pa.array([orjson.dumps(value, str) for value in values], _BYTES)]
    kind = None if values.null_count or not isinstance(values, pa.Array) else values.type
    if kind == pa.string():
        return [b'"', _escaped(values.cast(_BYTES)), b'"']
    if kind == pa.int32():
        return [values.cast(pa.large_string()).cast(_BYTES)]
    if isinstance(kind, pa.ListType):
        items = pa.ListArray.from_arrays(values.offsets, _joined(*_value(values.values)))
        return [b"[", pc.binary_join(items, pa.scalar(b",", _BYTES)), b"]"]
    if isinstance(kind, pa.StructType) and kind.names:
        return _object(zip(kind.names, values.flatten(), strict=True))
    return _value(values.to_pylist())


def _escaped(strings: pa.Array) -> pa.Array:
    data = np.frombuffer(_data(strings), np.uint8)
    present = np.unique(data[(data < 32) | (data == ord('"')) | (data == ord("\\"))])
    for byte in present[::-1].tolist():  # the backslash first, since each escape adds one
        strings = pc.replace_substring(strings, chr(byte), orjson.dumps(chr(byte))[1:-1])
    return strings


def _joined(*parts: Any) -> pa.Array:
    typed = [pa.scalar(part, _BYTES) if isinstance(part, bytes) else part for part in (*parts, b"")]
    return pc.binary_join_element_wise(*typed)


def _data(strings: pa.Array) -> memoryview:
    """All the strings of an array, end to end."""
    _, offsets, data = strings.buffers()
    first, last = np.frombuffer(offsets, np.int64)[[strings.offset, strings.offset + len(strings)]]
    return memoryview(data or b"")[first:last]
