"""Randomness as a function of a key, such as (seed, epoch, step), and a row's number.

Nothing here uses a library's generator, so no upgrade can change the rows.
"""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import compress, pairwise
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from augment_core.base.ragged import Indices, Mask, bounds_of

T = TypeVar("T")

_MULTIPLIER, _INCREMENT = 6364136223846793005, 1442695040888963407
_CHANCE_STEPS = 1 << 30


def row_seeds(count: int, *key: object) -> NDArray[np.uint64]:
    """One distinct seed per row: SplitMix64, started from a hash of the key."""
    digest = hashlib.blake2b(repr(key).encode(), digest_size=8).digest()
    state: NDArray[np.uint64] = np.arange(1, count + 1, dtype=np.uint64) * np.uint64(
        0x9E3779B97F4A7C15
    )
    state += np.uint64(int.from_bytes(digest, "little"))
    state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    state ^= state >> np.uint64(31)
    return state


def permutation(count: int, *key: object) -> Indices:
    return np.argsort(row_seeds(count, *key))


@cache
def _jumps(bits: int) -> tuple[NDArray[np.uint64], NDArray[np.uint64]]:
    """For each k up to 2**bits, the multiplier and the increment that make k draws at once."""
    powers = np.full(2**bits, _MULTIPLIER, np.uint64).cumprod()
    sums_of_lower_powers = powers.cumsum() - powers + np.uint64(1)
    return powers, sums_of_lower_powers * np.uint64(_INCREMENT)


class Draws:
    """One row's random choices: the high bits of a 64-bit linear congruential generator."""

    __slots__ = ("state",)

    def __init__(self, seed: int) -> None:
        self.state = seed

    def below(self, count: int) -> int:
        state = (self.state * _MULTIPLIER + _INCREMENT) & 0xFFFFFFFFFFFFFFFF
        self.state = state
        return state * count >> 64

    def chance(self, rate: float) -> bool:
        return self.below(_CHANCE_STEPS) < rate * _CHANCE_STEPS

    def choose_each(self, items: Sequence[T], rate: float) -> list[T]:
        """The items for which `chance(rate)`, drawn once for each in turn, is true."""
        if not items:
            return []
        multipliers, increments = _jumps(len(items).bit_length())
        states = multipliers[: len(items)] * np.uint64(self.state) + increments[: len(items)]
        self.state = int(states[-1])
        chosen = states // np.uint64(2**64 // _CHANCE_STEPS) < rate * _CHANCE_STEPS
        return list(compress(items, chosen.tolist()))

    def pick(self, items: Sequence[T]) -> T:
        return items[self.below(len(items))]

    def sample(self, items: Sequence[T], count: int) -> list[T]:
        """Up to `count` of the items, in random order."""
        pool = list(items)
        for index in range(min(count, len(pool) - 1)):
            other = index + self.below(len(pool) - index)
            pool[index], pool[other] = pool[other], pool[index]
        return pool[:count]


class BatchDraws:
    """The numbers that `Draws` would give each row of a batch.

    `draws[chosen]` draws for some of the rows only, and the others keep their next numbers.
    """

    def __init__(self, states: NDArray[np.uint64], rows: Indices | None = None) -> None:
        self.states = states
        self._rows = np.arange(len(states)) if rows is None else rows

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, chosen: Indices | Mask) -> "BatchDraws":
        return BatchDraws(self.states, self._rows[chosen])

    def below(self, counts: Indices | int) -> Indices:
        """Counts must be below 2**32."""
        states = self.states[self._rows] * np.uint64(_MULTIPLIER) + np.uint64(_INCREMENT)
        self.states[self._rows] = states
        # The top of a 96-bit product, from its two halves.
        half, limits = np.uint64(32), np.asarray(counts, np.uint64)
        high, low = (states >> half) * limits, states.astype(np.uint32) * limits
        return np.asarray((high + (low >> half)) >> half, np.intp)

    def chance(self, rate: float) -> Mask:
        return self.below(_CHANCE_STEPS) < rate * _CHANCE_STEPS

    def applies(self, p: float) -> Mask:
        """Where a step with this `p` applies. A certain step uses up no draw."""
        return self.chance(p) if p < 1 else np.ones(len(self), bool)

    def in_turns(self, rows: Indices) -> Iterator[tuple[Indices, "BatchDraws"]]:
        """Draws for items, given in order with the row of each. A row draws for its items in turn.

        Round k yields the indices of the items that are the k-th of their rows, and their draws.
        """
        turns = np.arange(len(rows)) - np.searchsorted(rows, rows)
        by_turn = np.argsort(turns, kind="stable")
        for start, end in pairwise(bounds_of(np.bincount(turns)).tolist()):
            yield by_turn[start:end], self[rows[by_turn[start:end]]]

    @contextmanager
    def by_row(self) -> Iterator[list[Draws]]:
        """Each row's own `Draws`. The batch goes on from where they stop."""
        each = list(map(Draws, self.states[self._rows].tolist()))
        yield each
        self.states[self._rows] = np.array([draws.state for draws in each], np.uint64)
