"""What the trial needs from each task, and the part of it that they share."""

from collections.abc import Iterator, Sequence
from typing import Any

from transformers import AutoTokenizer

from augment_core.corpus.store import Corpus
from augment_core.example import Example
from augment_core.scoring.gold import Item
from augment_core.trial.training import Training

Asked = tuple[Example, str]  # a row, and its question if it has one
_TOKENS_PER_BATCH = 2048


class Learner:
    def __init__(
        self, training: Training, corpus: Corpus, lang: str, **tokenizer_options: Any
    ) -> None:
        self.training, self.lang = training, lang
        self.tokenizer = AutoTokenizer.from_pretrained(training.model, **tokenizer_options)

    def new_model(self) -> Any:
        raise NotImplementedError

    def features(self, rows: list[Asked]) -> dict[str, Any]:
        """The tensors of one training step."""
        raise NotImplementedError

    def predict(self, model: Any, items: list[Item]) -> dict[str, Any]:
        """Predictions by id, in the form that `score` reads."""
        raise NotImplementedError

    def batches(self, encoded: Any, device: Any) -> Iterator[tuple[Sequence[int], Any]]:
        """Padded batches of encoded texts, with their indices. Like lengths go together."""
        lengths = [len(ids) for ids in encoded["input_ids"]]
        order = sorted(range(len(lengths)), key=lambda index: -lengths[index])
        names = [name for name in self.tokenizer.model_input_names if name in encoded]
        while order:
            size = max(1, _TOKENS_PER_BATCH // lengths[order[0]])
            indices, order = order[:size], order[size:]
            columns = {name: [encoded[name][index] for index in indices] for name in names}
            yield indices, self.tokenizer.pad(columns, return_tensors="pt").to(device)
