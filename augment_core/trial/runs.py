"""A cache of runs: each is trained once, and found again by its content."""

import hashlib
import os
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import cache
from statistics import fmean
from typing import Any

from augment_core.base.errors import plural
from augment_core.base.pool import parallel_map
from augment_core.corpus.store import Corpus
from augment_core.epoch.batches import epoch_of
from augment_core.job.job import make_job
from augment_core.job.recipe import Recipe, load_recipe
from augment_core.job.sampling import take_sample
from augment_core.readers.model import Report
from augment_core.scoring.gold import Gold
from augment_core.scoring.metrics import METRICS
from augment_core.text.units import Text
from augment_core.trial import checkpoint, format_1, store
from augment_core.trial.classification import ClassificationLearner
from augment_core.trial.estimate import Estimate, work_of_scoring, work_of_training
from augment_core.trial.fit import starting_model, weight_sum
from augment_core.trial.hardware import find_hardware, runs_at_once
from augment_core.trial.key import content_of_run, key_of
from augment_core.trial.learner import Learner
from augment_core.trial.ner import NerLearner
from augment_core.trial.one_run import Run, RunSpec, Session, train_and_store
from augment_core.trial.qa import QaLearner
from augment_core.trial.request import Trial, Watcher
from augment_core.trial.sets import texts_of
from augment_core.trial.summarization import SummarizationLearner

_LEARNERS = {
    "qa": QaLearner,
    "ner": NerLearner,
    "summarization": SummarizationLearner,
    "classification": ClassificationLearner,
}


class Runs:
    def __init__(
        self, trial: Trial, corpus: Corpus, sets: dict[str, Gold], report: Report, watcher: Watcher
    ) -> None:
        self.trial, self.corpus, self.sets = trial, corpus, sets
        self.report, self.watcher = report, watcher
        self.metric = METRICS[trial.settings.task].headline
        self.hardware = find_hardware(trial.training.precision)
        with checkpoint.loading(trial.training.model):
            self.learner: Learner = _LEARNERS[trial.settings.task](
                trial.training, corpus, trial.settings.lang
            )
            self._weights: int = self.learner.new_model().num_parameters()
            self._fingerprint = checkpoint.fingerprint(trial.training.model)
        self.set_files = {name: store.as_file(gold) for name, gold in sets.items()}
        for name, gold in sets.items():
            self._note_cuts(trial.held_out[name].path, [item.text for item in gold.items])
        self._told: set[str] = set()
        self._checked_for_cuts: set[str] = set()
        self._has_estimated = False
        # Each is worked out once, since many runs ask for the same one.
        self._recipe = cache(self._load_recipe)
        self._sample = cache(self._take_sample)
        self._weight_sum = cache(lambda seed: weight_sum(starting_model(self.learner, seed)))

    def evaluate(self, specs: Sequence[RunSpec], runs_to_follow: int = 0) -> list[dict[str, Any]]:
        """The result of each run. Two spellings of one recipe count once."""
        self._tell_new_notices()
        by_content: dict[tuple[str, int], Run] = {}
        for run in map(self.prepare, specs):
            by_content.setdefault((key_of(run.content), run.spec.sample), run)
        runs = list(by_content.values())
        self._note_cut_rows(runs)
        self._tell_new_notices()
        missing = {run.folder: run for run in runs if not (run.folder / store.RESULT).exists()}
        session = self._session(list(missing.values()), runs_to_follow)
        trained = parallel_map(train_and_store, session, range(len(missing)), session.workers)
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
        trial = self.trial
        # Only the sample reaches the job, so no resource can learn from the rest of the input.
        sample = self._sample(spec.sample, spec.seed)
        epochs = trial.training.epochs_for(len(sample))
        settings = replace(trial.settings_for(spec.recipe), seed=spec.seed, epochs=epochs)
        recipe = self._recipe(spec.recipe)
        label = f"Asking the language model for {spec.recipe}, seed {spec.seed}"
        with self.watcher.preparing(label) if recipe.uses_model else nullcontext() as progress:
            job = make_job(sample, settings, recipe, notify=self.report.notify, progress=progress)
        sets = {name: hashlib.sha256(self.set_files[name]).hexdigest() for name in spec.scored_on}
        content = content_of_run(job, trial.training, self._fingerprint, self.learner.outputs, sets)
        folder = store.run_folder(
            trial.folder, spec.recipe, key_of(content), len(sample), spec.seed
        )
        if self._may_reuse_format_1(sample, spec):
            earlier = format_1.find_run(
                trial.folder, spec.recipe, job, spec.scored_on, lambda: self._weight_sum(spec.seed)
            )
            folder = earlier or folder
        return Run(spec, job, content, folder)

    def _load_recipe(self, recipe: str) -> Recipe:
        return load_recipe(self.trial.settings_for(recipe), self.report.notify)

    def _take_sample(self, size: int, seed: int) -> Corpus:
        sample = size if size < len(self.corpus) else None
        settings = replace(self.trial.settings, sample=sample, seed=seed)
        return take_sample(self.corpus, settings, self.report)

    def _may_reuse_format_1(self, sample: Corpus, spec: RunSpec) -> bool:
        if not format_1.settings_match(self.trial, [file.sha256 for file in self.report.files]):
            return False
        # Format 1 missed the entities past the first window, so such a run is trained again.
        scored = [item.text for name in spec.scored_on for item in self.sets[name].items]
        return not self.learner.needs_windows([*texts_of(sample), *scored])

    def _note_cut_rows(self, runs: list[Run]) -> None:
        """Each recipe makes rows of its own length. One epoch stands for all."""
        for run in runs:
            if run.spec.recipe not in self._checked_for_cuts:
                self._checked_for_cuts.add(run.spec.recipe)
                texts = [row.text for row in epoch_of(run.job, 0).examples()]
                self._note_cuts(f"An epoch of {run.spec.recipe}", texts)

    def _note_cuts(self, source: str, texts: list[Text]) -> None:
        if cut := self.learner.count_cut(texts):
            self.report.notify(
                f"{source}: {cut:,} of {plural(len(texts), 'text')} will be cut to the window of "
                f"{self.trial.training.window:,} tokens. --window sets it."
            )

    def _tell_new_notices(self) -> None:
        new = [notice for notice in dict.fromkeys(self.report.notices) if notice not in self._told]
        self.watcher.tell_notices(new)
        self._told.update(new)

    def _session(self, runs: list[Run], runs_to_follow: int) -> Session:
        workers = self.trial.workers or runs_at_once(self._weights, len(runs))
        if self.hardware.device != "cpu":
            workers = 1
        workers = max(1, min(workers, len(runs)))
        if workers > 1:  # otherwise each forked worker warns about the tokenizer's threads
            os.environ["TOKENIZERS_PARALLELISM"] = "false"
        estimate = None
        if runs and not self._has_estimated:
            estimate = self._estimate(runs, runs_to_follow, workers)
            self._has_estimated = True
        return Session(
            runs, self.learner, self.sets, self.hardware, self.watcher, workers, estimate
        )

    def _estimate(self, runs: list[Run], runs_to_follow: int, workers: int) -> Estimate:
        work = [
            work_of_training(run.job) + work_of_scoring(self.sets[n] for n in run.spec.scored_on)
            for run in runs
        ]
        count, first = len(runs) + runs_to_follow, runs[0].job
        steps = first.settings.epochs * self.trial.training.steps_per_epoch(len(first.corpus))
        return Estimate(count, workers, count * fmean(work), steps, work_of_training(first) / steps)

    def _result(self, run: Run, *, is_new: bool) -> dict[str, Any]:
        stored = store.load(run.folder / store.RESULT)
        line = f"{run.label}: {stored['scores']['eval'][self.metric]:.2f}"
        self.watcher.tell(line if is_new else f"{line} (saved run)")
        return {
            **stored,
            "recipe": run.spec.recipe,
            "sample": run.spec.sample,
            "scores": {name: stored["scores"][name] for name in run.spec.scored_on},
            "folder": run.folder.relative_to(self.trial.folder).as_posix(),
        }
