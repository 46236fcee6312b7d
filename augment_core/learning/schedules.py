"""From what a user asks for, and the task's defaults, to the way that a model is trained."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from augment_core.base.errors import Option, UsageError, choose
from augment_core.models.checkpoint import SENTENCE_ENCODER, Checkpoint
from augment_core.models.hardware import PRECISIONS
from augment_core.settings import MOST_EPOCHS
from augment_core.tasks import Task
from augment_core.tasks.defaults import Choice, Schedule, Training

SCHEDULES = ("converged", "paper")
_OF_FINE_TUNING = ("epochs", "min_steps", "batch_size", "learning_rate")
_LEAST = {
    "epochs": 1,
    "min_steps": 0,
    "batch_size": 1,
    "learning_rate": 0,
    "window": 32,
    "longest_output": 2,
    "unlabelled_sample": 1,
}


@dataclass(frozen=True)
class Asked:
    """The training flags. None leaves the choice to the task."""

    model: str | None = None
    head: str | None = None
    schedule: str | None = None
    epochs: int | None = None
    min_steps: int | None = None
    batch_size: int | None = None
    learning_rate: float | None = None
    window: int | None = None
    longest_output: int | None = None
    precision: str = "auto"
    describe: Mapping[str, str] = field(default_factory=dict)
    unlabelled_sample: int | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "precision", choose("precision", self.precision, PRECISIONS))
        if self.schedule:
            object.__setattr__(self, "schedule", choose("schedule", self.schedule, SCHEDULES))
        for name, least in _LEAST.items():
            value, option = getattr(self, name), Option(f"--{name.replace('_', '-')}")
            kind = int | float if name == "learning_rate" else int
            if value is not None and not (isinstance(value, kind) and value >= least):
                raise UsageError(option, f" must be a number from {least} up, not {value!r}.")
        if (self.epochs or 0) > MOST_EPOCHS:
            raise UsageError(Option("--epochs"), f" can be {MOST_EPOCHS:,} at most.")

    @property
    def of_fine_tuning(self) -> list[Option]:
        """The options that were given, of those that a frozen model has no use for."""
        given = (name for name in _OF_FINE_TUNING if getattr(self, name) is not None)
        return [Option(f"--{name.replace('_', '-')}") for name in given]

    def without_fine_tuning(self) -> "Asked":
        return replace(self, epochs=None, min_steps=None, batch_size=None, learning_rate=None)


def schedule_for(task: Task, asked: Asked) -> Schedule:
    return task.defaults.paper if asked.schedule == "paper" else task.defaults.converged


def model_for(schedule: Schedule, asked: Asked, lang: str) -> str:
    multilingual = schedule.multilingual_model if lang != "en" else None
    return asked.model or multilingual or schedule.model


def choices_for(schedule: Schedule, asked: Asked, checkpoint: Checkpoint) -> list[Choice]:
    """The ways in which this model can be trained as asked. The data decides among them."""
    heads = dict.fromkeys(choice.training.head for choice in schedule.choices)
    head = asked.head and choose("head", asked.head, heads)
    earlier = checkpoint.note.get("head", {}).get("head")
    choices = [
        choice._replace(training=_as_asked(choice.training, asked, checkpoint))
        for choice in schedule.choices
        if choice.trained_as in (None, checkpoint.kind)
        # A model of ours that has learnt to be asked can go on with that.
        or (choice.training.head == earlier and len(heads) > 1)
    ]
    if head and not (choices := [choice for choice in choices if choice.training.head == head]):
        kind = next(one.trained_as for one in schedule.choices if one.training.head == head)
        needs = (
            "a sentence encoder" if kind == SENTENCE_ENCODER else "a model that answers questions"
        )
        raise UsageError(Option("--head", head), f" needs {needs}, and {checkpoint.name} is none.")
    if asked.of_fine_tuning:
        choices = [choice for choice in choices if choice.training.has_steps]
    if not choices:
        raise UsageError(Option("--head", head), " takes no epochs, steps, batch size or rate.")
    return choices


def training_for(choices: list[Choice], labels: int, examples: int) -> Training:
    suiting = (one for one in choices if one.suits(labels, examples))
    return next(suiting, choices[-1]).training


def as_asked_of_a_student(training: Training, asked: Asked, checkpoint: Checkpoint) -> Training:
    """Epochs count passes over the labelled examples, so they are the teacher's alone."""
    return _as_asked(training, replace(asked, epochs=None), checkpoint)


def _as_asked(training: Training, asked: Asked, checkpoint: Checkpoint) -> Training:
    names = (*_OF_FINE_TUNING, "window", "longest_output")
    given = {name: value for name in names if (value := getattr(asked, name)) is not None}
    if asked.epochs and asked.schedule != "paper":
        given.setdefault("min_steps", 0)  # whoever asks for 3 epochs should get 3
    training = replace(training, **given)
    limit = checkpoint.most_tokens or training.window
    if (asked.window or 0) > limit:
        raise UsageError(
            Option("--window", asked.window),
            f" is more than the {limit} tokens that {checkpoint.name} can read.",
        )
    return replace(training, window=min(training.window, limit))
