"""How a model is trained. The defaults are the papers'."""

from dataclasses import dataclass, replace
from typing import Any

from augment_core.errors import UsageError, choose


@dataclass(frozen=True)
class Training:
    model: str
    batch_size: int = 8
    learning_rate: float = 5e-5
    epochs: int = 10
    min_steps: int = 0  # epochs are added until there are this many
    warmup: float = 0.0  # as a share of all steps
    window: int = 512  # the most tokens that the model sees at once
    longest_output: int = 0  # of an answer or a summary, in tokens
    precision: str = "auto"

    def steps_per_epoch(self, examples: int) -> int:
        return -(-examples // self.batch_size)

    def epochs_for(self, examples: int) -> int:
        return max(self.epochs, -(-self.min_steps // self.steps_per_epoch(examples)))


DEFAULTS = {
    "qa": Training(
        "FacebookAI/roberta-base",
        12,
        3e-5,
        min_steps=200,
        warmup=0.1,
        window=384,
        longest_output=10,
    ),
    "ner": Training("google-bert/bert-base-uncased"),
    "summarization": Training("google-t5/t5-small", window=1024, longest_output=128),
}


def training_for(task: str, **changes: Any) -> Training:
    """The task's defaults, with those changes that are not None."""
    if task not in DEFAULTS:
        raise UsageError(f"trial serves {', '.join(DEFAULTS)}; not {task}.")
    training = replace(
        DEFAULTS[task], **{key: value for key, value in changes.items() if value is not None}
    )
    return replace(
        training, precision=choose("precision", training.precision, ("auto", "bf16", "fp32"))
    )
