"""The stage behind concat and mosaic: who is joined with whom, and in what order.

The epoch's shuffled order is cut into fixed blocks. Within a block, each example takes the
next ones that harm no label and fit the budget. A group left short invites guests from the
whole corpus, who give text but get no row.
"""

from array import array
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from augment_core.draws import Draws, Indices, permutation, row_seeds
from augment_core.example import Example
from augment_core.methods.mosaic import crop_closer, smallest_crop
from augment_core.partners import SAME_TEXT, Profile, marked
from augment_core.plan import Break, Kept, Piece, render
from augment_core.recipe import Step
from augment_core.run.job import Job

_GROUPS_PER_BLOCK = 64
_LOOKAHEAD = 32


class Seat(NamedTuple):
    """What grouping needs to know about a slot."""

    slot: int
    profile: Profile
    need: int = 0  # the least that its text takes of the budget
    overhead: int = 0


class Joiner:
    def __init__(
        self,
        previous: Callable[[int], Example],
        owners: Indices,
        step: Step,
        job: Job,
        key: tuple[object, ...],
    ) -> None:
        self._owners, self._job, self._tile = owners, job, step.method.plan
        self._tiles, self._rate = step.options["tiles"], step.options["p"]
        self._careful = step.options["partners"] == "careful"
        self._crops = "words" in step.method.needs
        self._separator = Break(job.task.separator)
        self._block = _GROUPS_PER_BLOCK * self._tiles
        self._example = lru_cache(maxsize=2 * self._block)(previous)

        self.order = permutation(len(owners), *key, "order")
        self._rank = np.empty_like(self.order)
        self._rank[self.order] = np.arange(len(owners))
        self._seeds = row_seeds(len(owners), *key).data
        self._next = array("i", [-1]) * len(owners)  # each group is a ring of slots
        self._ready: dict[int, Example] = {}  # rows made along with their partner's

    def row(self, slot: int) -> Example:
        if slot not in self._ready:
            if len(self._ready) > self._block:
                self._ready.clear()
            group = self._group_of(slot)
            self._ready.update(zip(group, self._rows(group), strict=True))
        return self._ready.pop(slot)

    def _group_of(self, slot: int) -> list[int]:
        if self._next[slot] < 0:
            self._group_block(int(self._rank[slot]) // self._block)
        group = [slot]
        while (member := self._next[group[-1]]) != slot:
            group.append(member)
        first = group.index(min(group))
        return group[first:] + group[:first]

    def _group_block(self, block: int) -> None:
        slots = self.order[block * self._block : (block + 1) * self._block].tolist()
        waiting = [self._seat(slot) for slot in slots]
        while waiting:
            group, index = [waiting.pop(0)], 0
            while len(group) < self._tiles and index < min(_LOOKAHEAD, len(waiting)):
                if self._suits(group, waiting[index]):
                    group.append(waiting.pop(index))
                else:
                    index += 1
            for index, seat in enumerate(group):
                self._next[group[index - 1].slot] = seat.slot

    def _seat(self, slot: int) -> Seat:
        example, budget = self._example(slot), self._job.budget
        profile = self._job.kit.partners.profile(example)
        if not budget:
            return Seat(slot, profile)
        text = example.text
        if self._crops:
            _, start, end = smallest_crop(example, self._job.task)
            text = text[start:end]
        return Seat(slot, profile, budget.size(text), budget.overhead(example))

    def _suits(self, group: list[Seat], seat: Seat) -> bool:
        if self._careful:
            harm = self._job.kit.partners.harm
            for member in group:
                if harm(member.profile, seat.profile) or harm(seat.profile, member.profile):
                    return False
        return self._has_room(group, seat)

    def _has_room(self, group: list[Seat], seat: Seat) -> bool:
        if not (budget := self._job.budget):
            return True
        seats = [*group, seat]
        return sum(one.need for one in seats) + max(one.overhead for one in seats) <= budget.limit

    def _guests(self, group: list[int], draws: Draws) -> list[Example]:
        """The least harmful partners to be found for a group that is short of them."""
        partners = self._job.kit.partners
        seats = [self._seat(slot) for slot in group]
        guests: list[Example] = []
        while len(seats) < self._tiles:
            present = {self._owners[seat.slot] for seat in seats}
            best: tuple[int, Seat] | None = None
            for position in partners.candidates(draws):
                if position in present:
                    continue
                present.add(position)
                seat = self._seat(int(np.searchsorted(self._owners, position)))
                if self._has_room(seats, seat):
                    harm = self._guest_harm(seats, len(group), seat) if self._careful else 0
                    if best is None or harm < best[0]:
                        best = harm, seat
                    if not harm:
                        break
            if best is None:
                break
            seats.append(best[1])
            guests.append(marked(self._example(best[1].slot), best[0]))
        return guests

    def _guest_harm(self, seats: list[Seat], members: int, guest: Seat) -> int:
        harms = [self._job.kit.partners.harm(seat.profile, guest.profile) for seat in seats]
        # Other guests have no label here to harm, but their text should not come twice.
        return max(harms[:members]) if SAME_TEXT not in harms else SAME_TEXT

    def _rows(self, group: list[int]) -> list[Example]:
        job, draws = self._job, Draws(self._seeds[group[0]])
        members = [self._example(slot) for slot in group]
        if self._rate < 1 and not draws.chance(self._rate):
            return members
        guests = self._guests(group, draws) if len(group) < self._tiles else []
        tiles: list[Kept] = [self._tile(example, draws, job.kit) for example in members + guests]
        lead = draws.below(len(tiles)) if job.task.shares_joined_text else None
        rows = self._render(members, tiles, lead)
        if not (budget := job.budget) or all(budget.room(row) >= 0 for row in rows):
            return rows

        def fits(closer: list[Kept]) -> bool:
            return all(budget.room(row) >= 0 for row in self._render(members, closer, lead))

        # Lengths add up only roughly in tokens, so a group at the very limit may not fit after all.
        closer = crop_closer(tiles, job.task, draws, fits) if self._crops else None
        return self._render(members, closer, lead) if closer else members

    def _render(self, members: list[Example], tiles: list[Kept], lead: int | None) -> list[Example]:
        """Each member's row. The tiles go round from `lead`, or else from the row's own."""
        task, rows = self._job.task, []
        for index, member in enumerate(members):
            first = index if lead is None else lead
            ordered = tiles[first:] + tiles[:first]
            plan: list[Piece] = [self._separator] * (2 * len(tiles) - 1)
            plan[::2] = ordered
            row = render(member, plan, task.protect)
            if row.summary:
                row = row._replace(summary=task.separator.join(tile[0].summary for tile in ordered))
            rows.append(row)
        return rows
