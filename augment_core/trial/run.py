"""A whole trial: a grid of recipes, sample sizes and seeds, perhaps after a race."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from itertools import product
from pathlib import Path
from typing import Any

from augment_core.base.errors import RunError
from augment_core.job.loading import load_corpus
from augment_core.job.recipe import load_recipe
from augment_core.readers.model import Report
from augment_core.trial import checkpoint, race, saving, store
from augment_core.trial.chart import draw_gains
from augment_core.trial.compare import BASELINE, best, summarize
from augment_core.trial.one_run import RunSpec
from augment_core.trial.request import Trial, Watcher
from augment_core.trial.runs import Runs
from augment_core.trial.sets import load_set


def run_trial(trial: Trial, watcher: Watcher) -> dict[str, Any]:
    trial = _checked(trial)
    report = Report()
    corpus = load_corpus(trial.inputs, trial.settings_for(BASELINE), report)
    sets = {name: load_set(name, trial, corpus, report) for name in trial.held_out}
    runs = Runs(trial, corpus, sets, report, watcher)
    settings = {
        "task": trial.settings.task,
        **asdict(trial.training),
        "model": Path(trial.training.model).name,
    }
    try:
        store.claim(trial.folder, settings, runs.set_files, overwrite=trial.overwrite)
        summary = _compare(runs)
        store.save(trial.folder / "summary.json", summary)
        draw_gains(summary["results"], runs.metric, list(sets)[-1], trial.folder / "gain.png")
    except OSError as error:
        where = error.filename or trial.folder
        raise RunError(f"Cannot write {where}: {error}. Finished runs are kept.") from error
    return summary


def _checked(trial: Trial) -> Trial:
    """Refuses what it can before any data is read, and fits the window to the model."""
    for sample in trial.samples:
        replace(trial.settings, sample=sample)
    for recipe in _named_recipes(trial):
        load_recipe(trial.settings_for(recipe), lambda notice: None)
    if trial.save_model:
        saving.check_destination(trial, trial.save_model)
    if trial.overwrite:
        scored = [given.path for given in trial.held_out.values()]
        store.refuse_to_discard(trial.folder, [*trial.inputs, *scored, trial.training.model])
    checkpoint.silence_transformers()
    with checkpoint.loading(trial.training.model):
        training = checkpoint.with_fitting_window(
            trial.training, window_is_given=trial.window_is_given
        )
    return replace(trial, training=training)


def _named_recipes(trial: Trial) -> list[str]:
    return [recipe for recipe in trial.recipes if recipe.strip().lower() != race.AUTO]


def _compare(runs: Runs) -> dict[str, Any]:
    trial, sizes = runs.trial, _sizes(runs)
    recipes, seeds, rounds = _named_recipes(trial), trial.seeds, []
    if len(recipes) < len(trial.recipes):
        rounds = _race(runs, sizes)
        recipes = rounds[-1]["kept"]
        # Seeds that chose the winner would flatter it.
        seeds = [seed + race.SEEDS_BY_ROUND[-1] for seed in seeds]
    results = runs.evaluate(
        [
            RunSpec(recipe, size, seed, tuple(runs.sets))
            for size, seed, recipe in product(sizes, seeds, [BASELINE, *recipes])
        ]
    )
    entries = summarize(results, runs.metric, fits_its_data=runs.learner.fits_its_data)
    winner = best(entries, only_if_it_helps=bool(rounds))
    summary = {
        "metric": runs.metric,
        "seeds": seeds,
        "results": entries,
        "best": winner["recipe"],
        "epochs_for_whole_input": trial.training.epochs_for(len(runs.corpus)),
    }
    if rounds:
        summary["race"] = rounds
    if trial.save_model:
        own = [result for result in results if result["folder"] in winner["runs"]]
        chosen = max(own, key=lambda result: result["scores"]["eval"][runs.metric])
        summary["saved_model"] = saving.save_model(runs, chosen, trial.save_model)
    return summary


def _sizes(runs: Runs) -> list[int]:
    available, sizes = len(runs.corpus), set()
    for sample in runs.trial.samples:
        size = replace(runs.trial.settings, sample=sample).sample_size(available)
        if size > available:
            runs.report.notify(
                f"--sample {size} is more than the {available:,} examples, so all are used."
            )
        sizes.add(min(size, available))
    return sorted(sizes)


def _race(runs: Runs, sizes: list[int]) -> list[dict[str, Any]]:
    """At the largest size, and on the eval set alone."""
    trial = runs.trial
    usual = list(race.SHORTLISTS[trial.settings.task])
    if trial.settings.llm:
        usual += race.WRITTEN_BY_LLM.get(trial.settings.task, ())
    available = [recipe for recipe in usual if _can_be_prepared(runs, recipe, sizes[-1])]
    shortlist = list(dict.fromkeys([*_named_recipes(trial), *available]))
    to_follow = race.runs_after_first_round(len(shortlist)) + 2 * len(trial.seeds) * len(sizes)

    def scores_of(recipes: Sequence[str], seeds: Sequence[int]) -> dict[str, list[float]]:
        runs.watcher.tell(f"Racing {len(recipes)} recipes, up to seed {seeds[-1]}.")
        specs = [
            RunSpec(recipe, sizes[-1], seed, ("eval",)) for seed, recipe in product(seeds, recipes)
        ]
        scores: dict[str, list[float]] = {}
        for result in runs.evaluate(specs, to_follow):
            scores.setdefault(result["recipe"], []).append(result["scores"]["eval"][runs.metric])
        return scores

    return race.race(shortlist, trial.seeds[0], scores_of)


def _can_be_prepared(runs: Runs, recipe: str, size: int) -> bool:
    """A recipe that nobody asked for by name must not stop the race, as new-names would offline."""
    try:
        runs.prepare(RunSpec(recipe, size, runs.trial.seeds[0], ("eval",)))
    except RunError as error:
        runs.report.notify(f"{recipe} is left out of the race: {error}")
        return False
    return True
