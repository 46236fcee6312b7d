"""One run: train a model, score it and store the result. This may be in a worker process."""

import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import torch

from augment_core.job.job import Job
from augment_core.scoring.gold import Gold
from augment_core.scoring.score import score
from augment_core.trial import store
from augment_core.trial.checkpoint import silence_transformers
from augment_core.trial.compare import BASELINE
from augment_core.trial.estimate import Estimate
from augment_core.trial.fit import fit, predict, starting_model
from augment_core.trial.hardware import Hardware
from augment_core.trial.learner import Learner
from augment_core.trial.request import Watcher


class RunSpec(NamedTuple):
    recipe: str
    sample: int  # the size asked for; --per-label may make the true one smaller
    seed: int
    scored_on: tuple[str, ...]


class Run(NamedTuple):
    spec: RunSpec
    job: Job
    content: dict[str, Any]  # all that the result depends on
    folder: Path

    @property
    def label(self) -> str:
        return f"{self.spec.recipe}, {len(self.job.corpus)} examples, seed {self.spec.seed}"


@dataclass(frozen=True)
class Session:
    """Runs to do, and what they share."""

    runs: list[Run]
    learner: Learner
    sets: dict[str, Gold]
    hardware: Hardware
    watcher: Watcher
    workers: int = 1
    estimate: Estimate | None = None  # which the first run completes, and tells


def train_and_store(session: Session, number: int) -> None:
    run, learner = session.runs[number], session.learner
    if session.workers > 1:
        torch.set_num_threads(1)
        silence_transformers()
    began = time.process_time()
    model, facts = train(session, number)
    scores = {}
    for name in run.spec.scored_on:
        predictions = predict(learner, model, session.sets[name].items, session.hardware)
        store.save(run.folder / f"{name}-predictions.json", predictions)
        scores[name] = score(session.sets[name], predictions, lang=learner.lang)["scores"]
    corpus = run.job.corpus
    result = {
        "recipe": run.spec.recipe,
        "examples": len(corpus),
        "seed": run.spec.seed,
        "scores": scores,
        **facts,
        "cpu_seconds": round(time.process_time() - began),
        "content": run.content,
        "trained_on": [corpus.ids.string(position) for position in range(len(corpus))],
    }
    store.save(run.folder / store.RESULT, result)


def train(session: Session, number: int) -> tuple[Any, dict[str, Any]]:
    """The trained model, and facts about its training."""
    run, learner, hardware = session.runs[number], session.learner, session.hardware
    steps = run.job.settings.epochs * learner.training.steps_per_epoch(len(run.job.corpus))
    model = starting_model(learner, run.spec.seed)
    halfway: dict[str, Any] = {}

    def after_step(done: int) -> None:
        show_progress(done)
        if number == 0 and session.estimate and (line := session.estimate.after_step(done)):
            session.watcher.tell(line)
        # This shows whether the baseline had stopped improving.
        if done == steps // 2 and run.spec.recipe == BASELINE:
            gold = session.sets["eval"]
            predictions = predict(learner, model, gold.items, hardware)
            halfway["halfway_scores"] = score(gold, predictions, lang=learner.lang)["scores"]

    with session.watcher.running(run.label, steps, alone=session.workers == 1) as show_progress:
        facts = fit(learner, model, run.job, hardware, after_step)
    return model, facts | halfway
