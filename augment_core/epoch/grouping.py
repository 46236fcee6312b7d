"""Who is joined with whom.

The epoch's shuffled order is cut into fixed blocks. Within a block, each row takes the next ones
that harm no label and fit the budget. A group left short invites guests from the whole corpus,
who give text but get no row.
"""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from augment_core.base.ragged import Indices
from augment_core.epoch.fitting import smallest_crops
from augment_core.epoch.stage import Key, RecentRows, Stage
from augment_core.job.job import Job, ReadyStep
from augment_core.resources.partners import SAME_TEXT, Partners, Profile
from augment_core.rows.draws import Draws, permutation
from augment_core.rows.plan import keep_ranges
from augment_core.rows.rows import Rows

NOBODY = -1

_GROUPS_PER_BLOCK = 64
_LOOKAHEAD = 32
_CANDIDATES_AHEAD = 2  # for each one that was tried, so that a long search takes few rounds
_ROWS_AT_ONCE = 1536  # so that the blocks of one batch of a shuffled epoch are made together


class Guest(NamedTuple):
    number: int
    harm: int


class _RowFacts:
    """What the partner rules and the budget need to know about some rows, by their numbers."""

    def __init__(self) -> None:
        self.profiles: dict[int, Profile] = {}
        self.least_sizes: dict[int, int] = {}  # the least that a row's text takes of the budget
        self.overheads: dict[int, int] = {}


class Groups:
    def __init__(self, before: Stage, step: ReadyStep, job: Job, key: Key) -> None:
        self.rows = RecentRows(before)
        self._positions, self._step, self._budget = before.positions, step, job.budget
        self._partners = job.context[Partners]
        self._tiles: int = step.options["tiles"]
        self._careful = step.options["partners"] == "careful"
        self._block_size = _GROUPS_PER_BLOCK * self._tiles

        self.order = permutation(len(before.positions), *key, "order")
        self._match_keys = None
        if job.corpus.match_keys is not None:
            self._match_keys = job.corpus.match_keys[before.positions]
            self.order = self.order[np.argsort(self._match_keys[self.order], kind="stable")]
        self._block_of = np.empty_like(self.order)
        self._block_of[self.order] = np.arange(len(self.order)) // self._block_size
        # Each row points at the next of its group, and the last at the first.
        self._next = np.full(len(self.order), NOBODY)

    def members(self, numbers: Indices) -> Indices:
        """For each row, the members of its group from the lowest on, filled up with NOBODY."""
        blocks = np.unique(self._block_of[numbers[self._next[numbers] == NOBODY]]).tolist()
        at_once = max(1, _ROWS_AT_ONCE // self._block_size)
        for start in range(0, len(blocks), at_once):
            self._group_blocks(blocks[start : start + at_once])

        lowest = member = numbers
        for _ in range(self._tiles - 1):
            member = self._next[member]
            lowest = np.minimum(lowest, member)
        member_table = np.full((len(numbers), self._tiles), NOBODY)
        member_table[:, 0] = member = lowest
        for place in range(1, self._tiles):
            member = self._next[member]
            has_ended = (member == lowest) | (member_table[:, place - 1] == NOBODY)
            member_table[:, place] = np.where(has_ended, NOBODY, member)
        return member_table

    def guests(self, groups: list[list[int]], draws: list[Draws]) -> list[list[Guest]]:
        """The least harmful partners to be found for groups that are short of them.

        The searches advance together, so that each round's candidates are made as one batch.
        """
        known, guests = _RowFacts(), [list[Guest]() for _ in groups]
        searches = [self._search(*each, known) for each in zip(groups, guests, draws, strict=True)]
        wanted = {number for group in groups for number in group}
        while wanted:
            numbers = np.array(sorted(wanted))
            self._learn(known, numbers, self.rows(numbers))
            asked = [(search, next(search, [])) for search in searches]
            searches = [search for search, numbers in asked if numbers]
            wanted = {number for _, numbers in asked for number in numbers} - known.profiles.keys()
        return guests

    def _search(
        self, members: list[int], guests: list[Guest], draws: Draws, known: _RowFacts
    ) -> Iterator[list[int]]:
        """Fills `guests`. When it needs rows that are not known yet, it yields their numbers."""
        group = list(members)
        while len(group) < self._tiles:
            seen = set(self._positions[group].tolist())
            best: Guest | None = None
            own = int(self._positions[group[0]])
            # A copy of the draws tells which rows may be tried next, to ask for several at once.
            upcoming = self._partners.candidates(own, Draws(draws.state))
            for position in self._partners.candidates(own, draws):
                if position in seen:
                    continue
                seen.add(position)
                number = int(self._positions.searchsorted(position))
                if number not in known.profiles:
                    next_ones = list(islice(upcoming, _CANDIDATES_AHEAD * len(seen)))
                    yield [number, *self._positions.searchsorted(next_ones).tolist()]
                if self._has_room([*group, number], known):
                    harm = self._guest_harm(group, len(members), number, known)
                    if best is None or harm < best.harm:
                        best = Guest(number, harm)
                    if not harm:
                        break
            if best is None:
                return
            group.append(best.number)
            guests.append(best)

    def _guest_harm(self, group: list[int], member_count: int, guest: int, known: _RowFacts) -> int:
        if not self._careful:
            return 0
        harms = [self._partners.harm(known.profiles[one], known.profiles[guest]) for one in group]
        # Other guests have no label here to harm, but their text should not come twice.
        return SAME_TEXT if SAME_TEXT in harms else max(harms[:member_count])

    def _group_blocks(self, blocks: list[int]) -> None:
        size = self._block_size
        parts = [self.order[block * size : (block + 1) * size] for block in blocks]
        numbers, known = np.concatenate(parts), _RowFacts()
        self._learn(known, numbers, self.rows.remember(numbers))
        members: list[int] = []
        followers: list[int] = []
        for waiting in (part.tolist() for part in parts):
            while waiting:
                group = self._take_group(waiting, known)
                members += group
                followers += group[1:] + group[:1]
        self._next[members] = followers

    def _take_group(self, waiting: list[int], known: _RowFacts) -> list[int]:
        group, index = [waiting.pop(0)], 0
        while len(group) < self._tiles and index < _LOOKAHEAD and index < len(waiting):
            if self._suits(group, waiting[index], known):
                group.append(waiting.pop(index))
            else:
                index += 1
        return group

    def _suits(self, group: list[int], number: int, known: _RowFacts) -> bool:
        if self._match_keys is not None and self._match_keys[number] != self._match_keys[group[0]]:
            return False
        if self._budget and not self._has_room([*group, number], known):
            return False
        if self._careful:
            harm, newcomer = self._partners.harm, known.profiles[number]
            for member in group:
                profile = known.profiles[member]
                if harm(profile, newcomer) or harm(newcomer, profile):
                    return False
        return True

    def _has_room(self, group: list[int], known: _RowFacts) -> bool:
        if not self._budget:
            return True
        texts = sum(map(known.least_sizes.__getitem__, group))
        return texts + max(map(known.overheads.__getitem__, group)) <= self._budget.limit

    def _learn(self, known: _RowFacts, numbers: Indices, rows: Rows) -> None:
        keys = numbers.tolist()
        known.profiles.update(zip(keys, self._partners.profiles(rows), strict=True))
        if not (budget := self._budget):
            return
        if self._step.method.crops:
            plans = keep_ranges(rows, *smallest_crops(rows, self._step.context))
            sizes = budget.measurer(rows)(plans)
        else:
            sizes = budget.of_rows(rows).item(0)
        known.least_sizes.update(zip(keys, sizes.tolist(), strict=True))
        known.overheads.update(zip(keys, budget.overheads(rows).tolist(), strict=True))
