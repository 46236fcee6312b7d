"""One run: train a model, score it and store the result. This may be in a worker process."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import ceil
from pathlib import Path
from typing import Any, NamedTuple

import psutil
import torch

from augment_core.base.pool import workers_for
from augment_core.job.job import Job
from augment_core.learning.estimate import Estimate
from augment_core.learning.evaluation import Evaluation, evaluate
from augment_core.learning.learn import Learnt, learn
from augment_core.learning.learner import Learner
from augment_core.learning.watching import Stages, Watcher
from augment_core.models.heads.spec import Head
from augment_core.scoring.gold import Gold
from augment_core.scoring.score import score
from augment_core.text.units import Text
from augment_core.trial import store
from augment_core.trial.compare import BASELINE

_BYTES_PER_WEIGHT = 20  # the weight, its gradient twice, and AdamW's two averages
_BYTES_BESIDES = 2 * 10**9  # the libraries, and a part's activations
_BYTES_BESIDES_ON_A_GPU = 6 * 10**9  # where a batch is not cut into parts
_MOST_ON_A_GPU = 8
_MOST_SCORED_HALFWAY = 300


class RunSpec(NamedTuple):
    recipe: str
    sample: int  # the size asked for; --per-label may make the true one smaller
    seed: int
    scored_on: tuple[str, ...]
    fold: int | None = None


class Run(NamedTuple):
    spec: RunSpec
    job: Job
    learner: Learner
    unlabelled: Sequence[Text]
    sets: dict[str, Gold]
    content: dict[str, Any]  # all that the result depends on
    folder: Path

    @property
    def label(self) -> str:
        fold = "" if self.spec.fold is None else f", fold {self.spec.fold + 1}"
        return f"{self.spec.recipe}, {len(self.job.corpus)} examples, seed {self.spec.seed}{fold}"


Saver = Callable[[Run, Learnt, dict[str, Evaluation]], None]


@dataclass(frozen=True)
class Session:
    """Runs to do, and what they share."""

    runs: list[Run]
    watcher: Watcher
    workers: int = 1
    estimate: Estimate | None = None  # which the first run completes, and tells
    save: Saver | None = None


def runs_at_once(head: Head, runs: Sequence[Run]) -> int:
    learner = runs[0].learner
    if not learner.training.has_steps:
        return 1  # so that the runs share what has been encoded
    cores = workers_for(None, text_bytes=2**62)
    for_weights = head.model.num_parameters() * _BYTES_PER_WEIGHT
    room = psutil.virtual_memory().available // (for_weights + _BYTES_BESIDES)
    count = min(cores, len(runs), int(room))
    if learner.hardware.device == "cpu":
        # One run on each core is faster than all cores on one run, unless most would then be idle.
        return count if 2 * count >= cores else 1
    if learner.hardware.device != "cuda":
        return 1
    # A run of small batches waits mostly for Python, and leaves the card to others meanwhile.
    room = torch.cuda.mem_get_info()[0] // (for_weights + _BYTES_BESIDES_ON_A_GPU)
    return max(1, min(count, int(room), _MOST_ON_A_GPU))


def train_and_store(session: Session, number: int) -> None:
    run = session.runs[number]
    if session.workers > 1:
        torch.set_num_threads(1)
    began = time.process_time()
    halfway: dict[str, Any] = {}
    items = run.sets["eval"].items
    some = run.sets["eval"]._replace(items=items[:: ceil(len(items) / _MOST_SCORED_HALFWAY)])

    def at_halfway(head: Head) -> None:
        """This shows whether the baseline had stopped improving."""
        if run.spec.recipe == BASELINE:
            halfway["halfway_scores"] = evaluate(head, some).scores

    estimate = session.estimate if number == 0 else None
    stages = Stages(session.watcher, run.label, session.workers == 1, estimate)
    learnt = learn(run.learner, run.job, run.unlabelled, stages, at_halfway)
    evaluations = {name: evaluate(learnt.head, gold) for name, gold in run.sets.items()}
    for name, evaluation in evaluations.items():
        store.save(run.folder / f"{name}-predictions.json", evaluation.predictions)
    if halfway:
        predictions, lang = evaluations["eval"].predictions, run.learner.spec.lang
        halfway["same_examples_at_the_end"] = score(some, predictions, lang=lang)["scores"]
    corpus = run.job.corpus
    result = {
        "recipe": run.spec.recipe,
        "examples": len(corpus),
        "seed": run.spec.seed,
        "scores": {name: evaluation.scores for name, evaluation in evaluations.items()},
        "confidence": {name: evaluation.by_confidence for name, evaluation in evaluations.items()},
        **learnt.facts,
        **halfway,
        "cpu_seconds": round(time.process_time() - began),
        "content": run.content,
        "trained_on": [corpus.ids.string(position) for position in range(len(corpus))],
    }
    store.save(run.folder / store.RESULT, result)
    if session.save:
        session.save(run, learnt, evaluations)
