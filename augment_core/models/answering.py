"""An extractive question-answering model behind the cache, for checking written questions."""

from collections.abc import Sequence

from augment_core.base.errors import require
from augment_core.base.progress import Progress
from augment_core.models.cache import Cache, key_of
from augment_core.models.hardware import find_hardware
from augment_core.models.heads import head_class
from augment_core.models.heads.spec import Head, HeadSpec
from augment_core.models.pretrained import identify

_SPEC = HeadSpec("answering", window=384, longest_output=41)


class AnsweringModel:
    def __init__(self, name: str, asked_by: str, progress: Progress) -> None:
        self.identity = identify(name).name
        self._name, self._asked_by, self._progress = name, asked_by, progress
        self._cache = Cache(name)
        self._head: Head | None = None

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
        if self._head is None:
            for module in ("torch", "transformers"):
                require(module, "models", self._asked_by)
            head = head_class(_SPEC.head).load(_SPEC, self._name, self._asked_by)
            self._head = head.to(find_hardware("fp32"))
        return str(self._head.predict([context], [question])[0].label)
