"""Who is joined with whom.

The epoch's shuffled order is cut into fixed blocks. Within a block, each row takes the next ones
that harm no label and fit the budget. A group left short invites guests from the whole corpus,
who give text but get no row.
"""

from itertools import islice
from typing import NamedTuple

import numpy as np

from augment_core.base.ragged import Indices
from augment_core.epoch.fitting import smallest_crops
from augment_core.epoch.stage import Key, RecentRows, Stage
from augment_core.job.job import Job, ReadyStep
from augment_core.resources.partners import (
    ANSWER_INSIDE_A_WORD,
    MOST_CANDIDATES,
    SAME_TEXT,
    Partners,
    Profile,
)
from augment_core.rows.draws import Draws, permutation
from augment_core.rows.plan import keep_ranges
from augment_core.rows.rows import Rows

NOBODY = -1

_GROUPS_PER_BLOCK = 64
_LOOKAHEAD = 32
_ROWS_AT_ONCE = 4608  # so that all the blocks that a shuffled epoch asks for are made together
_TRIES = (2, 12, MOST_CANDIDATES)  # most searches for a guest end with the first few candidates


class Guest(NamedTuple):
    number: int
    harm: int


class _Search(NamedTuple):
    """A group that looks for guests."""

    members: list[int]
    guests: list[Guest]
    draws: Draws

    @property
    def group(self) -> list[int]:
        return self.members + [guest.number for guest in self.guests]


class _RowFacts:
    """What the partner rules and the budget need to know about some rows, by their numbers."""

    def __init__(self, step: ReadyStep, job: Job) -> None:
        self._step, self._budget, self._partners = step, job.budget, job.context[Partners]
        self.profiles: dict[int, Profile] = {}
        self._least_sizes: dict[int, int] = {}  # the least that a row's text takes of the budget
        self._overheads: dict[int, int] = {}

    def learn(self, numbers: Indices, rows: Rows) -> None:
        keys = numbers.tolist()
        self.profiles.update(zip(keys, self._partners.profiles(rows), strict=True))
        if not (budget := self._budget):
            return
        if self._step.method.crops:
            plans = keep_ranges(rows, *smallest_crops(rows, self._step.context))
            sizes = budget.measurer(rows)(plans)
        else:
            sizes = budget.of_rows(rows).item(0)
        self._least_sizes.update(zip(keys, sizes.tolist(), strict=True))
        self._overheads.update(zip(keys, budget.overheads(rows).tolist(), strict=True))

    def has_room(self, group: list[int]) -> bool:
        if not self._budget:
            return True
        texts = sum(map(self._least_sizes.__getitem__, group))
        return texts + max(map(self._overheads.__getitem__, group)) <= self._budget.limit


class Groups:
    def __init__(self, before: Stage, step: ReadyStep, job: Job, key: Key) -> None:
        self.rows = RecentRows(before)
        self._positions, self._step, self._job = before.positions, step, job
        self._partners, self._budget = job.context[Partners], job.budget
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

    def _group_blocks(self, blocks: list[int]) -> None:
        size = self._block_size
        parts = [self.order[block * size : (block + 1) * size] for block in blocks]
        numbers, known = np.concatenate(parts), _RowFacts(self._step, self._job)
        known.learn(numbers, self.rows.remember(numbers))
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
        if self._budget and not known.has_room([*group, number]):
            return False
        if self._careful:
            harm, newcomer = self._partners.harm, known.profiles[number]
            for member in group:
                profile = known.profiles[member]
                if harm(profile, newcomer, roughly=True) or harm(newcomer, profile, roughly=True):
                    return False
        return True

    def guests(self, groups: list[list[int]], draws: list[Draws]) -> list[list[Guest]]:
        """The least harmful partners to be found for groups that are short of them.

        All the groups search together, so that their candidates are made as one batch.
        """
        searches = [_Search(members, [], own) for members, own in zip(groups, draws, strict=True)]
        known, short = _RowFacts(self._step, self._job), searches
        self._learn(known, groups)
        while short:
            found_one = self._invite_one_each(short, known)
            short = [search for search in found_one if len(search.group) < self._tiles]
        return [search.guests for search in searches]

    def _invite_one_each(self, searches: list[_Search], known: _RowFacts) -> list[_Search]:
        """Gives each search its first harmless candidate, or else the least harmful of them all.

        Returns the searches that found one.
        """
        found_one = []
        for tries in _TRIES:
            # Copies of the draws, since a search uses up only as many as it turns out to need.
            candidates = [self._candidates(one, Draws(one.draws.state), tries) for one in searches]
            self._learn(known, candidates)
            unsettled = []
            for search, numbers in zip(searches, candidates, strict=True):
                guest, tried = self._least_harmful(search, numbers, known)
                if tries < MOST_CANDIDATES and (guest is None or guest.harm):
                    unsettled.append(search)
                    continue
                self._candidates(search, search.draws, tried)
                if guest:
                    search.guests.append(guest)
                    found_one.append(search)
            searches = unsettled
        return found_one

    def _candidates(self, search: _Search, draws: Draws, count: int) -> list[int]:
        """Draws examples, and gives the number of each one's first row."""
        own = int(self._positions[search.members[0]])
        positions = list(islice(self._partners.candidates(own, draws), count))
        numbers: list[int] = self._positions.searchsorted(positions).tolist()
        return numbers

    def _least_harmful(
        self, search: _Search, candidates: list[int], known: _RowFacts
    ) -> tuple[Guest | None, int]:
        """The best of the candidates, and how many were tried. A harmless one ends the search."""
        best, group = None, search.group
        # A candidate is its example's first row, while a member may be any of its example's.
        present = self._positions.searchsorted(self._positions[group]).tolist()
        for tried, number in enumerate(candidates, 1):
            if number in present or not known.has_room([*group, number]):
                continue
            # Only a harmless one can beat the least of harms.
            roughly = best is not None and best.harm == ANSWER_INSIDE_A_WORD
            harm = self._guest_harm(search, number, known, roughly=roughly)
            if not harm:
                return Guest(number, harm), tried
            if best is None or harm < best.harm:
                best = Guest(number, harm)
        return best, len(candidates)

    def _guest_harm(self, search: _Search, guest: int, known: _RowFacts, *, roughly: bool) -> int:
        if not self._careful:
            return 0
        harm, profiles = self._partners.harm, known.profiles
        harms = [harm(profiles[one], profiles[guest], roughly) for one in search.group]
        # Other guests have no label here to harm, but their text should not come twice.
        return SAME_TEXT if SAME_TEXT in harms else max(harms[: len(search.members)])

    def _learn(self, known: _RowFacts, lists: list[list[int]]) -> None:
        if new := {number for own in lists for number in own if number not in known.profiles}:
            numbers = np.array(sorted(new))
            known.learn(numbers, self.rows(numbers))
