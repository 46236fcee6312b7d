"""A whole `train` run, from labelled inputs to a saved model."""

import time
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from augment_core.base.errors import Option, RunError, plural
from augment_core.corpus.store import Corpus
from augment_core.job.job import make_job
from augment_core.job.loading import load_corpus
from augment_core.job.recipe import load_recipe
from augment_core.job.sampling import take_sample
from augment_core.learning.estimate import Estimate, work_of_predicting
from augment_core.learning.evaluation import HeldOut, evaluate, load_held_out
from augment_core.learning.learner import Learner, find_start
from augment_core.learning.schedules import Asked, schedule_for
from augment_core.learning.unlabelled import check_task, fit_for, sample_texts
from augment_core.learning.watching import Stages, Watcher
from augment_core.models.hardware import find_hardware
from augment_core.models.saved import check_destination
from augment_core.readers.model import MODEL_LABELLED, Report
from augment_core.settings import Settings
from augment_core.tasks import TASKS


@dataclass(frozen=True)
class Request:
    inputs: Sequence[Any]
    settings: Settings
    asked: Asked
    folder: Path
    overwrite: bool = False
    unlabelled: Sequence[Any] = ()
    held_out: HeldOut | None = None


def train(request: Request, report: Report, watcher: Watcher) -> dict[str, Any]:
    """Returns facts about the model. Whatever can be refused is refused before any training."""
    began, task = time.monotonic(), TASKS[request.settings.task]
    if request.unlabelled:
        check_task(task)
    start = find_start("train", request.settings, request.asked, schedule_for(task, request.asked))
    settings = start.settings_for(request.settings.method)
    recipe = load_recipe(settings, report.notify)
    check_destination(
        request.folder, Option("-o"), start.checkpoint.name, may_replace=request.overwrite
    )
    whole = load_corpus(request.inputs, settings, report)
    outputs, corpus = task.outputs(whole), take_sample(whole, settings, report)
    _note_unchecked(corpus, report)
    sets = {}
    if request.held_out:
        given = request.held_out
        sets["eval"] = load_held_out("eval", given, request.inputs, settings, corpus, report)
    scored = [item.text for gold in sets.values() for item in gold.items]
    unlabelled = sample_texts(request.unlabelled, start, report, scored=scored)
    learner = start.learner(outputs, len(corpus), find_hardware(request.asked.precision), report)
    unlabelled = fit_for(learner, unlabelled, report)
    settings = replace(settings, epochs=learner.training.epochs_for(len(corpus)))
    with watcher.preparing("Asking the model") if recipe.uses_model else nullcontext() as progress:
        job = make_job(corpus, settings, recipe, notify=report.notify, progress=progress)
    watcher.tell_report(report)
    watcher.tell(_announcement(learner, len(corpus), len(unlabelled)))

    # These import torch's larger parts, for which a mistake above should not wait.
    from augment_core.learning.learn import learn, note_cuts, work_of_learning
    from augment_core.learning.saving import save_learnt

    first_stage, work = work_of_learning(learner, job, unlabelled)
    estimate = Estimate(first_stage, work + work_of_predicting(scored) * learner.passes)
    learnt = learn(learner, job, unlabelled, Stages(watcher, "Training", estimate=estimate))
    note_cuts(learnt.head, "The training data", [example.text for example in corpus], report)
    note_cuts(learnt.head, "The eval set", scored, report)
    evaluations = {name: evaluate(learnt.head, gold) for name, gold in sets.items()}
    watcher.tell_report(report)
    try:
        facts = save_learnt(request.folder, learnt, learner, job, evaluations, {})
    except OSError as error:
        raise RunError(f"Cannot write {request.folder}: {error.strerror or error}.") from error
    spec = learnt.head.spec
    described = {"task": task.name, "head": spec.head, "labels": list(spec.labels)}
    seconds = round(time.monotonic() - began, 1)
    return {"folder": str(request.folder), **described, **facts, "seconds": seconds}


def _note_unchecked(corpus: Corpus, report: Report) -> None:
    marks = corpus.kept.get(MODEL_LABELLED)
    if marks is not None and (count := marks.to_pylist().count(True)):
        report.notify(
            f"{count:,} of {plural(len(corpus), 'example')} are marked {MODEL_LABELLED}. They are "
            "trained on, but count as unchecked, so ",
            Option("--least-sure"),
            " may offer them again. If you have checked them, delete that column.",
        )


def _announcement(learner: Learner, examples: int, unlabelled: int) -> str:
    more = f" and {plural(unlabelled, 'unlabelled text')}" if unlabelled else ""
    return (
        f"Training {learner.checkpoint.name} (head: {learner.training.head}) on "
        f"{plural(examples, 'example')}{more}, on the {learner.hardware.device.upper()}."
    )
