"""Scores for a set of predictions, as a whole and by the length of the text."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from augment_core.base.errors import DataError, Option, UsageError, excerpt, first_few, plural
from augment_core.readers.model import Report
from augment_core.resources.splitter import load_splitter
from augment_core.scoring.gold import Gold, load_gold
from augment_core.scoring.predictions import load_predictions
from augment_core.settings import Settings
from augment_core.tasks import TASKS
from augment_core.tasks.metrics.spec import Guess, Language, Numbers, PredictionError
from augment_core.tasks.suspicious import note_suspicious_labels

RANGES = 5


def score_inputs(
    inputs: Iterable[Any],
    predictions: Any,
    settings: Settings,
    report: Report,
    *,
    ranges: int = 0,
    references: bool = False,
) -> dict[str, Any]:
    """The whole command: read the gold and the predictions, score them, and note what is amiss."""
    if references and not TASKS[settings.task].metric.takes_alternatives:
        raise UsageError(Option("--references"), " is for ", Option("--task", "summarization"), ".")
    gold = load_gold(inputs, replace(settings.reading, references=references), report)
    predicted = load_predictions(predictions, settings.reading, gold, report)
    result = score(gold, predicted, lang=settings.lang, ranges=ranges)
    for key, noun, fate in (
        ("missing_ids", "missing id", "counted as wrong"),
        ("unknown_ids", "unknown id", "ignored"),
    ):
        if ids := result[key]:
            report.notify(
                f"The predictions have {plural(len(ids), noun)}, {fate}: {first_few(ids)}"
            )
    labels = result.get("by_label", {})
    can_be_parted = settings.reading.schema.has_classes and not gold.class_form.is_multi_label
    note_suspicious_labels(labels, report, can_be_parted=can_be_parted)
    if unknown := [excerpt(label) for label, own in labels.items() if not own["gold"]]:
        report.notify(
            f"The gold has no example of {plural(len(unknown), 'predicted label')}: "
            f"{first_few(unknown)}. If one file has numbers and the other names, give ",
            Option("--labels"),
            ".",
        )
    return result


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
    metric = TASKS[gold.task].metric
    measured = measure_all(gold, predictions, lang)
    result = {
        "task": gold.task,
        "examples": len(measured),
        "scores": metric.summarize(measured),
        "missing_ids": [
            item.id for item in gold.items if as_guess(predictions.get(item.id)).value is None
        ],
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


def as_guess(prediction: Any) -> Guess:
    return prediction if isinstance(prediction, Guess) else Guess(prediction)


def measure_all(gold: Gold, predictions: Mapping[str, Any], lang: str = "en") -> list[Numbers]:
    """The numbers of each gold example, in order."""
    splitter = cache(lambda: load_splitter(lang, None))  # slow to load, and only ROUGE needs it
    language = Language(lang, lambda text: splitter().breaks(text))
    guesses = [as_guess(predictions.get(item.id)) for item in gold.items]
    measured: list[Numbers] = []
    try:
        for numbers in TASKS[gold.task].metric.measure(gold, guesses, language):
            measured.append(numbers)
    except PredictionError as error:
        name = gold.items[len(measured)].id
        raise DataError(f"The prediction for id {name!r} ", error, ".") from error
    return measured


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
