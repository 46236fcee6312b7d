"""Cropping rows just far enough to fit the length budget."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from augment_core.base.ragged import Indices, Mask
from augment_core.epoch.stage import Key, Stage
from augment_core.job.job import Job
from augment_core.methods.cropping import Croppable
from augment_core.methods.spec import Context
from augment_core.rows.draws import BatchDraws, row_seeds
from augment_core.rows.example import TOO_LONG, TRIMMED
from augment_core.rows.plan import keep_ranges
from augment_core.rows.render import render
from augment_core.rows.rows import Rows

Ranges = tuple[Indices, Indices]  # starts and ends
# Whether each of some groups fits the budget, given a range for every tile.
Fits = Callable[[Indices, Ranges], Mask]


def may_crop(job: Job) -> bool:
    return not job.task.keeps_whole_text and not job.recipe.is_baseline


def within_budget(before: Stage, job: Job, key: Key) -> Stage:
    """Crop what is still too long, unless the task or a baseline recipe forbids any change."""
    budget = job.budget
    assert budget
    seeds = row_seeds(len(before.positions), *key)

    def rows(numbers: Indices) -> Rows:
        given = before.rows(numbers)
        too_long = np.flatnonzero(budget.remaining(given) < 0)
        if not len(too_long):
            return given
        long_rows = given[too_long]
        result = originals(job, long_rows.positions)
        if may_crop(job):
            draws = BatchDraws(seeds[numbers[too_long]])
            result = result.replaced(*_cropped_to_fit(long_rows, draws, job))
        return given.replaced(too_long, result)

    return Stage(rows, before.positions, before.order)


def originals(job: Job, positions: Indices) -> Rows:
    """Examples as they stand, marked if they exceed the budget."""
    rows = job.originals.rows(positions)
    if job.budget:
        return replace(rows, marks=np.where(job.budget.remaining(rows) < 0, TOO_LONG, 0))
    return rows


def _cropped_to_fit(rows: Rows, draws: BatchDraws, job: Job) -> tuple[Indices, Rows]:
    """Which of the rows can be made to fit, and what they become."""
    budget = job.budget
    assert budget
    room = budget.limit - budget.overheads(rows)
    measure = budget.measurer(rows)

    def fits(chosen: Indices, ranges: Ranges) -> Mask:
        return measure(keep_ranges(rows, *ranges, chosen)) <= room[chosen]

    alone = np.arange(len(rows))
    possible, ranges = crop_closer(rows, _whole(rows), alone, draws, job.context, fits)
    if not len(fitted := np.flatnonzero(possible)):
        return fitted, rows[fitted]
    return fitted, render(keep_ranges(rows, *ranges, fitted), job.task.protect).marked(TRIMMED)


def crop_closer(
    tiles: Rows, ranges: Ranges, group: Indices, draws: BatchDraws, context: Context, fits: Fits
) -> tuple[Mask, Ranges]:
    """Cut back the margins of each group's tiles by one common share, found by bisection.

    `group` numbers the tiles' groups in order. Returns which groups can fit, and the new ranges.
    """
    with_margins = _shrinker(tiles, ranges, group, draws, context)
    count = len(draws)
    longest = np.zeros(count, np.intp)
    np.maximum.at(longest, group, ranges[1] - ranges[0])
    rounds = np.frexp(longest)[1]  # the number of bits, so that a share is exact to one unit

    low, high = np.zeros(count), np.ones(count)
    best = with_margins(low[group])
    possible = fits(np.arange(count), best)
    for done in range(int(rounds.max())):
        share, active = (low + high) / 2, possible & (done < rounds)
        attempt = with_margins(share[group])
        differs = np.zeros(count, bool)
        differs[group[(attempt[0] != best[0]) | (attempt[1] != best[1])]] = True
        succeeds = active.copy()
        if len(untried := np.flatnonzero(active & differs)):
            succeeds[untried] = fits(untried, attempt)
        low, high = np.where(succeeds, share, low), np.where(succeeds, high, share)
        is_better = succeeds[group]
        best = np.where(is_better, attempt[0], best[0]), np.where(is_better, attempt[1], best[1])
    return possible, best


def smallest_crops(rows: Rows, context: Context) -> Ranges:
    """What `crop_closer` must keep of each row; any one word, if it protects nothing."""
    alone, draws = np.arange(len(rows)), BatchDraws(np.zeros(len(rows), np.uint64))
    return _shrinker(rows, _whole(rows), alone, draws, context)(np.zeros(len(rows)))


def _shrinker(
    tiles: Rows, ranges: Ranges, group: Indices, draws: BatchDraws, context: Context
) -> Callable[[np.ndarray], Ranges]:
    """A function from the share of its margins that each tile keeps, to the tiles' ranges."""
    words = Croppable(tiles, context)
    outer_first, outer_last = words.around(*ranges)
    first, last = words.first_protected.copy(), words.last_protected.copy()
    free = np.flatnonzero(~words.protects & (words.counts > 0))
    for turn, turn_draws in draws.in_turns(group[free]):
        chosen = free[turn]
        choices = outer_last[chosen] - outer_first[chosen] + 1
        first[chosen] = last[chosen] = outer_first[chosen] + turn_draws.below(choices)
    before, after = np.maximum(0, first - outer_first), np.maximum(0, outer_last - last)

    def with_margins(shares: np.ndarray) -> Ranges:
        kept_before, kept_after = (
            np.round(side * shares).astype(np.intp) for side in (before, after)
        )
        return words.offsets(first - kept_before, last + kept_after)

    return with_margins


def _whole(rows: Rows) -> Ranges:
    return np.zeros(len(rows), np.intp), rows.lengths
