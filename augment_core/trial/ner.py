"""Token classification, with each word's tag on its first piece."""

from typing import Any

import torch
from transformers import AutoModelForTokenClassification

from augment_core.corpus.store import Corpus
from augment_core.example import Example, Range, Text
from augment_core.scoring.gold import Item
from augment_core.tags import Scheme, decode, encode
from augment_core.trial.learner import Asked, Learner
from augment_core.trial.trainer import IGNORED
from augment_core.trial.training import Training
from augment_core.writers.tokens import covering, tokenize


class NerLearner(Learner):
    def __init__(self, training: Training, corpus: Corpus, lang: str) -> None:
        super().__init__(training, corpus, lang, add_prefix_space=True)
        # Types come from the whole file, so every sample trains a head of the same shape.
        types = {span[2] for position in range(len(corpus)) for span in corpus.spans_of(position)}
        self._tags = [
            "O",
            *(tag for name in sorted(types) for tag in encode(2, [(0, 2, name)], Scheme())),
        ]

    def new_model(self) -> Any:
        return AutoModelForTokenClassification.from_pretrained(
            self.training.model, num_labels=len(self._tags), ignore_mismatched_sizes=True
        )

    def features(self, rows: list[Asked]) -> dict[str, Any]:
        words, tags = zip(*(self._tagged(row) for row, _ in rows), strict=True)
        encoded = self._encode(list(words), padding=True, return_tensors="pt")
        labels = torch.full_like(encoded["input_ids"], IGNORED)
        for index, row_tags in enumerate(tags):
            for word, piece in _first_pieces(encoded, index).items():
                labels[index, piece] = self._tags.index(row_tags[word])
        return {**encoded, "labels": labels}

    def predict(self, model: Any, items: list[Item]) -> dict[str, Any]:
        split = [self._words(item.text, []) for item in items]
        encoded = self._encode([words for words, _ in split])
        predictions: dict[str, Any] = dict.fromkeys(item.id for item in items)
        for indices, batch in self.batches(encoded, model.device):
            for index, best in zip(indices, model(**batch).logits.argmax(-1).tolist(), strict=True):
                words, ranges = split[index]
                tags = ["O"] * len(words)  # also for words past the window
                for word, piece in _first_pieces(encoded, index).items():
                    tags[word] = self._tags[best[piece]]
                predictions[items[index].id] = _as_spans(tags, ranges) if ranges else tags
        return predictions

    def _encode(self, words: list[list[str]], **options: Any) -> Any:
        window = self.training.window
        return self.tokenizer(
            words, is_split_into_words=True, truncation=True, max_length=window, **options
        )

    def _words(self, text: Text, cuts: list[Range]) -> tuple[list[str], list[Range]]:
        if not isinstance(text, str):
            return text, []
        ranges = tokenize(text, cuts, self.lang)
        return [text[start:end] for start, end in ranges], ranges

    def _tagged(self, row: Example) -> tuple[list[str], list[str]]:
        words, ranges = self._words(row.text, [span[:2] for span in row.spans])
        spans = row.spans
        if ranges:
            spans = [(*covering(ranges, start, end), label) for start, end, label in spans]
        return words, encode(len(words), [span for span in spans if span[0] < span[1]], Scheme())


def _first_pieces(encoded: Any, index: int) -> dict[int, int]:
    pieces = reversed(list(enumerate(encoded.word_ids(index))))
    return {word: piece for piece, word in pieces if word is not None}


def _as_spans(tags: list[str], ranges: list[Range]) -> list[dict[str, Any]]:
    return [
        {"start": ranges[start][0], "end": ranges[end - 1][1], "label": label}
        for start, end, label in decode(tags)
    ]
