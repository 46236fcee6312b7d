"""A sentence encoder: one vector of length 1 for each text."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from augment_core.base.errors import require
from augment_core.models.hardware import Hardware
from augment_core.models.pretrained import MODEL, AskedBy, loading, quiet_transformers

Vectors = NDArray[np.float32]

_BATCH = 64


class SentenceEncoder:
    def __init__(self, name: str, asked_by: AskedBy = MODEL, window: int | None = None) -> None:
        library = require("sentence_transformers", "train", asked_by)
        quiet_transformers(asked_by)
        with loading(name, asked_by):
            self.model = library.SentenceTransformer(name, device="cpu", trust_remote_code=False)
        self.model.float()
        if window:
            self.model.max_seq_length = window
        self.hardware = Hardware()
        self._remembered: dict[Hardware, dict[str, Vectors]] = {}

    def vectors(self, texts: Sequence[str]) -> Vectors:
        import torch

        with torch.no_grad(), self.hardware.autocast():
            found = self.model.encode(
                list(texts),
                batch_size=_BATCH,
                device=self.hardware.device,
                show_progress_bar=False,
                normalize_embeddings=True,
            )
        return np.asarray(found, np.float32)

    def remembered_vectors(self, texts: Sequence[str]) -> Vectors:
        """For training, which meets the same texts in each epoch, round and run."""
        known = self._remembered.setdefault(self.hardware, {})
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            known.update(zip(new, self.vectors(new), strict=True))
        return np.stack([known[text] for text in texts])

    def save(self, folder: Path) -> None:
        self.model.save(str(folder), create_model_card=False)
