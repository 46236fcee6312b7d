"""A whole trial: a grid of recipes, sample sizes and seeds, perhaps after a race."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from statistics import fmean
from typing import Any

from augment_core.base.errors import Option, RunError
from augment_core.job.recipe import load_recipe
from augment_core.learning.learner import Start, find_start
from augment_core.learning.schedules import schedule_for
from augment_core.learning.unlabelled import check_task
from augment_core.learning.watching import Watcher
from augment_core.readers.model import Report
from augment_core.tasks import TASKS
from augment_core.tasks.defaults import Schedule
from augment_core.trial import race, saving, store
from augment_core.trial.cache import Runs
from augment_core.trial.chart import draw_gains
from augment_core.trial.compare import BASELINE, best, summarize
from augment_core.trial.request import AUTO, UNLABELLED, Trial, without_unlabelled
from augment_core.trial.sets import load_data
from augment_core.trial.worker import RunSpec


def run_trial(trial: Trial, watcher: Watcher) -> dict[str, Any]:
    report = Report()
    schedule = _schedule(trial, report)
    trial = replace(trial, recipes=_recipes(trial, schedule, report))
    start = find_start("trial", trial.settings, trial.asked, schedule)
    _refuse_mistakes(trial, start)
    watcher.tell_report(report)
    runs = Runs(trial, start, load_data(trial, start.settings_for(BASELINE)), watcher)
    try:
        store.claim(trial.folder, runs.described, runs.set_files, overwrite=trial.overwrite)
        summary = _compare(runs)
        store.save(trial.folder / store.SUMMARY, summary)
        draw_gains(summary["results"], runs.metric, list(runs.sets)[-1], trial.folder / store.CHART)
    except OSError as error:
        where = error.filename or trial.folder
        raise RunError(f"Cannot write {where}: {error}. Finished runs are kept.") from error
    return summary


def _schedule(trial: Trial, report: Report) -> Schedule:
    """The command that made a folder goes on meaning what it meant then."""
    task, named = TASKS[trial.settings.task], trial.asked.schedule
    version = None if trial.overwrite else store.version_of(trial.folder)
    if version == 1 and not named:
        report.notify(
            f"{trial.folder} was begun with the papers' short schedule, so this trial keeps to it. "
            "Add ",
            Option("--schedule", "converged"),
            " to train none until it stops improving.",
        )
        return task.defaults.paper
    if version in (1, 2) and named != "paper":
        report.notify(
            f"{trial.folder} keeps the default model and schedule that it was begun with. "
            "For today's, choose another ",
            Option("-o"),
            ".",
        )
        return task.defaults.format_2
    return schedule_for(task, trial.asked)


def _recipes(trial: Trial, schedule: Schedule, report: Report) -> Sequence[str]:
    """Unlabelled text that no recipe asks for is tried by itself."""
    if trial.unlabelled and all(without_unlabelled(one) is None for one in trial.recipes):
        return [*trial.recipes, UNLABELLED]
    if not trial.recipes and TASKS[trial.settings.task].defaults.student:
        report.notify(
            f"Comparing {schedule.compare} with none. Unlabelled text is more likely to help: "
            "try it with ",
            Option("--unlabelled"),
            ".",
        )
    return trial.recipes or [schedule.compare]


def _refuse_mistakes(trial: Trial, start: Start) -> None:
    """Those that can be seen before any data is read."""
    for sample in trial.samples:
        replace(trial.settings, sample=sample)
    for recipe in _named_recipes(trial):
        load_recipe(start.settings_for(without_unlabelled(recipe) or recipe))
    if trial.unlabelled:
        check_task(TASKS[trial.settings.task])
    if trial.save_model:
        saving.check_destination(trial, start.checkpoint.name, trial.save_model)
    if trial.overwrite:
        scored = [one for given in trial.held_out.values() for one in given.inputs]
        inputs = [*trial.inputs, *scored, *trial.unlabelled, start.checkpoint.name]
        store.refuse_to_discard(trial.folder, inputs)


def _named_recipes(trial: Trial) -> list[str]:
    return [recipe for recipe in trial.recipes if recipe.strip().lower() != AUTO]


def _compare(runs: Runs) -> dict[str, Any]:
    trial, sizes = runs.trial, _sizes(runs)
    recipes, seeds, rounds = _named_recipes(trial), trial.seeds, []
    if len(recipes) < len(trial.recipes):
        rounds = _race(runs, sizes)
        recipes = rounds[-1]["kept"]
        # Seeds that chose the winner would flatter it.
        seeds = [seed + race.SEEDS_BY_ROUND[-1] for seed in seeds]
    specs = [
        RunSpec(recipe, size, seed, tuple(runs.sets), fold)
        for size, seed, fold, recipe in product(sizes, seeds, runs.folds, [BASELINE, *recipes])
    ]
    results = runs.evaluate(specs, save_if_alone=saving.saver(trial))
    entries = summarize(results, runs.metric, fits_its_data=runs.probe.fits_its_data)
    winner = best(entries, only_if_it_helps=bool(rounds))
    summary = {
        "metric": runs.metric,
        "model": runs.start.checkpoint.name,
        "seeds": seeds,
        "results": entries,
        "best": winner["recipe"],
        "epochs_for_whole_input": runs.learner(len(runs.corpus)).training.epochs_for(
            len(runs.corpus)
        ),
    }
    if trial.folds:
        summary["folds"] = trial.folds
    if rounds:
        summary["race"] = rounds
    if trial.save_model:
        own = [result for result in results if result["folder"] in winner["runs"]]
        chosen = max(own, key=lambda result: result["scores"]["eval"][runs.metric])
        summary["saved_model"] = saving.save_best(runs, chosen, trial.save_model)
    return summary


def _sizes(runs: Runs) -> list[int]:
    available, sizes = len(runs.corpus), set()
    for sample in runs.trial.samples:
        size = replace(runs.trial.settings, sample=sample).sample_size(available)
        if size > available:
            runs.report.notify(
                Option("--sample", size),
                f" is more than the {available:,} examples, so all are used.",
            )
        sizes.add(min(size, available))
    return sorted(sizes)


def _race(runs: Runs, sizes: list[int]) -> list[dict[str, Any]]:
    """At the largest size, and on the eval set alone."""
    trial, defaults = runs.trial, TASKS[runs.trial.settings.task].defaults
    usual = [*defaults.shortlist, *(defaults.shortlist_with_llm if trial.settings.llm else ())]
    available = [recipe for recipe in usual if _can_be_prepared(runs, recipe, sizes[-1])]
    shortlist = list(dict.fromkeys([*_named_recipes(trial), *available]))
    to_follow = race.runs_after_first_round(len(shortlist)) + 2 * len(trial.seeds) * len(sizes)

    def scores_of(recipes: Sequence[str], seeds: Sequence[int]) -> dict[str, float]:
        runs.watcher.tell(f"Racing {len(recipes)} recipes, up to seed {seeds[-1]}.")
        specs = [
            RunSpec(recipe, sizes[-1], seed, ("eval",), fold)
            for seed, fold, recipe in product(seeds, runs.folds, recipes)
        ]
        scores: dict[str, list[float]] = {}
        for result in runs.evaluate(specs, to_follow * len(runs.folds)):
            scores.setdefault(result["recipe"], []).append(result["scores"]["eval"][runs.metric])
        return {recipe: fmean(own) for recipe, own in scores.items()}

    return race.race(shortlist, trial.seeds[0], scores_of)


def _can_be_prepared(runs: Runs, recipe: str, size: int) -> bool:
    """A recipe that nobody asked for by name must not stop the race, as new-names would offline."""
    try:
        runs.prepare(RunSpec(recipe, size, runs.trial.seeds[0], ("eval",), runs.folds[0]))
    except RunError as error:
        runs.report.notify(f"{recipe} is left out of the race: ", error.message)
        return False
    return True
