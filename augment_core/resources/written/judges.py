"""What `check=` adds: a second model that judges whether a candidate still has its label."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from augment_core.base.errors import UsageError
from augment_core.models.answering import AnsweringModel
from augment_core.models.cache import Cache, key_of
from augment_core.models.encoder import SentenceEncoder, Vectors
from augment_core.models.pretrained import identify
from augment_core.resources.spec import Supplies
from augment_core.resources.written.checks import folded
from augment_core.resources.written.questions import Question
from augment_core.resources.written.texts import Rewrite
from augment_core.text.units import as_string

_LEAST_AGREEMENT = 0.5  # word F1 between two answers
_ASKED_BY = "check="


class Judge(Protocol):
    identity: str
    reason: str  # under which its rejections are counted

    def verdicts(self, written: Sequence[tuple[int, Any]]) -> list[bool]:
        """For each candidate, after its example's position, whether it may stay."""


def judge_for(supplies: Supplies, name: str) -> Judge:
    if supplies.task.has_question:
        return _RoundTrip(supplies, name)
    if supplies.task.schema.has_classes:
        return _SameClass(supplies, name)
    raise UsageError(
        "check= serves only qa, with a QA model, and classification, with a sentence encoder."
    )


class _RoundTrip:
    """A QA model must find each question's answer. One with no answer is not put to it."""

    reason = "fails the round trip"

    def __init__(self, supplies: Supplies, name: str) -> None:
        self._corpus = supplies.corpus
        self._model = AnsweringModel(name, _ASKED_BY, supplies.progress)
        self.identity = self._model.identity

    def verdicts(self, written: Sequence[tuple[int, Question]]) -> list[bool]:
        asked, expected = {}, {}
        for number, (position, question) in enumerate(written):
            example = self._corpus[position]
            context = as_string(example.text)
            places = [question.answer] if question.answer else [span[:2] for span in example.spans]
            if places:
                asked[number] = (question.text, context)
                expected[number] = [context[start:end] for start, end in places]
        found = dict(zip(asked, self._model.answers(list(asked.values())), strict=True))
        return [
            number not in found or any(_agree(found[number], one) for one in expected[number])
            for number in range(len(written))
        ]


def _agree(one: str, other: str) -> bool:
    ours, theirs = Counter(folded(one)), Counter(folded(other))
    return 2 * (ours & theirs).total() >= _LEAST_AGREEMENT * (ours.total() + theirs.total())


class _SameClass:
    """By a sentence encoder, the real text nearest to a paraphrase must have its source's classes.

    Verdicts are cached, since another processor may round the vectors otherwise.
    """

    reason = "moved to another class"

    def __init__(self, supplies: Supplies, name: str) -> None:
        corpus, self._name, self.identity = supplies.corpus, name, identify(name).name
        self._texts = [as_string(example.text) for example in corpus]
        self._classes = [sorted(supplies.task.labels_of(corpus, at)) for at in range(len(corpus))]
        self._data_key = key_of([self._texts, self._classes])

    def verdicts(self, written: Sequence[tuple[int, Rewrite]]) -> list[bool]:
        cache = Cache(self._name)
        pairs = [(at, rewrite.applied_to(self._texts[at])) for at, rewrite in written]
        keys = {pair: key_of([self.identity, "class", self._data_key, *pair]) for pair in pairs}
        found = {pair: entry for pair, key in keys.items() if (entry := cache.get(key))}
        if missing := [pair for pair in keys if pair not in found]:
            vectors = self._encoder.vectors([text for _, text in missing])
            for pair, vector in zip(missing, vectors, strict=True):
                entry = {"model": self.identity, "stays": self._stays(pair[0], vector)}
                found[pair] = cache.keep(keys[pair], entry)
        return [found[pair]["stays"] for pair in pairs]

    def _stays(self, position: int, vector: Vectors) -> bool:
        nearest = int(np.argmax(self._real_vectors @ vector))
        is_own_text = self._texts[nearest] == self._texts[position]
        return is_own_text or self._classes[nearest] == self._classes[position]

    @cached_property
    def _encoder(self) -> SentenceEncoder:
        return SentenceEncoder(self._name, _ASKED_BY)

    @cached_property
    def _real_vectors(self) -> Vectors:
        return self._encoder.vectors(self._texts)
