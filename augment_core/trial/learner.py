"""What the trial needs from each task, and the part of it that they share."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
from transformers import AutoTokenizer

from augment_core.corpus.store import Corpus
from augment_core.rows.example import Example
from augment_core.scoring.gold import Item
from augment_core.text.units import Text
from augment_core.trial.padding import Tensors
from augment_core.trial.training import Training

_TOKENS_PER_BATCH = 2048


class Learner:
    model_class: Any
    # Whether training drives the loss to nearly zero, so that a high one means too few steps.
    fits_its_data = True

    def __init__(
        self, training: Training, corpus: Corpus, lang: str, **tokenizer_options: Any
    ) -> None:
        self.training, self.lang = training, lang
        self.tokenizer = AutoTokenizer.from_pretrained(training.model, **tokenizer_options)
        self.tokenizer.padding_side = "right"
        # What the whole input, and not a run's sample, decides about the model's outputs.
        self.outputs: list[str] = []

    def new_model(self) -> Any:
        # A checkpoint saved in half precision would otherwise train in it, and lose small updates.
        return self.model_class.from_pretrained(
            self.training.model, dtype=torch.float32, **self.model_options()
        )

    def model_options(self) -> dict[str, Any]:
        return {}

    def features(self, rows: list[Example], sample: Corpus) -> Tensors:
        """The tensors of one training step. The rows were made from `sample`."""
        raise NotImplementedError

    def predict(self, model: Any, items: list[Item]) -> dict[str, Any]:
        """Predictions by id, in the form that `score` reads."""
        raise NotImplementedError

    def count_cut(self, texts: list[Text]) -> int:
        """How many texts lose their end to the window."""
        return 0

    def needs_windows(self, texts: list[Text]) -> bool:
        """Whether some text is tagged in several windows."""
        return False

    def batches(self, encoded: Any, device: Any) -> Iterator[tuple[Sequence[int], Any]]:
        """Padded batches of encoded texts, with their indices. Like lengths go together."""
        lengths = [len(ids) for ids in encoded["input_ids"]]
        order = sorted(range(len(lengths)), key=lambda index: -lengths[index])
        names = [name for name in self.tokenizer.model_input_names if name in encoded]
        while order:
            size = max(1, _TOKENS_PER_BATCH // lengths[order[0]])
            indices, order = order[:size], order[size:]
            columns = {name: [encoded[name][index] for index in indices] for name in names}
            padded = self.tokenizer.pad(columns, return_tensors="pt")
            yield indices, padded.to(device)

    def count_longer_than_window(self, texts: list[str]) -> int:
        window = self.training.window
        encoded = self.tokenizer(texts, truncation=True, max_length=window + 1)
        return sum(1 for ids in encoded["input_ids"] if len(ids) > window)


def labelled_head(names: list[str]) -> dict[str, Any]:
    """Options for a model whose outputs have these names."""
    return {
        "id2label": dict(enumerate(names)),
        "label2id": {name: number for number, name in enumerate(names)},
        "ignore_mismatched_sizes": True,
    }
