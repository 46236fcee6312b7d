"""What a run's result depends on. Its hash is the key under which the run is stored."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from augment_core.base.declare import declared, default_of
from augment_core.corpus.store import Corpus
from augment_core.job.job import Job
from augment_core.settings import Settings
from augment_core.trial import store
from augment_core.trial.training import Training

# The hashes of the sample and of the model say more than these do.
_SETTLED_BY_CONTENT = ("sample", "per_label", "tokenizer")
# `none` has no use for these, so its runs serve whatever they are.
_STEER_METHODS = ("match", "protect", "plugins", "spacy_model")
# The job's own number of epochs is what comes of these.
_SETTLED_BY_EPOCHS = ("epochs", "min_steps")


def content_of_run(
    job: Job, training: Training, model: str, outputs: list[str], sets: Mapping[str, str]
) -> dict[str, Any]:
    """`model` is a fingerprint, and `sets` holds the hash of each set that is scored."""
    left_out = {*_SETTLED_BY_CONTENT}
    if job.recipe.is_baseline:
        left_out.update(_STEER_METHODS)
    if not job.recipe.uses_model:
        left_out.add("llm")
    described = changed_settings(job.describe())
    settings = {name: value for name, value in described.items() if name not in left_out}
    trained = {name: v for name, v in asdict(training).items() if name not in _SETTLED_BY_EPOCHS}
    return {
        "job": settings,
        "training": {**trained, "model": model},
        "outputs": outputs,
        "trained_on": _digest_of(job.corpus),
        "scored_on": dict(sets),
    }


def key_of(content: dict[str, Any]) -> str:
    return store.digest(content)[:12]


def changed_settings(values: Mapping[str, Any]) -> dict[str, Any]:
    """Without the settings that are at their defaults, so that a new setting changes no key."""
    defaults = {name: default_of(one) for name, one in declared(Settings).items()}
    return {
        name: value
        for name, value in values.items()
        if name not in defaults or value != defaults[name]
    }


def _digest_of(corpus: Corpus) -> str:
    rows = [
        (
            corpus[position].text,
            corpus.spans_of(position),
            [values.string(position) for values in corpus.fields.values()],
        )
        for position in range(len(corpus))
    ]
    return store.digest([rows, {name: values.to_pylist() for name, values in corpus.kept.items()}])
