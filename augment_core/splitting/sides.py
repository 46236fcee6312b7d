"""Giving each group a side, so that sizes are as asked and each label is spread in proportion.

Groups are placed one by one, rare labels first, as in iterative stratification. Seeded moves and
swaps then mend what that order got wrong.
"""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from augment_core.rows.draws import Draws, permutation, row_seeds
from augment_core.splitting.groups import Group

# What a side's faults cost, from the worst down. A label that is off by one costs about 1.
_EMPTY_SIDE = 1e15
_WRONG_SIZE = 1e7  # for each example
_LABEL_NOT_IN_TRAIN = 100
_LABEL_NOT_HELD_OUT = 2

_TRIES_PER_GROUP = 200
_MOST_TRIES = 30_000
_NOTHING = Group([], Counter())


class _Whole(NamedTuple):
    """What there is to share out."""

    examples: int
    slack: int  # by how much a side may miss its size, to get its labels right: under one group
    totals: Counter[str]
    holders: Counter[str]  # how many groups have each label


class _Side:
    def __init__(self, wanted: int, whole: _Whole, *, is_train: bool) -> None:
        self.groups: list[Group] = []
        self._size, self._wanted, self._whole = 0, wanted, whole
        self._counts: Counter[str] = Counter()
        self._absence = _LABEL_NOT_IN_TRAIN if is_train else _LABEL_NOT_HELD_OUT

    def add(self, group: Group) -> None:
        self.groups.append(group)
        self._size += len(group.positions)
        self._counts.update(group.labels)

    def remove(self, index: int) -> None:
        group = self.groups[index]
        self.groups[index] = self.groups[-1]
        self.groups.pop()
        self._size -= len(group.positions)
        self._counts.subtract(group.labels)

    def as_one_group(self) -> Group:
        return Group(sorted(at for group in self.groups for at in group.positions), +self._counts)

    def fit(self, group: Group) -> tuple[int, float, float]:
        """Lowest for the best side: one with room, that needs the labels, and is least full."""
        size = self._size + len(group.positions)
        overflow = max(0, size - self._wanted - self._whole.slack)
        return overflow, self._label_change(group.labels), size / self._wanted

    def change(self, gained: Group, lost: Group) -> float:
        """How much the side's cost would rise."""
        labels = dict(gained.labels)
        for label, count in lost.labels.items():
            labels[label] = labels.get(label, 0) - count
        size = self._size + len(gained.positions) - len(lost.positions)
        return self._size_cost(size) - self._size_cost(self._size) + self._label_change(labels)

    def _size_cost(self, size: int) -> float:
        if not size:
            return _EMPTY_SIDE
        beyond_slack = max(0, abs(size - self._wanted) - self._whole.slack)
        return _WRONG_SIZE * beyond_slack + _misfit(size, self._wanted)

    def _label_change(self, changes: dict[str, int]) -> float:
        return math.fsum(
            self._label_cost(label, self._counts[label] + change)
            - self._label_cost(label, self._counts[label])
            for label, change in changes.items()
        )

    def _label_cost(self, label: str, count: int) -> float:
        total = self._whole.totals[label]
        misfit = _misfit(count, total * self._wanted / self._whole.examples)
        if count:
            return misfit
        # A label that comes in lumps fits worse wherever it goes, so its absence must weigh more.
        lump = total / self._whole.holders[label]
        return misfit + self._absence * lump * lump


def _misfit(count: int, wanted: float) -> float:
    """One example too many or too few matters less where many are wanted."""
    return (count - wanted) * (count - wanted) / math.sqrt(max(wanted, 1))


def choose_sides(groups: Sequence[Group], sizes: Sequence[int], seed: int) -> list[Group]:
    """Each side as one group, in input order. The first of the `sizes` is the train set's."""
    totals: Counter[str] = Counter()
    for group in groups:
        totals.update(group.labels)
    examples = sum(sizes)
    holders = Counter(label for group in groups for label in group.labels)
    whole = _Whole(examples, examples // len(groups) - 1, totals, holders)
    sides = [_Side(size, whole, is_train=number == 0) for number, size in enumerate(sizes)]

    def hardest_first(group: Group) -> tuple[bool, int]:
        fits_anywhere = len(group.positions) <= max(1, min(sizes) // 4)
        return fits_anywhere, min((holders[label] for label in group.labels), default=examples + 1)

    shuffled = [groups[index] for index in permutation(len(groups), seed, "split")]
    for group in sorted(shuffled, key=hardest_first):
        min(sides, key=lambda side: side.fit(group)).add(group)

    draws = Draws(int(row_seeds(1, seed, "split", "exchanges")[0]))
    for _ in range(min(_TRIES_PER_GROUP * len(groups), _MOST_TRIES)):
        giver, taker = draws.sample(sides, 2)
        _try_exchange(giver, taker, draws)
    return [side.as_one_group() for side in sides]


def _try_exchange(giver: _Side, taker: _Side, draws: Draws) -> None:
    """Move a drawn group, or swap it for one of the taker's, if that lowers the cost."""
    if not giver.groups:
        return
    given_at = draws.below(len(giver.groups))
    returned_at = draws.below(len(taker.groups)) if taker.groups and draws.chance(0.8) else None
    given = giver.groups[given_at]
    returned = _NOTHING if returned_at is None else taker.groups[returned_at]
    if giver.change(returned, given) + taker.change(given, returned) > -1e-6:
        return
    giver.remove(given_at)
    if returned_at is not None:
        taker.remove(returned_at)
        giver.add(returned)
    taker.add(given)
