"""Randomness as a function of a key, such as (seed, epoch, step), and a row's number.

Nothing here uses a library's generator, so no upgrade can change the rows.
"""

import hashlib
from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from augment_core.ragged import Indices

T = TypeVar("T")

_MULTIPLIER, _INCREMENT = 6364136223846793005, 1442695040888963407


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
        return self.below(1 << 30) < rate * (1 << 30)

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
    """The numbers that `Draws` would give each row of a batch."""

    def __init__(self, states: NDArray[np.uint64]) -> None:
        self._states = states

    def below(self, counts: Indices, where: NDArray[np.bool_] | bool = True) -> Indices:
        """Only the rows marked in `where` use up a draw. Counts must be below 2**32."""
        states = self._states * np.uint64(_MULTIPLIER) + np.uint64(_INCREMENT)
        self._states = np.where(where, states, self._states)
        # The top of a 96-bit product, from its two halves.
        half, limits = np.uint64(32), counts.astype(np.uint64)
        high, low = (states >> half) * limits, states.astype(np.uint32) * limits
        return np.asarray((high + (low >> half)) >> half, np.intp)
