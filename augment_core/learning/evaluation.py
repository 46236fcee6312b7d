"""Scoring a head on labelled examples that it was not trained on."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from augment_core.base.errors import plural
from augment_core.corpus.store import Corpus
from augment_core.learning.calibration import temperature_for
from augment_core.models.heads.spec import Head, Prediction
from augment_core.readers.model import Report
from augment_core.rows.draws import permutation
from augment_core.scoring.gold import Gold, Item, load_gold
from augment_core.scoring.score import measure_all
from augment_core.settings import Settings
from augment_core.tasks import TASKS
from augment_core.text.sameness import compared_form
from augment_core.text.tags import Scheme, encode

_USUAL_SPLITS = {"eval": "dev", "test": "test"}
_TEXTS_AT_ONCE = 1024
_BANDS = 4


class HeldOut(NamedTuple):
    inputs: Sequence[Any]
    sample: int | None = None
    split: str | None = None


class Evaluation(NamedTuple):
    predictions: dict[str, Any]  # by id, in the form that `score` reads
    scores: dict[str, float]
    # The mean confidence and the share of right rows in each quarter, the least sure first.
    by_confidence: list[dict[str, float]]
    outputs: list[Any]
    right: float  # how many rows are

    def temperature(self, head: Head) -> float:
        return temperature_for(head, self.outputs, self.right)


def load_held_out(
    name: str,
    given: HeldOut,
    trained_on: Sequence[Any],
    settings: Settings,
    corpus: Corpus,
    report: Report,
) -> Gold:
    """`name` is eval or test, and `corpus` is what `trained_on` holds."""
    options = replace(settings.reading, split=given.split, split_flag=f"--{name}-split")
    if _paths(given.inputs) & _paths(trained_on):  # then its train split is the training data
        options = replace(options, default_split=_USUAL_SPLITS[name])
    own = Report(notices=report.notices)
    gold = load_gold(given.inputs, options, own)
    if given.sample:
        chosen = np.sort(permutation(len(gold.items), "eval sample")[: given.sample])
        gold = gold._replace(items=[gold.items[index] for index in chosen])
    if not gold.class_names:  # then its numbers mean what those of the training data do
        gold = gold._replace(class_names=corpus.class_labels.get("label", ()))
    known = {compared_form(example.text) for example in corpus}
    if shared := sum(compared_form(item.text) in known for item in gold.items):
        report.notify(
            f"{own.files[0].name} shares {shared:,} of its ",
            f"{plural(len(gold.items), 'scored text')} with the training data. "
            "A text that is also trained on scores too high.",
        )
    return gold


def _paths(inputs: Sequence[Any]) -> set[Path]:
    return {Path(one).resolve() for one in inputs if isinstance(one, str | os.PathLike)}


def evaluate(head: Head, gold: Gold) -> Evaluation:
    outputs = []
    for first in range(0, len(gold.items), _TEXTS_AT_ONCE):
        items = gold.items[first : first + _TEXTS_AT_ONCE]
        outputs += head.scores([item.text for item in items], [item.question for item in items])
    found = [head.decide(own, head.spec.temperature) for own in outputs]
    predictions = {
        item.id: _as_scored(item, own) for item, own in zip(gold.items, found, strict=True)
    }
    metric, measured = TASKS[gold.task].metric, measure_all(gold, predictions, head.spec.lang)
    right = np.array(list(map(metric.share_right, measured)), float)
    confidence = np.array([own.confidence for own in found])
    bands = np.array_split(confidence.argsort(kind="stable"), min(_BANDS, len(found)))
    return Evaluation(
        predictions,
        metric.summarize(measured),
        [{"confidence": fmean(confidence[band]), "right": fmean(right[band])} for band in bands],
        outputs,
        float(right.sum()),
    )


def _as_scored(item: Item, prediction: Prediction) -> Any:
    if prediction.label is not None:
        return prediction.label
    if isinstance(item.text, str):
        return [
            {"start": start, "end": end, "label": kind} for start, end, kind in prediction.spans
        ]
    return encode(len(item.text), prediction.spans, Scheme())
