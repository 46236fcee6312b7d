"""Packing the texts, spans and kept values of records into the columns of a corpus."""

import hashlib
from array import array
from collections.abc import Sequence
from typing import Any

import numpy as np
import orjson
import pyarrow as pa

from augment_core.base import arrays
from augment_core.base.errors import DataError
from augment_core.base.ragged import Indices, Ragged
from augment_core.corpus.blobs import Blobs, BlobWriter, write_blobs
from augment_core.rows.rows import LABEL
from augment_core.text.units import Span, Text

_DIGEST_BYTES = 16


class TextWriter:
    """Stores each distinct text once, numbered in the order in which they first come."""

    def __init__(self) -> None:
        self.are_tokens = False
        self._last: Text | None = None
        # Questions about one text mostly come in a row. These have an entry for each such run.
        self._blobs, self._digests = BlobWriter(), bytearray()
        self._lengths, self._run_sizes = array("q"), array("q")

    def add(self, text: Text) -> None:
        if text == self._last:
            self._run_sizes[-1] += 1
            return
        is_tokens = not isinstance(text, str)
        if self._last is not None and is_tokens != self.are_tokens:
            raise DataError("The inputs mix tokens and character spans. Augment each kind apart.")
        self._last, self.are_tokens = text, is_tokens
        blob = text.encode() if isinstance(text, str) else orjson.dumps(text)
        self._blobs.add(blob)
        self._digests += hashlib.sha256(blob).digest()[:_DIGEST_BYTES]
        self._lengths.append(len(text))
        self._run_sizes.append(1)

    def finish(self) -> tuple[Blobs, Indices, Indices]:
        """The distinct texts, their lengths, and the number of each text that was added."""
        digests = np.frombuffer(self._digests, f"V{_DIGEST_BYTES}")
        _, firsts, places = np.unique(digests, return_index=True, return_inverse=True)
        distinct = np.sort(firsts)
        numbers = np.searchsorted(distinct, firsts[places])
        blobs = self._blobs.finish()
        if len(distinct) < len(blobs):
            blobs = write_blobs(map(blobs.__getitem__, distinct.data))
        lengths = np.asarray(self._lengths, np.intp)[distinct]
        return blobs, lengths, np.repeat(numbers, np.asarray(self._run_sizes, np.intp))


class SpanWriter:
    def __init__(self, labels: Sequence[Any]) -> None:
        self._values, self._counts = array("i"), array("q")
        # In the order that labels are met.
        self._numbers = {label: number for number, label in enumerate(labels)}

    def add(self, spans: Sequence[Span]) -> None:
        for start, end, label in spans:
            number = self._numbers.setdefault(label, len(self._numbers))
            self._values.fromlist([start, end, number])  # twice as quick as `extend`
        self._counts.append(len(spans))

    def finish(self) -> tuple[Ragged, list[Any]]:
        """The spans and their labels. Sorted labels make spans sort alike in either form."""
        labels = sorted(self._numbers)
        places = {label: place for place, label in enumerate(labels)}
        values = np.asarray(self._values).reshape(-1, 3)
        values[:, LABEL] = np.array([places[one] for one in self._numbers], int)[values[:, LABEL]]
        return Ragged.from_sizes(values, np.asarray(self._counts, np.intp)), labels


def padded(values: list[Any], count: int) -> list[Any]:
    """A kept column has None for the records that lack it."""
    values += [None] * (count - len(values))
    return values


def kept_column(name: str, values: list[Any]) -> pa.Array:
    try:
        if all(type(value) is str for value in values):
            return arrays.of_strings(values)
        return pa.array(values)
    except (pa.ArrowException, OverflowError, TypeError) as error:
        raise DataError(
            f"The column {name!r} mixes kinds of value that cannot share a column ({error}). "
            "Give every record the same kind."
        ) from error
