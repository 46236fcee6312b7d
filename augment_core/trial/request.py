"""What a user asks of a trial, and how the trial tells of its progress."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, Protocol

from augment_core.base.progress import Progress
from augment_core.settings import Settings
from augment_core.trial.training import Training


class HeldOut(NamedTuple):
    path: str
    sample: int | None
    split: str | None = None


@dataclass(frozen=True)
class Trial:
    inputs: Sequence[str]
    held_out: dict[str, HeldOut]  # "eval", and perhaps "test"
    settings: Settings  # those that every run shares
    training: Training
    recipes: Sequence[str]
    samples: Sequence[str | None]
    seeds: Sequence[int]
    folder: Path
    overwrite: bool = False
    window_is_given: bool = False  # a default window shrinks to fit the model
    workers: int | None = None
    save_model: Path | None = None

    def settings_for(self, recipe: str) -> Settings:
        """The mask token and every length follow the model's tokenizer."""
        uses_tokenizer = (
            self.settings.max_length or self.settings.chunk or "masking" in recipe.lower()
        )
        return replace(
            self.settings, method=recipe, tokenizer=self.training.model if uses_tokenizer else None
        )


class Watcher(Protocol):
    """Worker processes get a copy, and call it too."""

    def tell(self, line: str) -> None: ...

    def tell_notices(self, notices: Sequence[str]) -> None: ...

    def preparing(self, label: str) -> AbstractContextManager[Progress]:
        """Around the work of a language model for one run."""

    def running(
        self, label: str, steps: int, *, alone: bool
    ) -> AbstractContextManager[Callable[[int], None]]:
        """Around a run's training. What it gives is called with the number of steps done."""
