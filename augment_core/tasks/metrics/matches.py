"""Precision, recall and F1 for tasks whose labels have names: classes and entity types."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple


class Matches(NamedTuple):
    """One example's labels, with a name for each entity or class."""

    right: list[str]
    predicted: list[str]
    gold: list[str]
    is_exact: bool


def micro_scores(measured: Sequence[Matches]) -> dict[str, float]:
    return _scores(*(counts.total() for counts in _counts(measured)))


def scores_by_label(measured: Sequence[Matches]) -> dict[str, dict[str, float]]:
    right, predicted, gold = _counts(measured)
    return {
        label: {
            "gold": gold[label],
            "predicted": predicted[label],
            **_scores(right[label], predicted[label], gold[label]),
        }
        for label in sorted(gold | predicted)
    }


def macro_f1(measured: Sequence[Matches]) -> float:
    """Over the labels that are in the gold or were predicted, as in scikit-learn and seqeval."""
    return fmean([own["f1"] for own in scores_by_label(measured).values()] or [0.0])


def _counts(measured: Sequence[Matches]) -> tuple[Counter[str], Counter[str], Counter[str]]:
    return (
        Counter(label for one in measured for label in one.right),
        Counter(label for one in measured for label in one.predicted),
        Counter(label for one in measured for label in one.gold),
    )


def _scores(right: int, predicted: int, gold: int) -> dict[str, float]:
    return {
        "precision": 100 * right / predicted if predicted else 0.0,
        "recall": 100 * right / gold if gold else 0.0,
        "f1": 200 * right / (predicted + gold) if right else 0.0,
    }
