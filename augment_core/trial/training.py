"""How a model is trained: until it has converged, or as briefly as in the papers."""

from dataclasses import dataclass, replace
from typing import Any

from augment_core.base.errors import choose


@dataclass(frozen=True)
class Training:
    model: str
    batch_size: int = 8
    learning_rate: float = 5e-5
    head_rate_factor: float = 1.0  # the new head learns at this many times the rate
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


_PAPER = {
    "qa": Training(
        "FacebookAI/roberta-base",
        batch_size=12,
        learning_rate=3e-5,
        min_steps=200,
        warmup=0.1,
        window=384,
        longest_output=10,
    ),
    "ner": Training("google-bert/bert-base-uncased"),
    "summarization": Training("google-t5/t5-small", window=1024, longest_output=128),
    # The papers train no classifier. This is their NER schedule.
    "classification": Training("distilbert/distilbert-base-uncased"),
}
# docs/results.md has the learning curves behind these.
_CONVERGED = {
    "qa": _PAPER["qa"],
    "ner": replace(_PAPER["ner"], learning_rate=1e-4, min_steps=120, warmup=0.1),
    "summarization": replace(_PAPER["summarization"], learning_rate=3e-4, min_steps=80),
    # With many classes, a rate that is high enough for the head can wreck the layers below it.
    "classification": replace(
        _PAPER["classification"],
        batch_size=16,
        learning_rate=1e-4,
        head_rate_factor=10,
        min_steps=160,
        warmup=0.1,
    ),
}
SCHEDULES = {"converged": _CONVERGED, "paper": _PAPER}


def training_for(task: str, schedule: str, **flags: Any) -> Training:
    """The schedule's settings for the task, overridden by the flags that are not None."""
    schedule = choose("schedule", schedule, SCHEDULES)
    given = {name: value for name, value in flags.items() if value is not None}
    if "epochs" in given and schedule == "converged":
        given.setdefault("min_steps", 0)  # whoever asks for 3 epochs should get 3
    given["precision"] = choose(
        "precision", given.get("precision", "auto"), ("auto", "bf16", "fp32")
    )
    return replace(SCHEDULES[schedule][task], **given)
