"""Saving what was learnt, with a card that says what it is and how to use it."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from augment_core import __version__
from augment_core.base.errors import one_line
from augment_core.job.job import Job
from augment_core.learning.evaluation import Evaluation
from augment_core.learning.learn import Learnt
from augment_core.learning.learner import Learner
from augment_core.models.pretrained import identify, is_folder
from augment_core.models.saved import TEXT_HASHES, save_model
from augment_core.readers.model import MODEL_LABELLED
from augment_core.text.sameness import short_hash

# Rows. A few lucky ones could set a temperature at which every label looks certain.
_ENOUGH_TO_CALIBRATE = 30


def save_learnt(
    folder: Path,
    learnt: Learnt,
    learner: Learner,
    job: Job,
    evaluations: Mapping[str, Evaluation],
    more_facts: Mapping[str, Any],
) -> dict[str, Any]:
    """Returns the facts in the folder's note. A large eval set calibrates the confidence."""
    head, base = learnt.head, learner.checkpoint.name
    if "eval" in evaluations and len(evaluations["eval"].outputs) >= _ENOUGH_TO_CALIBRATE:
        head.spec = replace(head.spec, temperature=evaluations["eval"].temperature(head))
    identity = identify(base)
    facts = {
        "textmosaic": __version__,
        "base_model": identity.name if is_folder(base) else identity.version,
        "recipe": job.settings.method,
        "examples": len(job.corpus),
        "unlabelled": learnt.facts.get("unlabelled", 0),
        "seed": job.settings.seed,
        "steps": learnt.facts["steps"],
        "scores": {name: evaluation.scores for name, evaluation in evaluations.items()},
        **more_facts,
    }
    note = {**facts, TEXT_HASHES: _text_hashes(job)}
    save_model(head, job.task.name, folder, note, _card(learnt, job, facts))
    return facts


def _text_hashes(job: Job) -> list[str]:
    """Rows that a model labelled are left out, since a person may yet correct them."""
    marks = job.corpus.kept.get(MODEL_LABELLED)
    by_model = [False] * len(job.corpus) if marks is None else marks.to_pylist()
    hashes = {
        short_hash(example.text, example.companion if job.task.has_question else "")
        for example, is_by_model in zip(job.corpus, by_model, strict=True)
        if not is_by_model
    }
    return sorted(hashes)


def _card(learnt: Learnt, job: Job, facts: Mapping[str, Any]) -> str:
    head = learnt.head
    lines = {
        "task": job.task.name,
        "labels": ", ".join(head.spec.labels),
        "language": head.spec.lang,
        "base model": facts["base_model"],
        **{name: facts[name] for name in ("examples", "unlabelled", "recipe", "seed")},
    }
    for name, scores in facts["scores"].items():
        lines[name] = ", ".join(f"{metric} {value:.1f}" for metric, value in scores.items())
    # Indented lines are code to Markdown, and escaping keeps each on its line.
    table = "".join(
        f"    {key + ':':<12}{one_line(value)}\n" for key, value in lines.items() if value != ""
    )
    return (
        "# A model trained with textmosaic\n\n"
        f"{table}\n"
        "It learnt from few examples, so check its labels before you rely on them. The licences of "
        "the base model and of the training data still apply.\n\n"
        "```sh\ntextmosaic label texts.txt --model path/to/this/folder -o labelled.jsonl\n```\n\n"
        f"{head.elsewhere}\n"
    )
