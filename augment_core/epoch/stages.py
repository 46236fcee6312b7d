"""An epoch as a chain of stages, each of which can make any one of its rows on demand.

A row's draws come from its key and its slot alone, so rows do not depend on the order
in which they are asked for, or on which process asks.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from augment_core.draws import Draws, permutation, row_seeds
from augment_core.epoch.gather import can_gather, gather
from augment_core.epoch.joining import Joiner
from augment_core.epoch.stage import Key, Stage
from augment_core.example import TOO_LONG, TRIMMED, Example
from augment_core.job import Job
from augment_core.methods.mosaic import crop_closer
from augment_core.plan import Plan, render, whole
from augment_core.recipe import Step

_BUDGET_TRIES = 8


def build_stages(job: Job, epoch: int) -> Stage:
    """The epoch's last stage, with the order of its slots settled."""
    key = (job.settings.seed, epoch)
    stage = Stage(job.corpus.__getitem__, np.arange(len(job.corpus)), is_source=True)
    for number, step in enumerate(job.recipe.steps):
        if step.until is None or epoch < step.until:
            stage = _BUILDERS[step.method.kind](stage, step, job, (*key, number))
    if job.budget:
        stage = _within_budget(stage, job, (*key, "budget"))
    if job.settings.keep_original:
        stage = _with_originals(stage, job)
    if not job.settings.shuffle:
        return stage._replace(order=np.arange(len(stage.owners)))
    if stage.order is None:
        return stage._replace(order=permutation(len(stage.owners), *key, "order"))
    return stage


def _edit(before: Stage, step: Step, job: Job, key: Key) -> Stage:
    options = dict(step.options)
    rate = options.pop("p")
    plan_for: Callable[..., Plan | None] = partial(step.method.plan, **options)
    protect = "count" if step.method.effect == "edits entities" else job.task.protect
    seeds = row_seeds(len(before.owners), *key).data
    previous, kit, budget = before.row, job.kit, job.budget

    def row(slot: int) -> Example:
        example, draws = previous(slot), Draws(seeds[slot])
        if rate < 1 and not draws.chance(rate):
            return example
        for _ in range(_BUDGET_TRIES):
            if (plan := plan_for(example, draws, kit)) is None:
                break
            made = render(example, plan, protect, step.passes_breaks)
            if not budget or (room := budget.room(made)) >= 0 or room >= budget.room(example):
                return made
        return example

    return Stage(row, before.owners, before.order)


def _join(before: Stage, step: Step, job: Job, key: Key) -> Stage:
    joiner = Joiner(before, step, job, key)
    is_plain = before.is_source and can_gather(step, job)
    at_once = partial(gather, joiner, step, job) if is_plain else None
    return Stage(joiner.row, before.owners, joiner.groups.order, at_once)


def _repeat(before: Stage, step: Step, job: Job, key: Key) -> Stage:
    count = len(before.owners)
    twice = (row_seeds(count, *key) >> np.uint64(11)) < step.options["p"] * 2**53
    parents = np.repeat(np.arange(count), 1 + twice)
    return Stage(lambda slot: before.row(int(parents[slot])), before.owners[parents])


_BUILDERS = {"edit": _edit, "join": _join, "repeat": _repeat}


def _within_budget(before: Stage, job: Job, key: Key) -> Stage:
    """Crop what is still too long, unless the task or a baseline recipe forbids any change."""
    budget, task = job.budget, job.task
    assert budget
    may_crop = not task.keeps_whole_text and not job.recipe.is_baseline
    seeds = row_seeds(len(before.owners), *key).data

    def row(slot: int) -> Example:
        example = before.row(slot)
        if budget.room(example) >= 0:
            return example

        def fits(plan: Plan) -> bool:
            return budget.room(render(example, plan, task.protect)) >= 0

        if may_crop and (plan := crop_closer([whole(example)], task, Draws(seeds[slot]), fits)):
            return render(example, plan, task.protect)._replace(marks=example.marks | TRIMMED)
        return _original(job, example.sources[0])

    return Stage(row, before.owners, before.order)


def _with_originals(before: Stage, job: Job) -> Stage:
    count = len(job.corpus)
    owners = np.concatenate([np.arange(count), before.owners])
    parents = np.argsort(owners, kind="stable")

    def row(slot: int) -> Example:
        parent = int(parents[slot])
        return _original(job, parent) if parent < count else before.row(parent - count)

    return Stage(row, owners[parents])


def _original(job: Job, position: int) -> Example:
    example = job.corpus[position]
    too_long = job.budget and job.budget.room(example) < 0
    return example._replace(marks=TOO_LONG) if too_long else example
