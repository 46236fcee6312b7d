"""The stage behind concat and mosaic: each group's texts, joined into its members' rows."""

from dataclasses import replace

import numpy as np

from augment_core.base.ragged import Indices, Mask, Ragged, bounds_of, expand_ranges
from augment_core.epoch.fitting import Ranges, crop_closer
from augment_core.epoch.grouping import NOBODY, Groups
from augment_core.epoch.stage import Key, Stage
from augment_core.job.job import Job, ReadyStep
from augment_core.resources.partners import marks_for
from augment_core.rows.draws import BatchDraws, row_seeds
from augment_core.rows.plan import ENDS_SENTENCE, PLAIN, Pieces, Plans, new_text
from augment_core.rows.render import render
from augment_core.rows.rows import Rows, objects


def join_stage(before: Stage, step: ReadyStep, job: Job, key: Key) -> Stage:
    groups = Groups(before, step, job, key)
    seeds = row_seeds(len(before.positions), *key)

    def rows(numbers: Indices) -> Rows:
        member_table = groups.members(numbers)
        place = np.argmax(member_table == numbers[:, None], axis=1)
        leaders, firsts, group = np.unique(
            member_table[:, 0], return_index=True, return_inverse=True
        )
        draws = BatchDraws(seeds[leaders])  # a group draws as its lowest member
        joins = draws.applies(step.options["p"])
        collage = _Collage(groups, member_table[firsts], joins, draws, step, job)
        if job.budget:
            joins = collage.fit_budget(joins)
        return collage.rows(collage.first_tiles[group] + place, joins[group])

    # Under --match, the groups' order is sorted by that column, and so is no shuffle.
    return Stage(rows, before.positions, None if job.settings.match else groups.order)


class _Collage:
    """Some groups, each with its tiles: the ranges of text that its members and guests give."""

    def __init__(
        self,
        groups: Groups,
        member_table: Indices,
        joins: Mask,
        draws: BatchDraws,
        step: ReadyStep,
        job: Job,
    ) -> None:
        self._step, self._job, self._draws = step, job, draws
        self._member_counts = np.count_nonzero(member_table != NOBODY, axis=1)
        marks = _invite_guests(groups, member_table, joins, draws)
        present = member_table != NOBODY
        self._tile_counts = np.count_nonzero(present, axis=1)
        self.first_tiles = bounds_of(self._tile_counts)[:-1]
        self._group_of = np.nonzero(present)[0]
        self._tiles = tiles = groups.rows(member_table[present]).marked(marks[present])
        self._separator = new_text(tiles, job.task.separator)
        self._sources = tiles.with_examples([self._separator])

        starts, ends = np.zeros(len(tiles), np.intp), np.zeros(len(tiles), np.intp)
        for turn, turn_draws in draws.in_turns(self._group_of):
            starts[turn], ends[turn] = step.method.function(
                tiles[turn], turn_draws, step.context, **step.own_options
            )
        self._ranges = starts, ends
        # The place of the tile that comes first, where a group's rows all share one text.
        self._leads = draws.below(self._tile_counts) if job.task.shares_joined_text else None

    def rows(self, members: Indices, joins: Mask) -> Rows:
        """The rows of these tiles. Those that do not join stay as they came."""
        if not len(joined := np.flatnonzero(joins)):
            return self._tiles[members]
        task, plans = self._job.task, self._plans(members[joined], self._ranges)
        made = render(plans, task.protect, with_breaks=self._step.passes_breaks)
        if task.joins_companions:
            is_tile = plans.pieces.role == PLAIN
            in_order = Ragged.from_flat(
                plans.pieces.plan[is_tile], plans.pieces.source[is_tile], len(made)
            )
            parts = in_order.regrouped(self._tiles.companions[in_order.values].tolist())
            made = replace(made, companions=objects(map(task.separator.join, parts)))
        return made if joins.all() else self._tiles[members].replaced(joined, made)

    def fit_budget(self, joins: Mask) -> Mask:
        """Crop closer the groups that are too long. Returns those that can join after all."""
        budget = self._job.budget
        assert budget
        room = budget.limit - budget.overheads(self._tiles)
        measure = budget.measurer(self._sources)

        def fits(groups: Indices, ranges: Ranges) -> Mask:
            firsts = self.first_tiles[groups]
            index, members = expand_ranges(firsts, firsts + self._member_counts[groups])
            too_long = measure(self._plans(members, ranges)) > room[members]
            return np.asarray(np.bincount(index[too_long], minlength=len(groups)) == 0)

        joins, long = joins.copy(), np.flatnonzero(joins)
        joins[long] = fits(long, self._ranges)
        long = long[~joins[long]]
        if len(long) and self._step.method.crops:
            firsts = self.first_tiles[long]
            group, tiles = expand_ranges(firsts, firsts + self._tile_counts[long])

            def with_closer(closer: Ranges) -> Ranges:
                starts, ends = (edges.copy() for edges in self._ranges)
                starts[tiles], ends[tiles] = closer
                return starts, ends

            joins[long], closest = crop_closer(
                self._tiles[tiles],
                (self._ranges[0][tiles], self._ranges[1][tiles]),
                group,
                self._draws[long],
                self._step.context,
                lambda chosen, closer: fits(long[chosen], with_closer(closer)),
            )
            self._ranges = with_closer(closest)
        return joins

    def _plans(self, members: Indices, ranges: Ranges) -> Plans:
        """The tiles go round from the group's lead, or else from the row's own."""
        group = self._group_of[members]
        firsts, counts = self.first_tiles[group], self._tile_counts[group]
        leads = members - firsts if self._leads is None else self._leads[group]
        plan, index = expand_ranges(np.zeros_like(counts), 2 * counts - 1)
        tile = firsts[plan] + (leads[plan] + index // 2) % counts[plan]
        is_separator = index % 2 == 1
        pieces = Pieces(
            plan,
            np.where(is_separator, len(self._tiles), tile),
            np.where(is_separator, 0, ranges[0][tile]),
            np.where(is_separator, len(self._separator.text), ranges[1][tile]),
            np.where(is_separator, ENDS_SENTENCE, PLAIN),
        )
        shared_texts = None if self._leads is None else group
        return Plans(self._sources, members, pieces, shared_texts=shared_texts)


def _invite_guests(
    groups: Groups, member_table: Indices, joins: Mask, draws: BatchDraws
) -> Indices:
    """Put guests in the table's empty places. Returns the marks that each place passes on."""
    marks = np.zeros_like(member_table)
    short = np.flatnonzero(joins & (member_table[:, -1] == NOBODY))
    members = [
        group_members[group_members != NOBODY].tolist() for group_members in member_table[short]
    ]
    with draws[short].by_row() as each_group:
        invited = groups.guests(members, each_group)
    for group, present, guests in zip(short, members, invited, strict=True):
        for place, guest in enumerate(guests, len(present)):
            member_table[group, place], marks[group, place] = guest.number, marks_for(guest.harm)
    return marks
