"""An epoch as a chain of stages, each of which makes its rows from those of the one before."""

import numpy as np

from augment_core.base.ragged import Indices, expand_ranges
from augment_core.epoch.editing import edit_stage, edited_rows
from augment_core.epoch.fitting import originals, within_budget
from augment_core.epoch.joining import join_stage
from augment_core.epoch.stage import Key, Stage
from augment_core.job.job import Job, ReadyStep
from augment_core.rows.draws import permutation, row_seeds
from augment_core.rows.example import LONG_ORIGINAL, TOO_LONG
from augment_core.rows.rows import Rows


def last_stage(job: Job, epoch: int) -> Stage:
    """The stage that makes the epoch's finished rows, with their order settled."""
    key = (job.settings.seed, epoch)
    stage = Stage(job.originals.rows, np.arange(len(job.corpus)))
    for number, step in enumerate(job.steps):
        if step.until is None or epoch < step.until:
            stage = _STAGE_FOR_KIND[step.method.kind](stage, step, job, (*key, number))
    if job.budget:
        stage = within_budget(stage, job, (*key, "budget"))
    if job.settings.keep_original:
        stage = _with_originals(stage, job)
    if not job.settings.shuffle:
        return stage._replace(order=np.arange(len(stage.positions)))
    if stage.order is None:
        return stage._replace(order=permutation(len(stage.positions), *key, "order"))
    return stage


def _repeat_stage(before: Stage, step: ReadyStep, job: Job, key: Key) -> Stage:
    assert step.copies is not None
    count = len(before.positions)
    # Not `BatchDraws.applies`, which would choose other rows than released versions did.
    applies = (row_seeds(count, *key) >> np.uint64(11)) < step.options["p"] * 2**53
    copies = np.where(applies, step.copies[before.positions], 1)
    parents, copy_numbers = expand_ranges(np.zeros_like(copies), copies)
    seeds = row_seeds(len(parents), *key, "copies")

    def rows(numbers: Indices) -> Rows:
        given = before.rows(parents[numbers])
        if not step.method.edit_copies:
            return given
        added = np.flatnonzero(copy_numbers[numbers] > 0)
        return edited_rows(given, added, seeds[numbers], step, job)

    return Stage(rows, before.positions[parents])


_STAGE_FOR_KIND = {
    "edit": edit_stage,
    "batch edit": edit_stage,
    "join": join_stage,
    "repeat": _repeat_stage,
}


def _with_originals(before: Stage, job: Job) -> Stage:
    count = len(job.corpus)
    positions = np.concatenate([np.arange(count), before.positions])
    parents = np.argsort(positions, kind="stable")

    def rows(numbers: Indices) -> Rows:
        plain = originals(job, positions[parents[numbers]])
        plain = plain.marked(np.where(plain.marks & TOO_LONG, LONG_ORIGINAL, 0))
        made = np.flatnonzero(parents[numbers] >= count)
        if not len(made):
            return plain
        return plain.replaced(made, before.rows(parents[numbers[made]] - count))

    return Stage(rows, positions[parents])
