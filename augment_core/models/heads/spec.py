"""What a head is: it encodes rows for training, and turns a model's output into labels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from augment_core.models.checkpoint import Checkpoint
from augment_core.models.hardware import Hardware
from augment_core.models.pretrained import MODEL, AskedBy
from augment_core.text.units import Span, Text

Scores = NDArray[np.floating[Any]]


@dataclass(frozen=True)
class HeadSpec:
    """All that a head needs besides its weights. A saved model's note holds it."""

    head: str
    window: int  # the most tokens that the model sees at once
    lang: str = "en"
    labels: tuple[str, ...] = ()  # the classes or the entity types
    meanings: Mapping[str, str] = field(default_factory=dict)  # labels in plain words
    is_multi_label: bool = False
    may_be_empty: bool = False  # whether a question may have no answer, or a text no class
    usual_words: int = 0  # a longer text is tagged in parts that end where its sentences do
    longest_output: int = 0  # of an answer or a summary, in tokens
    valid_tags: bool = True  # whether an entity must open with B-
    temperature: float = 1.0  # above 1, it lowers every confidence; it changes no label


class Lesson(NamedTuple):
    """One training row."""

    text: Text
    spans: Sequence[Span] = ()
    companion: str = ""  # a question or a summary
    classes: tuple[str, ...] = ()


class Prediction(NamedTuple):
    label: Any  # a class or a list of them, an answer, a summary; None for entities
    confidence: float  # the chance that the whole row is right
    margin: float  # the lower, the more a person's label would teach
    spans: Sequence[Span] = ()  # over the text's own characters or tokens
    span_confidences: Sequence[float] = ()
    is_cut: bool = False  # whether the text was longer than the model could read

    @property
    def classes(self) -> tuple[str, ...]:
        return tuple(self.label) if isinstance(self.label, list) else (self.label,)


class Head:
    elsewhere: str  # for the card: how other programs can use the saved folder
    # What a few-shot model of this kind needs, if there is nothing to calibrate it on.
    usual_temperature = 1.0
    # Whether training drives the loss to nearly zero, so that a high one means too few steps.
    fits_its_data = True

    spec: HeadSpec
    model: Any
    hardware = Hardware()
    # Of a training row's windows that lack its answer, how many are trained on. None is all.
    other_windows: int | None = None

    @classmethod
    def start(cls, spec: HeadSpec, checkpoint: Checkpoint) -> "Head":
        """A head that is ready to be trained, on the CPU."""
        raise NotImplementedError

    @classmethod
    def load(cls, spec: HeadSpec, name: str, asked_by: AskedBy = MODEL) -> "Head":
        """A trained head, on the CPU."""
        raise NotImplementedError

    def to(self, hardware: Hardware) -> "Head":
        self.hardware = hardware
        self.model.to(hardware.device)
        return self

    def save(self, folder: Path) -> None:
        raise NotImplementedError

    def scores(self, texts: Sequence[Text], questions: Sequence[str] = ()) -> list[Any]:
        """The model's output for each text. Deciding is apart, so that calibrating is cheap."""
        raise NotImplementedError

    def decide(self, scores: Any, temperature: float) -> Prediction:
        raise NotImplementedError

    def predict(self, texts: Sequence[Text], questions: Sequence[str] = ()) -> list[Prediction]:
        found = self.scores(texts, questions) if texts else []
        return [self.decide(scores, self.spec.temperature) for scores in found]

    def are_cut(self, texts: Sequence[Text]) -> list[bool]:
        """Which texts lose their end to the window."""
        return [False] * len(texts)


def log_softmax(scores: Scores) -> Scores:
    shifted: Scores = scores - scores.max(-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(-1, keepdims=True))  # type: ignore[no-any-return, unused-ignore]


def are_longer(tokenizer: Any, texts: Sequence[str], window: int) -> list[bool]:
    """A token has a byte at least, so short texts need no tokenizing."""
    room = window - tokenizer.num_special_tokens_to_add()
    return [
        len(text.encode()) >= room
        and len(tokenizer(text, truncation=True, max_length=window + 1)["input_ids"]) > window
        for text in texts
    ]
