"""Text classification. Where the labels are lists, each class is a question of yes or no."""

from typing import Any

import torch
from transformers import AutoModelForSequenceClassification

from augment_core.base.errors import DataError
from augment_core.corpus.store import Corpus
from augment_core.rows.example import Example
from augment_core.scoring.classes import class_names_of
from augment_core.scoring.gold import Item
from augment_core.text.units import Text, as_string
from augment_core.trial.learner import Learner, labelled_head
from augment_core.trial.padding import Tensors
from augment_core.trial.training import Training


class ClassificationLearner(Learner):
    model_class = AutoModelForSequenceClassification

    def __init__(self, training: Training, corpus: Corpus, lang: str) -> None:
        super().__init__(training, corpus, lang)
        labels = corpus.kept["label"].to_pylist()
        self._names = corpus.class_labels.get("label", ())
        self._is_multi_label = isinstance(labels[0], list)
        if self._names and -1 in labels:
            raise DataError("The training data has rows with no label (-1). Remove them first.")
        found = {name for label in labels for name in class_names_of(label, self._names)}
        if len(found) < 2:
            raise DataError("The training data has only one class, so there is nothing to learn.")
        # Shorter numbers first, so that the classes 0 to 11 keep their own numbers.
        self.outputs = list(self._names) or sorted(
            found, key=lambda name: (len(name) if name.isdecimal() else 0, name)
        )

    def model_options(self) -> dict[str, Any]:
        kind = "multi" if self._is_multi_label else "single"
        options = {**labelled_head(self.outputs), "problem_type": f"{kind}_label_classification"}
        return {**options, "pad_token_id": self.tokenizer.pad_token_id}

    def features(self, rows: list[Example], sample: Corpus) -> Tensors:
        encoded = self._encode([row.text for row in rows], padding=True, return_tensors="pt")
        is_of_class = torch.zeros(len(rows), len(self.outputs))
        for number, row in enumerate(rows):
            label = sample.kept["label"][row.sources[0]].as_py()
            for name in class_names_of(label, self._names):
                is_of_class[number, self.outputs.index(name)] = 1
        labels = is_of_class if self._is_multi_label else is_of_class.argmax(1)
        return {**encoded, "labels": labels}

    def predict(self, model: Any, items: list[Item]) -> dict[str, Any]:
        predictions: dict[str, Any] = dict.fromkeys(item.id for item in items)
        encoded = self._encode([item.text for item in items])
        for indices, batch in self.batches(encoded, model.device):
            for index, logits in zip(indices, model(**batch).logits.tolist(), strict=True):
                predictions[items[index].id] = self._label(logits)
        return predictions

    def count_cut(self, texts: list[Text]) -> int:
        return self.count_longer_than_window([as_string(text) for text in texts])

    def _label(self, logits: list[float]) -> str | list[str]:
        if self._is_multi_label:
            return [name for name, logit in zip(self.outputs, logits, strict=True) if logit > 0]
        return self.outputs[logits.index(max(logits))]

    def _encode(self, texts: list[Any], **options: Any) -> Any:
        return self.tokenizer(texts, truncation=True, max_length=self.training.window, **options)
