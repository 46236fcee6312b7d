"""Merging the QA predictions of several models (xEDA, sections 4.3 and 5.3)."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from augment_core.base.errors import DataError
from augment_core.rows.draws import permutation
from augment_core.scoring.gold import Gold
from augment_core.scoring.score import by_range, measure_all, range_limits
from augment_core.tasks.metrics.answers import METRIC, normalize
from augment_core.tasks.metrics.spec import Numbers

Answers = Mapping[str, str]
FOLDS = 5


def vote(models: Sequence[Answers]) -> dict[str, str]:
    """The most common answer after normalising. A tie goes to the earliest model in it."""
    merged = {}
    for name in dict.fromkeys(name for model in models for name in model):
        answers = [model[name] for model in models if name in model]
        votes = Counter(map(normalize, answers))
        merged[name] = max(answers, key=lambda answer: votes[normalize(answer)])
    return merged


class Choice(NamedTuple):
    """The model for each range of context lengths."""

    limits: list[int]
    models: list[int]

    def model_for(self, length: int) -> int:
        return self.models[bisect_left(self.limits, length)]

    def apply(self, data: Gold, models: Sequence[Answers]) -> dict[str, str]:
        """Where the chosen model gave no answer, the question stays out."""
        chosen = ((item.id, models[self.model_for(item.length)]) for item in data.items)
        return {name: model[name] for name, model in chosen if name in model}


def fit_adaptive(
    gold: Gold, models: Sequence[Answers], ranges: int
) -> tuple[Choice, dict[str, Any]]:
    """The choice, with its score on the set it was fitted to and a cross-validated one."""
    lengths = [item.length for item in gold.items]
    measured = [measure_all(gold, model) for model in models]
    everything = range(len(lengths))

    def fit(indices: Sequence[int]) -> Choice:
        known = [lengths[index] for index in indices]
        limits = range_limits(known, ranges)
        groups = [[indices[at] for at in group] for group in by_range(known, limits)]
        return Choice(limits, [_best(measured, group) for group in groups])

    def outcome(choice: Choice, indices: Sequence[int]) -> list[Numbers]:
        return [measured[choice.model_for(lengths[index])][index] for index in indices]

    # Questions on one context share its length and its quirks, so they stay in one fold.
    contexts = list(dict.fromkeys(str(item.text) for item in gold.items))
    if len(contexts) < 2:
        raise DataError("The adaptive strategy needs a labelled set with more than one context.")
    fold_of = {
        contexts[at]: turn % FOLDS for turn, at in enumerate(permutation(len(contexts), "folds"))
    }
    folds = [fold_of[str(item.text)] for item in gold.items]
    held_out: list[Numbers] = []
    for fold in range(min(FOLDS, len(contexts))):
        choice = fit([index for index in everything if folds[index] != fold])
        held_out += outcome(choice, [index for index in everything if folds[index] == fold])

    choice, summarize = fit(everything), METRIC.summarize
    return choice, {
        "fitted": summarize(outcome(choice, everything)),
        "cross_validated": summarize(held_out),
    }


def _best(measured: list[list[Numbers]], indices: list[int]) -> int:
    """By the mean of exact match and F1, as in the paper. A tie goes to the earlier model."""
    totals = [sum(sum(model[index]) for index in indices) for model in measured]
    return totals.index(max(totals))
