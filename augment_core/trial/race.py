"""`--compare auto`: choosing a recipe from a shortlist, by halving it as seeds are added.

Halving over steps would be cheaper, but it rewards whatever learns fastest, not best.
"""

import math
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Any

from augment_core.trial.compare import BASELINE

AUTO = "auto"
SEEDS_BY_ROUND = (1, 2, 4)  # each round's seeds include those of the rounds before

DEFAULT_RECIPES = {
    "qa": "mosaic",
    "ner": "mosaic",
    "summarization": "mosaic",
    "classification": "eda",
}
# With p=0.5, the model also sees rows of natural length, like those that it is tested on.
SHORTLISTS = {
    "qa": (
        *("concat", "concat:p=0.5", "mosaic", "mosaic:p=0.5"),
        *("masking", "xrd", "xri", "eda:p=0.5"),
    ),
    "ner": (
        *("new-names", "new-names+concat:p=0.5", "mention-replace", "token-replace"),
        *("concat:p=0.5", "mosaic", "mosaic:p=0.5", "eda:p=0.5"),
    ),
    "summarization": ("concat", "concat:p=0.5", "xri", "xri:p=0.5"),
    "classification": ("eda", "eda:p=0.5", "sr", "ri", "rs", "rd", "masking", "masking:p=0.5"),
}
# These join a shortlist when there is an --llm to write them.
WRITTEN_BY_LLM = {"classification": ("rewrite:k=2,p=0.5",)}

# Given recipes and seeds, each recipe's score on the eval set with each seed.
Scorer = Callable[[Sequence[str], Sequence[int]], dict[str, list[float]]]


def race(recipes: Sequence[str], first_seed: int, scores_of: Scorer) -> list[dict[str, Any]]:
    """The rounds. The last one keeps only the winner. `none` runs in each, and is never dropped."""
    rounds = []
    for count in SEEDS_BY_ROUND:
        seeds = list(range(first_seed, first_seed + count))
        scores = scores_of([BASELINE, *recipes], seeds)
        means = {recipe: fmean(own) for recipe, own in scores.items()}
        ranked = sorted(set(means) - {BASELINE}, key=lambda name: (-means[name], name))
        recipes = ranked[: 1 if count == SEEDS_BY_ROUND[-1] else math.ceil(len(ranked) / 2)]
        rounds.append({"seeds": seeds, "means": means, "kept": recipes})
    return rounds


def runs_after_first_round(recipes: int) -> int:
    second = math.ceil(recipes / 2)
    third = math.ceil(second / 2)
    one, two, three = SEEDS_BY_ROUND
    return (second + 1) * (two - one) + (third + 1) * (three - two)
