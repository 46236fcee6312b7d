"""How a model is trained for a task, unless the user says otherwise."""

from dataclasses import dataclass
from typing import NamedTuple


class Outputs(NamedTuple):
    """What a corpus decides about a model's outputs."""

    labels: tuple[str, ...] = ()  # its classes or entity types
    is_multi_label: bool = False
    may_be_empty: bool = False  # whether a question may have no answer, or a text no class
    usual_words: int = 0  # in a row, where a longer text can be read in parts


@dataclass(frozen=True)
class Training:
    head: str  # as models/heads/ names it
    batch_size: int = 8
    learning_rate: float = 5e-5
    head_rate_factor: float = 1.0  # the new head learns at this many times the rate
    epochs: int = 10
    min_steps: int = 0  # epochs are added until there are this many
    warmup: float = 0.0  # as a share of all steps
    window: int = 512  # the most tokens that the model sees at once
    longest_output: int = 0  # of an answer or a summary, in tokens
    valid_tags: bool = False  # whether an entity must open with B-
    in_parts: bool = False  # whether a long text is read in parts of the training rows' length
    other_windows: int | None = None  # that lack the answer, of each row; None is all

    @property
    def has_steps(self) -> bool:
        """A frozen encoder's one layer is fitted at once."""
        return self.head != "frozen"

    @property
    def asks_for_labels(self) -> bool:
        """Whether each text goes through the model once for each label."""
        return self.head == "asking"

    def steps_per_epoch(self, examples: int) -> int:
        return -(-examples // self.batch_size)

    def epochs_for(self, examples: int) -> int:
        return max(self.epochs, -(-self.min_steps // self.steps_per_epoch(examples)))

    def steps_for(self, examples: int) -> int:
        return self.epochs_for(examples) * self.steps_per_epoch(examples)


class Choice(NamedTuple):
    """A way of training, and when it is the one to take."""

    training: Training
    trained_as: str | None = None  # the kind of checkpoint that it needs
    most_labels: float = float("inf")
    least_per_label: int = 0  # examples, on average

    def suits(self, labels: int, examples: int) -> bool:
        return labels <= self.most_labels and examples >= self.least_per_label * labels


class Schedule(NamedTuple):
    model: str
    choices: tuple[Choice, ...]  # the first that suits is taken, and the last suits all
    multilingual_model: str | None = None
    compare: str = "mosaic"  # the recipe that a trial tries, if none is named

    @property
    def plain(self) -> Training:
        """How a model is trained that knows nothing of the task."""
        return self.choices[-1].training

    @classmethod
    def of(cls, model: str, training: Training, compare: str = "mosaic") -> "Schedule":
        return cls(model, (Choice(training),), compare=compare)


class Student(NamedTuple):
    """The model that learns from a teacher's labels."""

    texts: int  # how many unlabelled ones are sampled
    training: Training


class Defaults(NamedTuple):
    converged: Schedule  # docs/results.md has the runs behind it
    paper: Schedule
    format_2: Schedule  # what `converged` means in a trial folder of that format
    shortlist: tuple[str, ...]  # for --compare auto
    shortlist_with_llm: tuple[str, ...] = ()
    student: Student | None = None  # if the task can learn from unlabelled text
