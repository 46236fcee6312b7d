"""Many lists of integers in one array, so that a whole batch is handled by a few NumPy calls."""

from collections.abc import Sequence
from itertools import chain, pairwise
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]


def bounds_of(sizes: Indices) -> Indices:
    """Where lists of these sizes start when laid end to end, and where the last one ends."""
    bounds = np.zeros(len(sizes) + 1, np.intp)
    np.add.accumulate(sizes, dtype=np.intp, out=bounds[1:])
    return bounds


def expand_ranges(starts: Indices, ends: Indices) -> tuple[Indices, Indices]:
    """Every index in each of the ranges: the number of its range, and the index itself."""
    sizes = ends - starts
    if (sizes == 1).all():  # as with a row's sources, or its answers
        return np.arange(len(sizes)), starts
    numbers = np.repeat(np.arange(len(sizes)), sizes)
    return numbers, np.arange(len(numbers)) + (starts - bounds_of(sizes)[:-1])[numbers]


class Ragged:
    """List `i` is `values[starts[i]:ends[i]]`. An item is an integer, or a row of a few.

    Selecting lists copies no values, so `values` may be a table of the whole corpus.
    """

    __slots__ = ("ends", "starts", "values")

    def __init__(self, values: NDArray[Any], starts: Indices, ends: Indices) -> None:
        self.values, self.starts, self.ends = values, starts, ends

    @classmethod
    def from_sizes(cls, values: NDArray[Any], sizes: Indices) -> "Ragged":
        bounds = bounds_of(sizes)
        return cls(values, bounds[:-1], bounds[1:])

    @classmethod
    def from_flat(cls, numbers: Indices, values: NDArray[Any], count: int) -> "Ragged":
        """The inverse of `flat`, for `count` lists."""
        return cls.from_sizes(values, np.bincount(numbers, minlength=count))

    @classmethod
    def from_lists(cls, lists: Sequence[Sequence[Any]], width: int | None = None) -> "Ragged":
        """`width` is the length of an item, where items are tuples."""
        items = chain.from_iterable(lists)
        values = np.fromiter(chain.from_iterable(items) if width else items, np.intp)
        sizes = np.fromiter(map(len, lists), np.intp, len(lists))
        return cls.from_sizes(values.reshape(-1, width) if width else values, sizes)

    @classmethod
    def joined(cls, parts: Sequence["Ragged"]) -> "Ragged":
        """The lists of all the parts, one part after another."""
        values = np.concatenate([part.flat()[1] for part in parts])
        return cls.from_sizes(values, np.concatenate([part.sizes for part in parts]))

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, chosen: Indices | Mask | slice) -> "Ragged":
        return Ragged(self.values, self.starts[chosen], self.ends[chosen])

    @property
    def sizes(self) -> Indices:
        return self.ends - self.starts

    def one(self, number: int) -> NDArray[Any]:
        return self.values[self.starts[number] : self.ends[number]]

    def item(self, places: Indices | int) -> Indices:
        """One item of each list, given its place in that list."""
        return np.asarray(self.values[self.starts + places], np.intp)

    def flat(self) -> tuple[Indices, Indices]:
        """All items in order: the number of each one's list, and the item."""
        numbers, indices = expand_ranges(self.starts, self.ends)
        # For whole rows, `take` is several times faster than indexing.
        items = self.values.take(indices, axis=0) if self.values.ndim > 1 else self.values[indices]
        return numbers, np.asarray(items, np.intp)

    def lists(self) -> list[list[Any]]:
        return self.regrouped(self.flat()[1].tolist())

    def regrouped(self, items: list[Any]) -> list[list[Any]]:
        """Something made of each item of `flat`, cut into lists like these."""
        bounds = bounds_of(self.sizes).tolist()
        return [items[start:end] for start, end in pairwise(bounds)]

    def in_tuples(self, items: list[Any]) -> list[tuple[Any, ...]]:
        """As `regrouped`. Tuples are smaller, and quicker where each has one item."""
        if (self.sizes == 1).all():
            return list(zip(items))
        return list(map(tuple, self.regrouped(items)))

    def replaced(self, chosen: Mask, new: "Ragged") -> "Ragged":
        """These lists, with the new ones in place of the chosen."""
        if not new.sizes.any():  # such as a separator's words, which need no copy of the rest
            return Ragged(self.values, self.starts, np.where(chosen, self.starts, self.ends))
        places = np.empty(len(self), np.intp)
        places[np.argsort(chosen, kind="stable")] = np.arange(len(self))  # the chosen ones last
        return Ragged.joined([self[~chosen], new])[places]

    def column(self, index: int) -> "Ragged":
        """One integer of each item."""
        return Ragged(self.values[:, index], self.starts, self.ends)

    def between(self, first: Indices, last: Indices) -> "Ragged":
        """Each list's `[first:last]`."""
        return Ragged(self.values, self.starts + first, self.starts + last)

    def bisect(self, wanted: Indices, side: Literal["left", "right"]) -> Indices:
        """As the standard `bisect`, with one value to look for in each of the sorted lists."""
        is_before = np.less if side == "left" else np.less_equal
        # The last item known to lie before the wanted value moves on in ever smaller steps.
        passed, last = self.starts - 1, self.ends - 1
        for power in reversed(range(int(self.sizes.max(initial=0)).bit_length())):
            probe = np.minimum(passed + 2**power, last)
            passed = np.where(is_before(self.values[probe], wanted), probe, passed)
        return passed + 1 - self.starts
