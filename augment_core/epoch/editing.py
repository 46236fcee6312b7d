"""The stage of a method that edits each row on its own."""

import numpy as np
from numpy.typing import NDArray

from augment_core.base.ragged import Indices
from augment_core.epoch.stage import Key, Stage
from augment_core.job.job import Job, ReadyStep
from augment_core.rows.draws import BatchDraws, row_seeds
from augment_core.rows.example import Example
from augment_core.rows.plan import Plans, collect
from augment_core.rows.render import render
from augment_core.rows.rows import Rows

_BUDGET_TRIES = 8


def edit_stage(before: Stage, step: ReadyStep, job: Job, key: Key) -> Stage:
    seeds = row_seeds(len(before.positions), *key)

    def rows(numbers: Indices) -> Rows:
        draws = BatchDraws(seeds[numbers])
        chosen = np.flatnonzero(draws.applies(step.options["p"]))
        return edited_rows(before.rows(numbers), chosen, draws.states, step, job)

    return Stage(rows, before.positions, before.order)


def edited_rows(
    rows: Rows, chosen: Indices, states: NDArray[np.uint64], step: ReadyStep, job: Job
) -> Rows:
    """The rows, with the chosen ones edited. One that outgrows the budget is drawn again."""
    draws, result = BatchDraws(states), rows
    for _ in range(_BUDGET_TRIES):
        if not len(chosen):
            break
        changed, made = _edit(rows[chosen], draws[chosen], step)
        chosen = chosen[changed]
        fits = np.ones(len(chosen), bool)
        if job.budget and len(chosen):
            # A row that was too long already may change, if it does not grow.
            fits = job.budget.remaining(made) >= np.minimum(0, job.budget.remaining(rows[chosen]))
        result = result.replaced(chosen[fits], made[fits])
        chosen = chosen[~fits]
    return result


def _edit(rows: Rows, draws: BatchDraws, step: ReadyStep) -> tuple[Indices, Rows]:
    """Which of the rows change, and what they become."""
    method, options = step.method, step.own_options
    if method.kind == "batch edit":
        return _rendered(rows, method.function(rows, draws, step.context, **options), step)

    function, examples = method.edit_copies or method.function, rows.examples()
    with draws.by_row() as each_row:
        results = [
            function(example, own_draws, step.context, **options)
            for example, own_draws in zip(examples, each_row, strict=True)
        ]
    plans = [None if isinstance(result, Example) else result for result in results]
    changed, made = _rendered(rows, collect(rows, np.arange(len(rows)), examples, plans), step)
    stand_ins = {row: result for row, result in enumerate(results) if isinstance(result, Example)}
    if not stand_ins:
        return changed, made
    changed = np.concatenate([changed, list(stand_ins)])
    order = np.argsort(changed)
    return changed[order], made.with_examples(list(stand_ins.values()))[order]


def _rendered(rows: Rows, plans: Plans | None, step: ReadyStep) -> tuple[Indices, Rows]:
    if plans is None or not len(plans.own):
        nothing = np.zeros(0, np.intp)
        return nothing, rows[nothing]
    protect = "count" if step.method.effect == "edits entities" else step.context.task.protect
    return plans.own, render(plans, protect, with_breaks=step.passes_breaks)
