"""Byte strings in Arrow's layout, memory-mapped so that forked workers share one copy."""

import mmap
from array import array
from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from augment_core.files import temporary_file
from augment_core.ragged import Indices


class Blobs:
    def __init__(self, data: Any, offsets: Any) -> None:
        self._data = memoryview(data)
        self._offsets = memoryview(offsets)

    def __reduce__(self) -> tuple[Any, ...]:
        # As NumPy arrays, they reach Ray's workers through shared memory.
        return Blobs, (np.asarray(self._data), np.asarray(self._offsets))

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def __getitem__(self, index: int) -> memoryview:
        return self._data[self._offsets[index] : self._offsets[index + 1]]

    def string(self, index: int) -> str:
        return str(self._data[self._offsets[index] : self._offsets[index + 1]], "utf-8")

    @property
    def size(self) -> int:
        return len(self._data)

    def integers(self, indices: Indices) -> tuple[NDArray[np.intc], Indices, Indices]:
        """For blobs of `array("i")`: all their values, and where some blobs start and end."""
        values, offsets = np.frombuffer(self._data, np.intc), np.asarray(self._offsets)
        return values, offsets[indices] // values.itemsize, offsets[indices + 1] // values.itemsize

    def take(self, indices: Indices) -> pa.Array:
        """Some of the strings as a fresh Arrow array, without passing through Python."""
        return self._as_arrow(pa.large_string()).take(indices).cast(pa.string())

    def copies(self, indices: Indices) -> Iterable[bytes]:
        taken = self._as_arrow(pa.large_binary()).take(indices)
        copies: Iterable[bytes] = taken.to_numpy(zero_copy_only=False)
        return copies

    def _as_arrow(self, kind: pa.DataType) -> pa.Array:
        buffers = [None, pa.py_buffer(self._offsets), pa.py_buffer(self._data)]
        return pa.Array.from_buffers(kind, len(self), buffers)


class BlobWriter:
    def __init__(self) -> None:
        # The file has no name, so nothing is left of it however the process ends.
        self._file = temporary_file()
        self._offsets = array("q", [0])

    def add(self, blob: bytes | memoryview) -> None:
        self._offsets.append(self._offsets[-1] + self._file.write(blob))

    def finish(self) -> Blobs:
        with self._file as file:
            file.flush()
            empty = not self._offsets[-1]
            data = b"" if empty else mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        return Blobs(data, self._offsets)
