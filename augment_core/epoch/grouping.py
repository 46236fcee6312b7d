"""Who is joined with whom.

The epoch's shuffled order is cut into fixed blocks. Within a block, each example takes the
next ones that harm no label and fit the budget. A group left short invites guests from the
whole corpus, who give text but get no row.
"""

from array import array
from collections.abc import Callable
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from augment_core.draws import Draws, permutation
from augment_core.epoch.stage import Key, Stage
from augment_core.example import Example
from augment_core.job import Job
from augment_core.methods.mosaic import smallest_crop
from augment_core.partners import SAME_TEXT, Profile
from augment_core.ragged import Indices
from augment_core.recipe import Step

_GROUPS_PER_BLOCK = 64
_LOOKAHEAD = 32


class Seat(NamedTuple):
    """What the partner rules and the budget need to know about a slot."""

    profile: Profile
    need: int = 0  # the least that its text takes of the budget
    overhead: int = 0


class Guest(NamedTuple):
    slot: int
    harm: int


class Groups:
    def __init__(self, before: Stage, step: Step, job: Job, key: Key) -> None:
        self._owners, self._job = before.owners, job
        self._tiles: int = step.options["tiles"]
        self._careful = step.options["partners"] == "careful"
        self._index = job.answers if before.is_source else None
        self.block = _GROUPS_PER_BLOCK * self._tiles

        recent = lru_cache(maxsize=2 * self.block)
        self.example: Callable[[int], Example] = recent(before.row)
        # A cached method would be a cycle, and keep a finished epoch's arrays alive.
        self._seat = recent(partial(_seat, self.example, job, "words" in step.method.needs))
        self.order = permutation(len(before.owners), *key, "order")
        self._rank = np.empty_like(self.order)
        self._rank[self.order] = np.arange(len(self.order))
        self._next = array("i", [-1]) * len(self.order)  # each group is a ring of slots

    def group_of(self, slot: int) -> list[int]:
        """The slot's group, from its lowest slot on."""
        following = self._next
        if following[slot] < 0:
            self._group_block(int(self._rank[slot]) // self.block)
        group, member = [slot], following[slot]
        while member != slot:
            group.append(member)
            member = following[member]
        first = group.index(min(group))
        return group[first:] + group[:first] if first else group

    def groups_of(self, slots: Indices) -> Indices:
        """`group_of` for many slots: a row for each, padded with -1."""
        following = np.asarray(self._next)
        for block in set((self._rank[slots[following[slots] < 0]] // self.block).tolist()):
            self._group_block(block)
        lowest = member = slots
        for _ in range(self._tiles - 1):
            lowest = np.minimum(lowest, member := following[member])
        seats = np.full((len(slots), self._tiles), -1)
        seats[:, 0] = member = lowest
        for seat in range(1, self._tiles):
            member = following[member]
            seats[:, seat] = np.where((member == lowest) | (seats[:, seat - 1] < 0), -1, member)
        return seats

    def guests(self, group: list[int], draws: Draws) -> list[Guest]:
        """The least harmful partners to be found for a group that is short of them."""
        slots = list(group)
        guests: list[Guest] = []
        while len(slots) < self._tiles:
            present = {self._owners[slot] for slot in slots}
            best: Guest | None = None
            for position in self._job.kit.partners.candidates(draws):
                if position in present:
                    continue
                present.add(position)
                slot = int(np.searchsorted(self._owners, position))
                if self._has_room([*slots, slot]):
                    harm = self._guest_harm(slots, len(group), slot) if self._careful else 0
                    if best is None or harm < best.harm:
                        best = Guest(slot, harm)
                    if not harm:
                        break
            if best is None:
                break
            slots.append(best.slot)
            guests.append(best)
        return guests

    def _group_block(self, block: int) -> None:
        slots = self.order[block * self.block : (block + 1) * self.block]
        surely_apart = self._index.quick_test(slots) if self._index else lambda *pair: False
        waiting = slots.tolist()
        while waiting:
            group, index = [waiting.pop(0)], 0
            while len(group) < self._tiles and index < _LOOKAHEAD and index < len(waiting):
                if self._suits(group, waiting[index], surely_apart):
                    group.append(waiting.pop(index))
                else:
                    index += 1
            last = group[-1]
            for slot in group:
                self._next[last], last = slot, slot

    def _suits(self, group: list[int], slot: int, surely_apart: Callable[[int, int], bool]) -> bool:
        for member in group if self._careful else ():
            if surely_apart(member, slot):
                continue
            if self._harm(member, slot) or self._harm(slot, member):
                return False
        return not self._job.budget or self._has_room([*group, slot])

    def _harm(self, slot: int, other: int) -> int:
        return self._job.kit.partners.harm(self._seat(slot).profile, self._seat(other).profile)

    def _guest_harm(self, slots: list[int], members: int, guest: int) -> int:
        harms = [self._harm(slot, guest) for slot in slots]
        # Other guests have no label here to harm, but their text should not come twice.
        return max(harms[:members]) if SAME_TEXT not in harms else SAME_TEXT

    def _has_room(self, slots: list[int]) -> bool:
        if not (budget := self._job.budget):
            return True
        seats = list(map(self._seat, slots))
        need: int = sum(seat.need for seat in seats) + max(seat.overhead for seat in seats)
        return need <= budget.limit


def _seat(example_at: Callable[[int], Example], job: Job, crops: bool, slot: int) -> Seat:
    example, budget = example_at(slot), job.budget
    profile = job.kit.partners.profile(example)
    if not budget:
        return Seat(profile)
    text = example.text
    if crops:
        _, start, end = smallest_crop(example, job.task)
        text = text[start:end]
    return Seat(profile, budget.size(text), budget.overhead(example))
