"""A cache of runs: each is trained once, and found again by its content."""

import os
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import asdict, replace
from functools import cache, partial
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from augment_core.base.pool import parallel_map
from augment_core.corpus.store import Corpus
from augment_core.epoch.batches import epoch_of
from augment_core.job.job import make_job
from augment_core.job.recipe import Recipe, load_recipe
from augment_core.job.sampling import take_sample
from augment_core.learning.estimate import Estimate, work_of_predicting
from augment_core.learning.learn import note_cuts, work_of_learning
from augment_core.learning.learner import Learner, Start
from augment_core.learning.unlabelled import fit_for, sample_texts
from augment_core.learning.watching import Watcher
from augment_core.models.hardware import Hardware, find_hardware
from augment_core.models.pretrained import identify
from augment_core.scoring.gold import Gold, gold_as_jsonl
from augment_core.tasks import TASKS
from augment_core.trial import earlier, store
from augment_core.trial.key import content_of_run, key_of
from augment_core.trial.request import Trial, without_unlabelled
from augment_core.trial.sets import Data, name_of
from augment_core.trial.worker import Run, RunSpec, Saver, Session, runs_at_once, train_and_store


class Runs:
    def __init__(self, trial: Trial, start: Start, data: Data, watcher: Watcher) -> None:
        corpus, self.sets, _, report = data
        self.trial, self.start, self.corpus = trial, start, corpus
        self.report, self.watcher = report, watcher
        self.task = TASKS[trial.settings.task]
        self.metric = self.task.metric.headline
        self.set_files = {name: gold_as_jsonl(gold) for name, gold in self.sets.items()}
        self.folds: Sequence[int | None] = range(trial.folds) if trial.folds else [None]
        self._outputs = self.task.outputs(corpus)
        self._hardware = _hardware_for(trial)
        self._version = identify(start.checkpoint.name).version
        scored = [item.text for gold in self.sets.values() for item in gold.items]
        texts = sample_texts(trial.unlabelled, start, report, scored=scored)
        learner = self.learner(len(corpus))
        self._unlabelled = fit_for(learner, texts, report)
        # An untrained head, which shows now whether the model loads and which texts it cuts.
        self.probe = replace(learner, hardware=Hardware()).start(0)
        for name, gold in self.sets.items():
            note_cuts(self.probe, name_of(name, trial), [one.text for one in gold.items], report)
        self._checked_for_cuts: set[str] = set()
        self._has_estimated = False
        # Each is worked out once, since many runs ask for the same one.
        self._recipe = cache(self._load_recipe)
        self._sample = cache(self._take_sample)
        self._fold_of = cache(partial(data.fold_numbers, trial.folds or 0))

    def learner(self, examples: int) -> Learner:
        return self.start.learner(self._outputs, examples, self._hardware, self.report)

    @property
    def described(self) -> dict[str, Any]:
        training = asdict(self.learner(len(self.corpus)).training)
        return {"task": self.task.name, "model": Path(self.start.checkpoint.name).name, **training}

    def evaluate(
        self, specs: Sequence[RunSpec], runs_to_follow: int = 0, save_if_alone: Saver | None = None
    ) -> list[dict[str, Any]]:
        """The result of each run. Two spellings of one recipe count once."""
        self.watcher.tell_report(self.report)
        by_content: dict[tuple[str, int], Run] = {}
        for run in map(self.prepare, specs):
            by_content.setdefault((key_of(run.content), run.spec.sample), run)
        runs = list(by_content.values())
        self._note_cut_rows(runs)
        self.watcher.tell_report(self.report)
        missing = {run.folder: run for run in runs if not (run.folder / store.RESULT).exists()}
        session = self._session(list(missing.values()), runs_to_follow)
        session = replace(session, save=save_if_alone if len(runs) == 1 else None)
        # A process that has touched a GPU cannot be forked.
        trained = parallel_map(
            train_and_store,
            session,
            range(len(missing)),
            session.workers,
            fork=self._hardware.device == "cpu",
        )
        results = []
        try:
            for run in runs:
                is_new = missing.pop(run.folder, None) is not None
                if is_new:
                    next(trained)
                results.append(self._result(run, is_new=is_new))
        finally:
            trained.close()
        return results

    def prepare(self, spec: RunSpec) -> Run:
        # Only the sample reaches the job, so no resource can learn from the rest of the input.
        sample = self._sample(spec.sample, spec.seed, spec.fold)
        learner, rest = self.learner(len(sample)), without_unlabelled(spec.recipe)
        unlabelled = self._unlabelled if rest else []
        if self._unlabelled and not rest:
            learner = learner.as_long_as_a_student()
        epochs = learner.training.epochs_for(len(sample))
        settings = self.start.settings_for(rest or spec.recipe)
        settings, recipe = (
            replace(settings, seed=spec.seed, epochs=epochs),
            self._recipe(settings.method),
        )
        label = f"Asking the language model for {spec.recipe}, seed {spec.seed}"
        with self.watcher.preparing(label) if recipe.uses_model else nullcontext() as progress:
            job = make_job(sample, settings, recipe, notify=self.report.notify, progress=progress)
        sets = {name: self._gold(name, spec) for name in spec.scored_on}
        files = {
            name: self.set_files[name] if gold is self.sets[name] else gold_as_jsonl(gold)
            for name, gold in sets.items()
        }
        content = content_of_run(job, learner, self._version, unlabelled, files)
        folder = store.run_folder(self.trial.folder, spec.recipe, key_of(content), job)
        run = Run(spec, job, learner, unlabelled, sets, content, folder)
        return run._replace(folder=earlier.find_run(self.trial, run, self.report) or folder)

    def _load_recipe(self, recipe: str) -> Recipe:
        return load_recipe(self.start.settings_for(recipe), self.report.notify)

    def _take_sample(self, size: int, seed: int, fold: int | None) -> Corpus:
        corpus = self.corpus
        if fold is not None:
            corpus = corpus.select(np.flatnonzero(self._fold_of(seed) != fold))
        sample = size if size < len(corpus) else None
        return take_sample(
            corpus, replace(self.trial.settings, sample=sample, seed=seed), self.report
        )

    def _gold(self, name: str, spec: RunSpec) -> Gold:
        gold = self.sets[name]
        if spec.fold is None or name != "eval":
            return gold
        positions = np.flatnonzero(self._fold_of(spec.seed) == spec.fold).tolist()
        ids = set(map(self.corpus.ids.string, positions))
        return gold._replace(items=[item for item in gold.items if item.id in ids])

    def _note_cut_rows(self, runs: list[Run]) -> None:
        """Each recipe makes rows of its own length. One epoch stands for all."""
        for run in runs:
            if run.spec.recipe not in self._checked_for_cuts:
                self._checked_for_cuts.add(run.spec.recipe)
                texts = [row.text for row in epoch_of(run.job, 0).examples()]
                note_cuts(self.probe, f"An epoch of {run.spec.recipe}", texts, self.report)

    def _session(self, runs: list[Run], runs_to_follow: int) -> Session:
        if not runs:
            return Session(runs, self.watcher)
        workers = min(self.trial.workers or runs_at_once(self.probe, runs), len(runs))
        if workers > 1:  # otherwise each forked worker warns about the tokenizer's threads
            os.environ["TOKENIZERS_PARALLELISM"] = "false"
        estimate = None
        if not self._has_estimated:
            self._has_estimated, count = True, len(runs) + runs_to_follow
            first_stage, _ = work_of_learning(runs[0].learner, runs[0].job, runs[0].unlabelled)
            estimate = Estimate(first_stage, count * fmean(map(_work_of, runs)), count, workers)
        return Session(runs, self.watcher, workers, estimate)

    def _result(self, run: Run, *, is_new: bool) -> dict[str, Any]:
        stored = store.load(run.folder / store.RESULT)
        line = f"{run.label}: {stored['scores']['eval'][self.metric]:.2f}"
        self.watcher.tell(line if is_new else f"{line} (saved run)")
        return {
            **stored,
            "recipe": run.spec.recipe,
            "sample": run.spec.sample,
            "epochs": run.job.settings.epochs,
            "scores": {name: stored["scores"][name] for name in run.spec.scored_on},
            "folder": run.folder.relative_to(self.trial.folder).as_posix(),
        }


def _hardware_for(trial: Trial) -> Hardware:
    """`auto` goes by a timing, which may come out either way. So a folder keeps to its first."""
    hardware = find_hardware(trial.asked.precision)
    if trial.asked.precision == "auto" and not trial.overwrite:
        for result in store.results_in(trial.folder):
            if result.get("device") == hardware.device:
                return Hardware(hardware.device, result["precision"])
    return hardware


def _work_of(run: Run) -> float:
    scored = (item.text for gold in run.sets.values() for item in gold.items)
    _, learning = work_of_learning(run.learner, run.job, run.unlabelled)
    return learning + work_of_predicting(scored) * run.learner.passes
