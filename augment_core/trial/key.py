"""What a run's result depends on. Its hash is the key under which the run is stored."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from augment_core.base.declare import declared, default_of
from augment_core.corpus.store import Corpus
from augment_core.job.job import Job
from augment_core.learning.learner import Learner
from augment_core.settings import Settings
from augment_core.text.units import Text
from augment_core.trial import store

# The hashes of the sample and of the model say more than these do.
_SETTLED_BY_CONTENT = ("sample", "per_label", "tokenizer")
# `none` has no use for these, so its runs serve whatever they are.
_STEER_METHODS = ("match", "protect", "plugins", "spacy_model")
# The job's own number of epochs is what comes of these.
_SETTLED_BY_EPOCHS = ("epochs", "min_steps")


def content_of_run(
    job: Job, learner: Learner, model: str, unlabelled: Sequence[Text], sets: Mapping[str, bytes]
) -> dict[str, Any]:
    """`model` is its version, and `sets` holds the file of each set that is scored."""
    left_out = {*_SETTLED_BY_CONTENT}
    if job.recipe.is_baseline:
        left_out.update(_STEER_METHODS)
    if not job.recipe.uses_model:
        left_out.add("llm")
    described = changed_settings(job.describe())
    training = {**asdict(learner.training), **learner.hardware._asdict(), "model": model}
    spec = learner.spec
    content = {
        "job": {name: value for name, value in described.items() if name not in left_out},
        "training": {name: v for name, v in training.items() if name not in _SETTLED_BY_EPOCHS},
        "outputs": [
            spec.labels,
            spec.meanings,
            spec.is_multi_label,
            spec.may_be_empty,
            spec.usual_words,
        ],
        "trained_on": _digest_of(job.corpus),
        "scored_on": {name: hashlib.sha256(file).hexdigest() for name, file in sets.items()},
    }
    if unlabelled and learner.student:
        content |= {"unlabelled": store.digest(unlabelled), "student": asdict(learner.student)}
    return content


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
