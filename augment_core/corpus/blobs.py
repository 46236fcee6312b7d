"""Byte strings in Arrow's layout, memory-mapped so that forked workers share one copy."""

import mmap
from array import array
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from augment_core.base import arrays
from augment_core.base.files import temporary_file
from augment_core.base.ragged import Indices, Ragged

_MOST_KEPT_DECODED = 24_000_000  # bytes
_BYTES_PER_OBJECT = 60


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

    @property
    def is_small(self) -> bool:
        """Whether each worker can afford to keep all the strings decoded."""
        return self.size + _BYTES_PER_OBJECT * len(self) <= _MOST_KEPT_DECODED

    def sizes(self, indices: Indices) -> Indices:
        offsets = np.asarray(self._offsets)
        return np.asarray(offsets[indices + 1] - offsets[indices])

    def as_integers(self) -> Ragged:
        """For blobs of C integers."""
        values = np.frombuffer(self._data, np.intc)
        bounds = np.asarray(self._offsets) // values.itemsize
        return Ragged(values, bounds[:-1], bounds[1:])

    def take(self, indices: Indices) -> pa.Array:
        """Some of the strings as a fresh Arrow array, without passing through Python."""
        buffers = [None, pa.py_buffer(self._offsets), pa.py_buffer(self._data)]
        strings = pa.Array.from_buffers(pa.large_string(), len(self), buffers)
        return strings.take(arrays.of_numbers(indices)).cast(pa.string())

    def strings(self, indices: Indices) -> NDArray[np.object_]:
        """Some of the strings. An index that repeats gives the same object again."""
        if self.is_small:  # every epoch asks for them all again
            return self._all_strings[indices]
        distinct, places = np.unique(indices, return_inverse=True)
        return self._decoded(distinct)[places]

    @cached_property
    def _all_strings(self) -> NDArray[np.object_]:
        return self._decoded(np.arange(len(self)))

    def _decoded(self, indices: Indices) -> NDArray[np.object_]:
        offsets, data = np.asarray(self._offsets), self._data
        ranges = zip(offsets[indices].tolist(), offsets[indices + 1].tolist(), strict=True)
        return np.array([str(data[start:end], "utf-8") for start, end in ranges], object)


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


def write_blobs(blobs: Iterable[bytes | memoryview]) -> Blobs:
    writer = BlobWriter()
    for blob in blobs:
        writer.add(blob)
    return writer.finish()
