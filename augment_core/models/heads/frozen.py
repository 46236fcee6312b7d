"""A classifier that is one linear layer over a frozen sentence encoder."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Self

import numpy as np
from safetensors.numpy import load_file, save_file

from augment_core.models.checkpoint import Checkpoint
from augment_core.models.encoder import SentenceEncoder, Vectors
from augment_core.models.hardware import Hardware
from augment_core.models.heads.classes import ClassScores, best_classes
from augment_core.models.heads.spec import Head, HeadSpec, Prediction, Scores, are_longer
from augment_core.models.pretrained import MODEL, AskedBy, find_file, identify, loading
from augment_core.text.units import Text, as_string

_LAYER_FILE = "classifier.safetensors"


@lru_cache(maxsize=1)
def _shared_encoder(name: str, version: str, window: int) -> SentenceEncoder:
    """Training changes no encoder, so the runs of a trial share one, and what it has encoded."""
    return SentenceEncoder(name, MODEL, window)


class FrozenHead(Head):
    elsewhere = (
        f"sentence-transformers loads this folder. `{_LAYER_FILE}` holds the linear layer that "
        "turns its normalised vectors into a score for each class, in the order above."
    )

    def __init__(self, spec: HeadSpec, encoder: SentenceEncoder, layer: Scores | None) -> None:
        self.spec, self.encoder, self.model = spec, encoder, encoder.model
        self.layer = layer  # a row for each class: its weights, and last its bias
        self._encode = encoder.remembered_vectors if layer is None else encoder.vectors

    @classmethod
    def start(cls, spec: HeadSpec, checkpoint: Checkpoint) -> Self:
        name = checkpoint.name
        return cls(spec, _shared_encoder(name, identify(name).version, spec.window), None)

    @classmethod
    def load(cls, spec: HeadSpec, name: str, asked_by: AskedBy = MODEL) -> Self:
        with loading(name, asked_by):
            layer = load_file(find_file(name, _LAYER_FILE) or Path(name, _LAYER_FILE))
            weights = np.column_stack([layer["weight"], layer["bias"]])
        return cls(spec, SentenceEncoder(name, asked_by, spec.window), weights)

    def to(self, hardware: Hardware) -> Head:
        self.encoder.hardware = hardware
        return super().to(hardware)

    def save(self, folder: Path) -> None:
        assert self.layer is not None
        self.encoder.save(folder)
        layer = {"weight": self.layer[:, :-1].copy(), "bias": self.layer[:, -1].copy()}
        save_file(layer, folder / _LAYER_FILE)

    def vectors(self, texts: Sequence[Text]) -> Vectors:
        return self._encode(list(map(as_string, texts)))

    def scores(self, texts: Sequence[Text], questions: Sequence[str] = ()) -> list[ClassScores]:
        assert self.layer is not None
        found = logits_of(self.vectors(texts), self.layer)
        return list(map(ClassScores, found, self.are_cut(texts)))

    def decide(self, scores: ClassScores, temperature: float) -> Prediction:
        return best_classes(scores, self.spec, temperature)

    def are_cut(self, texts: Sequence[Text]) -> list[bool]:
        return are_longer(self.model.tokenizer, list(map(as_string, texts)), self.spec.window)


def logits_of(vectors: Vectors, layer: Scores) -> Scores:
    return vectors @ layer[:, :-1].T + layer[:, -1]
