"""A masked language model: guesses for one hidden word, and vectors for phrases."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from augment_core.models.pretrained import load

_BATCH = 32
_MOST_TOKENS = 128


class Guess(NamedTuple):
    word: str
    chance: float


class MaskedModel:
    def __init__(self, name: str, asked_by: str) -> None:
        self._tokenizer, self._model = load(name, "MaskedLM", asked_by)
        self._special = set(self._tokenizer.all_special_ids)
        self._words: dict[int, str] = {}

    @property
    def knows_case(self) -> bool:
        return bool(self._tokenizer.tokenize("The") != self._tokenizer.tokenize("the"))

    def guess(self, gaps: Sequence[tuple[str, str]], count: int) -> list[list[Guess]]:
        """For the text before and after each gap, the whole words among its likeliest tokens."""
        import torch

        mask = self._tokenizer.mask_token
        texts = [f"{left.replace(mask, '')}{mask}{right}" for left, right in gaps]
        guesses: list[list[Guess]] = [[] for _ in gaps]
        for indices, batch in self._batches(texts):
            is_gap = batch["input_ids"] == self._tokenizer.mask_token_id
            with torch.inference_mode():
                logits = self._model(**batch).logits
            for row, index in enumerate(indices):
                if is_gap[row].any():  # a very long text loses its gap
                    chances = logits[row][is_gap[row]][0].float().softmax(-1)
                    best = chances.topk(min(count, len(chances)))
                    pairs = zip(best.indices.tolist(), best.values.tolist(), strict=True)
                    found = (Guess(self._whole_word(token), chance) for token, chance in pairs)
                    guesses[index] = [guess for guess in found if guess.word]
        return guesses

    def vectors(self, phrases: Sequence[str]) -> NDArray[np.float32]:
        """For each phrase on its own, the mean state of its tokens over all layers."""
        import torch

        vectors = np.zeros((len(phrases), self._model.config.hidden_size), np.float32)
        for indices, batch in self._batches(phrases):
            with torch.inference_mode():
                layers = self._model.base_model(**batch, output_hidden_states=True).hidden_states
            special = torch.tensor(sorted(self._special), device=self._model.device)
            counted = ~torch.isin(batch["input_ids"], special).unsqueeze(-1)
            total = (torch.stack(layers[1:]).float().mean(0) * counted).sum(1)
            vectors[indices] = (total / counted.sum(1).clamp(min=1)).cpu().numpy()
        return vectors

    def _batches(self, texts: Sequence[str]) -> Iterator[tuple[list[int], Any]]:
        by_length = sorted(range(len(texts)), key=lambda index: len(texts[index]))
        for start in range(0, len(texts), _BATCH):
            indices = by_length[start : start + _BATCH]
            batch = self._tokenizer(
                [texts[index] for index in indices],
                padding=True,
                truncation=True,
                max_length=_MOST_TOKENS,
                return_tensors="pt",
            )
            yield indices, batch.to(self._model.device)

    def _whole_word(self, token: int) -> str:
        """The token's text if it can start a word, in any tokenizer's notation. Else nothing."""
        if token not in self._words:
            word = self._tokenizer.decode([token]).strip()
            alone = self._tokenizer.encode(f" {word}", add_special_tokens=False)
            self._words[token] = word if alone == [token] and token not in self._special else ""
        return self._words[token]
