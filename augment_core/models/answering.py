"""An extractive question-answering model behind the cache, for checking written questions."""

from collections.abc import Sequence
from typing import Any

from augment_core.base.progress import Progress
from augment_core.models.cache import Cache, key_of
from augment_core.models.pretrained import identity, load

_WINDOW, _OVERLAP = 384, 128  # tokens
_LONGEST_ANSWER = 40  # tokens
_LONGEST_QUESTION = 100  # tokens


class AnsweringModel:
    def __init__(self, name: str, asked_by: str, progress: Progress) -> None:
        self.identity = identity(name)
        self._name, self._asked_by, self._progress = name, asked_by, progress
        self._cache = Cache()
        self._loaded: tuple[Any, Any] | None = None

    def answers(self, asked: Sequence[tuple[str, str]]) -> list[str]:
        """For each question and context, the model's best answer."""
        keys = {pair: key_of([self.identity, "answer", *pair]) for pair in asked}
        found = {pair: entry for pair, key in keys.items() if (entry := self._cache.get(key))}
        if missing := [pair for pair in keys if pair not in found]:
            self._progress.start(len(missing))
        for pair in missing:
            entry = {"model": self.identity, "text": self._answer(*pair)}
            found[pair] = self._cache.keep(keys[pair], entry)
            self._progress.advance(1)
        return [found[pair]["text"] for pair in asked]

    def _answer(self, question: str, context: str) -> str:
        self._loaded = self._loaded or load(self._name, "QuestionAnswering", self._asked_by)
        tokenizer, model = self._loaded
        import torch

        tokens = tokenizer.encode(question, add_special_tokens=False)
        if len(tokens) > _LONGEST_QUESTION:
            question = tokenizer.decode(tokens[:_LONGEST_QUESTION])
        windows = tokenizer(
            question,
            context,
            truncation="only_second",
            max_length=_WINDOW,
            stride=_OVERLAP,
            return_overflowing_tokens=True,
            return_offsets_mapping=True,
            padding=True,
            return_tensors="pt",
        )
        names = [name for name in tokenizer.model_input_names if name in windows]
        with torch.inference_mode():
            made = model(**{name: windows[name].to(model.device) for name in names})
        parts = [windows.sequence_ids(window) for window in range(len(windows["input_ids"]))]
        outside = torch.tensor([[part != 1 for part in window] for window in parts])
        starts = made.start_logits.float().cpu().masked_fill(outside, -torch.inf)
        ends = made.end_logits.float().cpu().masked_fill(outside, -torch.inf)
        allowed = torch.ones(starts.shape[1], starts.shape[1]).triu().tril(_LONGEST_ANSWER).bool()
        scores = (starts[:, :, None] + ends[:, None, :]).masked_fill(~allowed, -torch.inf)
        window, first, last = torch.unravel_index(scores.argmax(), scores.shape)
        offsets = windows["offset_mapping"][window].tolist()
        return context[offsets[first][0] : offsets[last][1]]
