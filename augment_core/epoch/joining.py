"""The stage behind concat and mosaic: each group's texts, joined into its members' rows."""

import numpy as np

from augment_core.draws import BatchDraws, Draws, row_seeds
from augment_core.epoch.grouping import Groups
from augment_core.epoch.stage import Key, Stage
from augment_core.example import Example
from augment_core.job import Job
from augment_core.methods.mosaic import crop_closer
from augment_core.partners import marked, marks_for
from augment_core.plan import Break, Kept, Piece, render
from augment_core.ragged import Indices
from augment_core.recipe import Step


class Joiner:
    def __init__(self, before: Stage, step: Step, job: Job, key: Key) -> None:
        self.groups = Groups(before, step, job, key)
        self._job, self._tile = job, step.method.plan
        self._tiles, self._rate = step.options["tiles"], step.options["p"]
        self._crops = "words" in step.method.needs
        self._passes_breaks = step.passes_breaks
        self._separator = Break(job.task.separator)
        self._seeds = row_seeds(len(before.owners), *key).data
        self._ready: dict[int, Example] = {}  # rows made along with their partner's

    def row(self, slot: int) -> Example:
        ready = self._ready
        if slot not in ready:
            if len(ready) > self.groups.block:
                ready.clear()
            group = self.groups.group_of(slot)
            ready.update(zip(group, self._rows(group), strict=False))
        return ready.pop(slot)

    def seating(self, slots: Indices) -> tuple[Indices, BatchDraws, list[int]]:
        """For each slot: its group and guests, padded with -1; their draws; and its marks."""
        seats = self.groups.groups_of(slots)
        states, marks = np.asarray(self._seeds)[seats[:, 0]], [0] * len(slots)
        for row in np.flatnonzero(seats[:, -1] < 0).tolist():
            group, draws = self.groups.group_of(int(slots[row])), Draws(int(states[row]))
            for seat, guest in enumerate(self.groups.guests(group, draws), len(group)):
                seats[row, seat] = guest.slot
                marks[row] |= marks_for(guest.harm)
            states[row] = draws.state
        return seats, BatchDraws(states), marks

    def _rows(self, group: list[int]) -> list[Example]:
        job, draws, example_at = self._job, Draws(self._seeds[group[0]]), self.groups.example
        examples = members = list(map(example_at, group))
        if self._rate < 1 and not draws.chance(self._rate):
            return members
        if len(group) < self._tiles:
            guests = self.groups.guests(group, draws)
            examples = members + [marked(example_at(slot), harm) for slot, harm in guests]
        tiles: list[Kept] = [self._tile(example, draws, job.kit) for example in examples]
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
        plan: list[Piece] = [self._separator] * (2 * len(tiles) - 1)
        for index, member in enumerate(members):
            first = index if lead is None else lead
            plan[::2] = ordered = tiles[first:] + tiles[:first]
            row = render(member, plan, task.protect, self._passes_breaks)
            if row.summary:
                row = row._replace(summary=task.separator.join(tile[0].summary for tile in ordered))
            rows.append(row)
        return rows
