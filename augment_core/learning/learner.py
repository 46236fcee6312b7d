"""A learner: the model to start from, its head and its schedule, settled for a corpus."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from augment_core.base.errors import Option, UsageError, first_few
from augment_core.learning.meanings import meanings_of
from augment_core.learning.schedules import (
    Asked,
    as_asked_of_a_student,
    choices_for,
    model_for,
    training_for,
)
from augment_core.models.checkpoint import Checkpoint, inspect
from augment_core.models.hardware import Hardware
from augment_core.models.heads import KIND_OF_HEAD, head_class, require_extra
from augment_core.models.heads.spec import Head, HeadSpec
from augment_core.models.pretrained import MODEL, quiet_transformers
from augment_core.readers.model import Report
from augment_core.settings import Settings
from augment_core.tasks import TASKS
from augment_core.tasks.defaults import Choice, Outputs, Schedule, Training


@dataclass(frozen=True)
class Learner:
    checkpoint: Checkpoint
    training: Training
    spec: HeadSpec
    hardware: Hardware
    student: Training | None  # for learning from unlabelled text

    def start(self, seed: int) -> Head:
        # Before the new head is drawn, so that all recipes start alike.
        quiet_transformers().set_seed(seed % 2**32)
        head = head_class(self.training.head).start(self.spec, self.checkpoint)
        head.other_windows = self.training.other_windows
        return head.to(self.hardware)

    @property
    def passes(self) -> int:
        """How often a text goes through the model."""
        return len(self.spec.labels) if self.training.asks_for_labels else 1

    def steps_of_student(self, examples: int) -> int:
        """No fewer than its teacher's, or it would not get through a large labelled set."""
        assert self.student
        return max(self.student.min_steps, self.training.steps_for(examples))

    def as_long_as_a_student(self) -> "Learner":
        """For a fair comparison, in which longer training is not taken for a gain."""
        if self.student is None or not self.training.has_steps:
            return self
        steps = max(self.training.min_steps, self.student.min_steps)
        return self.trained_by(replace(self.training, min_steps=steps))

    def trained_by(self, training: Training) -> "Learner":
        spec = replace(
            self.spec,
            head=training.head,
            window=training.window,
            longest_output=training.longest_output,
            valid_tags=training.valid_tags,
            temperature=head_class(training.head).usual_temperature,
        )
        return replace(self, training=training, spec=spec)


class Start(NamedTuple):
    """What is settled before any data is read, so that a mistake is told at once."""

    settings: Settings
    asked: Asked
    checkpoint: Checkpoint
    choices: list[Choice]
    usual_choices: list[Choice]  # had no option of fine-tuning been given
    reads_only_english: bool  # although the data is in another language

    def learner(
        self, outputs: Outputs, examples: int, hardware: Hardware, report: Report
    ) -> Learner:
        training = training_for(self.choices, len(outputs.labels), examples)
        self._note_side_effects(training, len(outputs.labels), examples, report)
        meanings = meanings_of(outputs.labels, self.asked.describe)
        spec = HeadSpec("", 0, self.settings.lang, meanings=meanings, **outputs._asdict())
        if self.reads_only_english:
            report.notify(
                f"{self.checkpoint.name} was trained on English. For other text, give ",
                MODEL,
                " one that knows its language.",
            )
        if not training.in_parts:
            spec = replace(spec, usual_words=0)
        if training.asks_for_labels:
            _note_questions(spec, report)
        student = TASKS[self.settings.task].defaults.student
        taught = student and as_asked_of_a_student(student.training, self.asked, self.checkpoint)
        return Learner(self.checkpoint, training, spec, hardware, taught).trained_by(training)

    def _note_side_effects(
        self, training: Training, labels: int, examples: int, report: Report
    ) -> None:
        """People lower the epochs to save time, and do not expect another kind of model."""
        asked, choices = self.asked, self.usual_choices
        if training.has_steps and not training_for(choices, labels, examples).has_steps:
            report.notify(
                "Because of ",
                asked.of_fine_tuning[0],
                ", the whole model is fine-tuned. By default, only a linear layer would be "
                "trained on this data, which is much faster.",
            )
        alike = [one for one in choices if one.training.head == training.head]
        usual = training_for(alike, labels, examples).min_steps
        if asked.min_steps is None and 2 * training.steps_for(examples) < usual:
            report.notify(
                Option("--epochs", asked.epochs),
                f" gives less than half of the usual {usual} steps, so expect a weak model.",
            )

    def settings_for(self, recipe: str) -> Settings:
        return with_recipe(self.settings, recipe, self.checkpoint.name)


def with_recipe(settings: Settings, recipe: str, model: str) -> Settings:
    """The mask token and every length follow the model's tokenizer."""
    uses_tokenizer = settings.max_length or settings.chunk or "masking" in recipe.lower()
    return replace(settings, method=recipe, tokenizer=model if uses_tokenizer else None)


def _note_questions(spec: HeadSpec, report: Report) -> None:
    if codes := [label for label in spec.labels if label and label not in spec.meanings]:
        report.notify(
            f"The model is asked for each type in plain words, and {first_few(codes)} may be "
            "mere codes. It learns better with words, as in ",
            Option("--describe", {codes[0]: "drug name"}),
            ".",
        )


def find_start(command: str, settings: Settings, asked: Asked, schedule: Schedule) -> Start:
    require_extra(command)
    checkpoint = inspect(model_for(schedule, asked, settings.lang))
    choices = choices_for(schedule, asked, checkpoint)
    writes = KIND_OF_HEAD[schedule.plain.head] == "Seq2SeqLM"
    if writes and not checkpoint.config.get("is_encoder_decoder"):
        raise UsageError(
            MODEL,
            f" {checkpoint.name!r} cannot be trained for {settings.task}, which needs a "
            f"sequence-to-sequence model such as {schedule.model}.",
        )
    is_amiss = settings.lang != "en" and not asked.model and not schedule.multilingual_model
    usual = choices_for(schedule, asked.without_fine_tuning(), checkpoint)
    return Start(settings, asked, checkpoint, choices, usual, is_amiss)
