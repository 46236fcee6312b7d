"""What a user asks of a trial."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from augment_core.base.errors import Option, UsageError
from augment_core.learning.evaluation import HeldOut
from augment_core.learning.schedules import Asked
from augment_core.settings import Settings

AUTO = "auto"
UNLABELLED = "unlabelled"
SEEDS = 5


@dataclass(frozen=True)
class Trial:
    inputs: Sequence[Any]
    held_out: dict[str, HeldOut]  # "eval" unless there are folds, and perhaps "test"
    settings: Settings  # those that every run shares
    asked: Asked
    recipes: Sequence[str]  # none at all means the task's default
    samples: Sequence[str | None]
    seeds: Sequence[int]
    folder: Path
    overwrite: bool = False
    workers: int | None = None
    save_model: Path | None = None
    unlabelled: Sequence[Any] = ()
    folds: int | None = None
    groups: Sequence[str] = ()  # the columns whose rows stay in one fold

    def __post_init__(self) -> None:
        eval_option, folds = Option("--eval"), Option("--folds")
        if ("eval" in self.held_out) == bool(self.folds):
            raise UsageError(
                "Give either ",
                eval_option,
                ", a set to score on, or ",
                folds,
                " to cross-validate.",
            )
        if self.folds and self.folds < 2:
            raise UsageError(folds, " must be at least 2.")
        if self.folds and self.settings.chunk:
            raise UsageError(
                folds, " scores whole texts, so it cannot go with ", Option("--chunk"), "."
            )
        if self.groups and not self.folds:
            raise UsageError(Option("--group"), " is for ", folds, ".")
        wanted = any(without_unlabelled(recipe) is not None for recipe in self.recipes)
        if wanted and not self.unlabelled:
            raise UsageError(
                Option("--compare", UNLABELLED), " needs texts: give ", Option("--unlabelled"), "."
            )


def seeds_from(first: int, count: int | None, folds: int | None) -> list[int]:
    """Folds give several scores by themselves."""
    return list(range(first, first + (count or (1 if folds else SEEDS))))


def without_unlabelled(recipe: str) -> str | None:
    """The rest of a recipe that starts with `unlabelled`, and None for any other recipe."""
    first, _, rest = recipe.partition("+")
    return (rest or "none") if first.strip().lower() == UNLABELLED else None
