"""JSON Lines made a column at a time, so that Arrow's columns never become Python objects.

The bytes are those that `json_text` would write for the same rows.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from augment_core.json_text import LINE_SEPARATORS, escape_line_separators
from augment_core.tasks.spec import Columns

_BYTES = pa.large_binary()
_ESCAPES = [orjson.dumps(chr(byte))[1:-1] for byte in range(128)]


def json_lines(columns: Columns) -> bytes:
    rows = _joined(*_object(columns.items()), b"\n")
    lines = bytes(_laid_out(rows)[1])
    # Arrow's search is twenty times as fast as Python's, and nearly always finds nothing.
    if any(pc.any(pc.match_substring_regex(rows, raw)).as_py() for raw in LINE_SEPARATORS):
        return escape_line_separators(lines)
    return lines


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
    """In one pass: each byte that JSON forbids is cut out as a piece, and replaced."""
    offsets, text = _laid_out(strings)
    data = np.frombuffer(text, np.uint8)
    at = np.flatnonzero((data < 32) | (data == ord('"')) | (data == ord("\\")))
    if not len(at):
        return strings
    escapes = pa.array(_ESCAPES, _BYTES).take(data[at])
    pieces = _cut(text, np.concatenate([[0], np.stack([at, at + 1], axis=1).ravel(), [len(data)]]))
    _, text = _laid_out(pc.replace_with_mask(pieces, np.arange(len(pieces)) % 2 == 1, escapes))
    growth = _laid_out(escapes)[0] - np.arange(len(at) + 1)
    return _cut(text, offsets + growth[np.searchsorted(at, offsets)])


def _joined(*parts: Any) -> pa.Array:
    typed = [pa.scalar(part, _BYTES) if isinstance(part, bytes) else part for part in (*parts, b"")]
    return pc.binary_join_element_wise(*typed)


def _laid_out(strings: pa.Array) -> tuple[NDArray[np.int64], memoryview]:
    """Where each string starts, and all of them end to end."""
    _, offsets, data = strings.buffers()
    starts = np.frombuffer(offsets, np.int64)[strings.offset : strings.offset + len(strings) + 1]
    return starts - starts[0], memoryview(data or b"")[starts[0] : starts[-1]]


def _cut(text: memoryview, offsets: NDArray[np.int64]) -> pa.Array:
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(text)]
    return pa.Array.from_buffers(_BYTES, len(offsets) - 1, buffers)
