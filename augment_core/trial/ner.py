"""Token classification over overlapping windows, with each word's tag on its first piece."""

from bisect import bisect_left, bisect_right
from collections import Counter
from itertools import accumulate
from typing import Any, NamedTuple

import torch
from transformers import AutoModelForTokenClassification

from augment_core.corpus.store import Corpus
from augment_core.rows.example import Example
from augment_core.scoring.gold import Item
from augment_core.text.tags import Scheme, decode, encode
from augment_core.text.units import Range, Text
from augment_core.trial.learner import Learner, labelled_head
from augment_core.trial.padding import IGNORED, Tensors
from augment_core.trial.training import Training
from augment_core.writers.tokens import covering, tokenize


class Window(NamedTuple):
    text: int  # which of the texts it is from
    seen: range  # word numbers
    tagged: range  # the words that no other window has nearer to its middle


class NerLearner(Learner):
    model_class = AutoModelForTokenClassification

    def __init__(self, training: Training, corpus: Corpus, lang: str) -> None:
        super().__init__(training, corpus, lang, add_prefix_space=True)
        types = {span[2] for position in range(len(corpus)) for span in corpus.spans_of(position)}
        self.outputs = [
            "O",
            *(tag for name in sorted(types) for tag in encode(2, [(0, 2, name)], Scheme())),
        ]

    def model_options(self) -> dict[str, Any]:
        return labelled_head(self.outputs)

    def features(self, rows: list[Example], sample: Corpus) -> Tensors:
        words, tags = zip(*map(self._tagged, rows), strict=True)
        windows, encoded = self._encode(list(words), padding=True, return_tensors="pt")
        labels = torch.full_like(encoded["input_ids"], IGNORED)
        for index, window in enumerate(windows):
            for word, piece in _first_pieces(encoded.word_ids(index), window).items():
                labels[index, piece] = self.outputs.index(tags[window.text][word])
        return {**encoded, "labels": labels}

    def predict(self, model: Any, items: list[Item]) -> dict[str, Any]:
        words, ranges = zip(*(self._words(item.text, []) for item in items), strict=True)
        windows, encoded = self._encode(list(words))
        tags = [["O"] * len(own) for own in words]  # a word may have no piece at all
        for indices, batch in self.batches(encoded, model.device):
            for index, best in zip(indices, model(**batch).logits.argmax(-1).tolist(), strict=True):
                window = windows[index]
                for word, piece in _first_pieces(encoded.word_ids(index), window).items():
                    tags[window.text][word] = self.outputs[best[piece]]
        return {
            item.id: _as_spans(own_tags, own_ranges) if isinstance(item.text, str) else own_tags
            for item, own_tags, own_ranges in zip(items, tags, ranges, strict=True)
        }

    def needs_windows(self, texts: list[Text]) -> bool:
        windows, _ = self._encode([self._words(text, [])[0] for text in texts])
        return len(windows) > len(texts)

    def _encode(self, texts: list[list[str]], **options: Any) -> tuple[list[Window], Any]:
        whole = self.tokenizer(texts, is_split_into_words=True, add_special_tokens=False)
        room = self.training.window - self.tokenizer.num_special_tokens_to_add()
        windows = []
        for number, words in enumerate(texts):
            pieces = Counter(whole.word_ids(number))
            windows += _windows(number, [pieces[word] for word in range(len(words))], room)
        return windows, self.tokenizer(
            [texts[window.text][window.seen.start : window.seen.stop] for window in windows],
            is_split_into_words=True,
            truncation=True,  # for a single word that is longer than the window
            max_length=self.training.window,
            **options,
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


def _windows(text: int, pieces_per_word: list[int], room: int) -> list[Window]:
    """Whole words that fit in `room` pieces. Neighbours share up to a third of that."""
    pieces_before = [0, *accumulate(pieces_per_word)]
    windows: list[Window] = []
    start = first_tagged = 0
    while True:
        stop = max(start + 1, bisect_right(pieces_before, pieces_before[start] + room) - 1)
        if stop >= len(pieces_per_word):
            return [*windows, Window(text, range(start, stop), range(first_tagged, stop))]
        next_start = max(start + 1, bisect_left(pieces_before, pieces_before[stop] - room // 3))
        middle = (next_start + stop) // 2
        windows.append(Window(text, range(start, stop), range(first_tagged, middle)))
        start, first_tagged = next_start, middle


def _first_pieces(word_of_piece: list[int | None], window: Window) -> dict[int, int]:
    """For each word that the window tags, by its number in the text, where its first piece is."""
    first: dict[int, int] = {}
    for piece, word in enumerate(word_of_piece):
        if word is not None and window.seen[word] in window.tagged:
            first.setdefault(window.seen[word], piece)
    return first


def _as_spans(tags: list[str], ranges: list[Range]) -> list[dict[str, Any]]:
    return [
        {"start": ranges[start][0], "end": ranges[end - 1][1], "label": label}
        for start, end, label in decode(tags)
    ]
