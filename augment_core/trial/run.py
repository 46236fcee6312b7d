"""A whole trial: every recipe, at every sample size, with every seed."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass, replace
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np

from augment_core.corpus.store import Corpus
from augment_core.draws import permutation
from augment_core.errors import DataError, RunError, require
from augment_core.job import Recipe, load_recipe, make_job
from augment_core.loading import load_corpus
from augment_core.readers.model import Report
from augment_core.sampling import take_sample
from augment_core.scoring.gold import Gold, load_gold
from augment_core.scoring.metrics import METRICS
from augment_core.scoring.score import score
from augment_core.settings import Settings
from augment_core.trial import store
from augment_core.trial.compare import BASELINE, best, summarize
from augment_core.trial.training import Training


class HeldOut(NamedTuple):
    path: str
    sample: int | None


@dataclass(frozen=True)
class Trial:
    inputs: Sequence[str]
    held_out: dict[str, HeldOut]  # "eval", and perhaps "test"
    settings: Settings  # for reading, and the budget; the rest varies by run
    training: Training
    recipes: Sequence[str]
    samples: Sequence[str | None]
    seeds: Sequence[int]
    folder: Path
    overwrite: bool = False

    def settings_for(self, recipe: str) -> Settings:
        """The mask token and the budget follow the model's tokenizer."""
        uses_tokenizer = self.settings.max_length or "masking" in recipe.lower()
        return replace(
            self.settings, method=recipe, tokenizer=self.training.model if uses_tokenizer else None
        )


class Watcher(Protocol):
    def running(self, label: str, steps: int) -> AbstractContextManager[Callable[[], None]]: ...
    def finished(self, label: str, score: float, reused: bool) -> None: ...


def run_trial(trial: Trial, report: Report, watcher: Watcher) -> dict[str, Any]:
    for sample in trial.samples:
        replace(trial.settings, sample=sample)  # refuses a bad one before any work
    for module in ("torch", "transformers", "accelerate", "matplotlib"):
        require(module, "train", "trial")
    from augment_core.trial.chart import draw_gains

    recipes = _load_recipes(trial, report)
    corpus = load_corpus(trial.inputs, trial.settings, report)
    loaded = {
        name: _held_out(trial, *given, corpus, report) for name, given in trial.held_out.items()
    }
    sets = {name: gold for name, (gold, _) in loaded.items()}
    shared = {
        **asdict(trial.training),
        "model": Path(trial.training.model).name,
        **{key: value for key, value in trial.settings.values().items() if key not in _PER_RUN},
        "inputs": [file.sha256 for file in report.files],
        **{name: digests for name, (_, digests) in loaded.items()},
        **{f"{name}_sample": given.sample for name, given in trial.held_out.items()},
    }
    try:
        store.claim(trial.folder, shared, overwrite=trial.overwrite)
        for name, gold in sets.items():
            store.save_gold(trial.folder / f"{name}.jsonl", gold)
        runs = list(_runs(trial, recipes, corpus, sets, report, watcher))
        metric = METRICS[trial.settings.task].headline
        entries = summarize(runs, metric)
        summary = {
            "metric": metric,
            "seeds": trial.seeds,
            "results": entries,
            "best": best(entries)["recipe"],
            "epochs_for_whole_input": trial.training.epochs_for(len(corpus)),
        }
        store.save(trial.folder / "summary.json", summary)
        draw_gains(entries, metric, list(sets)[-1], trial.folder / "gain.png")
    except OSError as error:
        raise RunError(f"Cannot write {trial.folder}: {error}. Finished runs are kept.") from error
    return summary


_PER_RUN = ("method", "seed", "sample", "epochs", "tokenizer")


def _load_recipes(trial: Trial, report: Report) -> dict[str, Recipe]:
    """The recipes by their names as given, `none` first. Two spellings of one count once."""
    by_meaning: dict[tuple[str, ...], tuple[str, Recipe]] = {}
    for name in (BASELINE, *trial.recipes):
        recipe = load_recipe(trial.settings_for(name), report.notify)
        by_meaning.setdefault(tuple(map(str, recipe.steps)), (name, recipe))
    return dict(by_meaning.values())


def _held_out(
    trial: Trial, path: str, sample: int | None, corpus: Corpus, report: Report
) -> tuple[Gold, list[str]]:
    own = Report(notices=report.notices)
    gold = load_gold([path], trial.settings, own)
    if isinstance(gold.items[0].text, str) == corpus.tokenized:
        raise DataError(
            f"{path} and the training data must both have tokens, or both character spans."
        )
    if sample:
        chosen = np.sort(permutation(len(gold.items), "eval sample")[:sample])
        gold = gold._replace(items=[gold.items[index] for index in chosen])
    if {file.sha256 for file in own.files} & {file.sha256 for file in report.files}:
        report.notify(f"{path} is also trained on, so its scores will be too high.")
    return gold, [file.sha256 for file in own.files]


def _runs(
    trial: Trial,
    recipes: dict[str, Recipe],
    corpus: Corpus,
    sets: dict[str, Gold],
    report: Report,
    watcher: Watcher,
) -> Iterator[dict[str, Any]]:
    from augment_core.trial.fit import fit_and_predict, load_learner

    task, lang, training = trial.settings.task, trial.settings.lang, trial.training
    learner = cache(lambda: load_learner(task, training, corpus, lang))
    sizes = {
        min(len(corpus), replace(trial.settings, sample=s).sample_size(len(corpus)))
        for s in trial.samples
    }
    for size, seed, (name, recipe) in product(sorted(sizes), trial.seeds, recipes.items()):
        epochs = training.epochs_for(size)
        settings = replace(trial.settings_for(name), sample=size, seed=seed, epochs=epochs)
        resolved = [*map(str, recipe.steps), *(table.digest for table in recipe.synonyms.values())]
        folder = store.run_folder(trial.folder, name, " ".join(resolved), size, seed)
        label = f"{name}, {size} examples, seed {seed}"
        if not (reused := (folder / store.RESULT).exists()):
            job = make_job(take_sample(corpus, settings, report), settings, recipe)
            began = time.process_time()
            with watcher.running(label, epochs * training.steps_per_epoch(size)) as on_step:
                predictions, facts = fit_and_predict(learner(), job, sets, on_step)
            scores = {}
            for set_name, gold in sets.items():
                store.save(folder / f"{set_name}-predictions.json", predictions[set_name])
                scores[set_name] = score(gold, predictions[set_name], lang=lang)["scores"]
            facts["cpu_seconds"] = round(time.process_time() - began)
            ids = [job.corpus.ids.string(position) for position in range(size)]
            result = {"recipe": name, "examples": size, "seed": seed, "scores": scores, **facts}
            store.save(folder / store.RESULT, {**result, "trained_on": ids})
        run = store.load(folder / store.RESULT) | {"recipe": name}
        watcher.finished(label, run["scores"]["eval"][METRICS[task].headline], reused)
        yield run
