"""`--compare auto`: choosing a recipe from a shortlist, by halving it as seeds are added.

Halving over steps would be cheaper, but it rewards whatever learns fastest, not best.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

from augment_core.trial.compare import BASELINE

SEEDS_BY_ROUND = (1, 2, 4)  # each round's seeds include those of the rounds before

# Given recipes and seeds, each recipe's mean score on the eval set.
Scorer = Callable[[Sequence[str], Sequence[int]], dict[str, float]]


def race(recipes: Sequence[str], first_seed: int, scores_of: Scorer) -> list[dict[str, Any]]:
    """The rounds. The last one keeps only the winner. `none` runs in each, and is never dropped."""
    rounds = []
    for count in SEEDS_BY_ROUND:
        seeds = list(range(first_seed, first_seed + count))
        means = scores_of([BASELINE, *recipes], seeds)
        ranked = sorted(set(means) - {BASELINE}, key=lambda name: (-means[name], name))
        recipes = ranked[: 1 if count == SEEDS_BY_ROUND[-1] else math.ceil(len(ranked) / 2)]
        rounds.append({"seeds": seeds, "means": means, "kept": recipes})
    return rounds


def runs_after_first_round(recipes: int) -> int:
    second = math.ceil(recipes / 2)
    third = math.ceil(second / 2)
    one, two, three = SEEDS_BY_ROUND
    return (second + 1) * (two - one) + (third + 1) * (three - two)
