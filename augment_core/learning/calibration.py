"""Setting a head's temperature, so that its mean confidence is its share of right rows."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

from augment_core.models.heads.spec import Head

_COLDEST, _WARMEST = 0.1, 100.0
_HALVINGS = 12


def mean_confidence(head: Head, scores: Sequence[Any], temperature: float) -> float:
    return fmean(head.decide(own, temperature).confidence for own in scores)


def temperature_for(head: Head, scores: Sequence[Any], right: float) -> float:
    """`right` is how many of the scored rows are right."""
    share = (right + 1) / (len(scores) + 2)  # ten right rows out of ten do not make it certain
    cold, warm = _COLDEST, _WARMEST
    for _ in range(_HALVINGS):
        middle = (cold * warm) ** 0.5
        if mean_confidence(head, scores, middle) > share:
            cold = middle
        else:
            warm = middle
    return float(round(middle, 3))
