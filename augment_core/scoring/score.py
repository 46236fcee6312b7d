"""Scores for a set of predictions, as a whole and by the length of the text."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from typing import Any

from augment_core.base.errors import DataError
from augment_core.scoring.gold import Gold
from augment_core.scoring.metrics import METRICS, measure_all

RANGES = 5


def range_limits(lengths: Sequence[int], count: int) -> list[int]:
    """The longest length in each range but the last. Ranges fill equally, as far as ties allow."""
    ordered = sorted(lengths)
    limits = {ordered[max(0, len(ordered) * part // count - 1)] for part in range(1, count)}
    return sorted(limits - {ordered[-1]})


def by_range(lengths: Sequence[int], limits: Sequence[int]) -> list[list[int]]:
    """The indices of the lengths in each range."""
    groups: list[list[int]] = [[] for _ in range(len(limits) + 1)]
    for index, length in enumerate(lengths):
        groups[bisect_left(limits, length)].append(index)
    return groups


def score(
    gold: Gold, predictions: Mapping[str, Any], *, lang: str = "en", ranges: int = 0
) -> dict[str, Any]:
    """Every gold example counts; one with no prediction counts as wrong."""
    ids = {item.id for item in gold.items}
    if ids.isdisjoint(predictions):
        given = (
            f"the predictions have ids like {next(iter(predictions))!r}"
            if predictions
            else "there are none"
        )
        raise DataError(f"No prediction has a gold id such as {gold.items[0].id!r}: {given}.")
    metric = METRICS[gold.task]
    measured = measure_all(gold, predictions, lang)
    result = {
        "task": gold.task,
        "examples": len(measured),
        "scores": metric.summarize(measured),
        "missing_ids": [item.id for item in gold.items if predictions.get(item.id) is None],
        "unknown_ids": [name for name in predictions if name not in ids],
    }
    if metric.by_label:
        result["by_label"] = metric.by_label(measured)
    if ranges:
        lengths = [item.length for item in gold.items]
        result["by_length"] = [
            {
                "min_words": min(lengths[index] for index in group),
                "max_words": max(lengths[index] for index in group),
                "examples": len(group),
                "scores": metric.summarize([measured[index] for index in group]),
            }
            for group in by_range(lengths, range_limits(lengths, ranges))
        ]
    return result
