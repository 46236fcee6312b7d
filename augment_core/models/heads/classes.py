"""What the two classifiers share: from classes to a table, and from scores to classes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from augment_core.base.ragged import Mask
from augment_core.models.heads.spec import HeadSpec, Lesson, Prediction, Scores, log_softmax


class ClassScores(NamedTuple):
    logits: Scores
    is_cut: bool = False


def class_table(lessons: Sequence[Lesson], labels: Sequence[str]) -> Mask:
    return np.array([[label in lesson.classes for label in labels] for lesson in lessons])


def best_classes(scores: ClassScores, spec: HeadSpec, temperature: float) -> Prediction:
    logits = scores.logits.astype(float) / temperature
    if not spec.is_multi_label:
        chances = np.exp(log_softmax(logits))
        second, first = np.sort(np.append(chances, 0))[-2:].tolist()
        return Prediction(spec.labels[logits.argmax()], first, first - second, is_cut=scores.is_cut)
    is_chosen = logits > 0
    if not spec.may_be_empty:
        is_chosen[logits.argmax()] = True
    log_chances = -np.logaddexp(0, np.where(is_chosen, -logits, logits))
    confidence = float(np.exp(log_chances.sum()))
    chosen = [label for label, is_in in zip(spec.labels, is_chosen, strict=True) if is_in]
    return Prediction(chosen, confidence, confidence, is_cut=scores.is_cut)
