"""The tables of checked candidates that the text methods draw from."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, ClassVar, Generic, TypeVar

import orjson

from augment_core.base.errors import UsageError, plural
from augment_core.base.progress import Unwatched
from augment_core.models.answering import AnsweringModel
from augment_core.models.chat.cached import ChatModel
from augment_core.resources.spec import Resource, Supplies
from augment_core.resources.written.checks import RejectedError, by_reason
from augment_core.resources.written.proposals import Proposal, Proposer
from augment_core.resources.written.questions import (
    Question,
    propose_questions,
    propose_wordings,
    round_trip,
)
from augment_core.resources.written.rewrites import Rewrite, propose_rewrites
from augment_core.resources.written.sentences import propose_sentences
from augment_core.rows.example import Example

C = TypeVar("C")
Propose = Callable[[Proposer, Example], list[Proposal]]


class Candidates(Resource, Generic[C]):
    """Up to k for each example, asked for once. A preview asks when it first needs an example."""

    method: ClassVar[str]

    def __init__(self, supplies: Supplies, propose: Propose, k: int, check: str = "") -> None:
        if not supplies.settings.llm:
            raise UsageError(
                f"{self.method} needs a model that writes. Give --llm with a Hub name or a folder, "
                "or with --llm-url and the model's name on that server."
            )
        if check and not supplies.task.has_question:
            raise UsageError(f"{self.method}:check= names a QA model, so it serves only qa.")
        collector = _Collector(supplies, propose, k, check)
        self._by_position: dict[int, list[C]] = {}
        # Workers get the table alone, and never a way to ask the model.
        self._collector = collector if supplies.for_preview else None
        self._fingerprint: dict[str, Any] = {}
        if not supplies.for_preview:
            self._by_position = collector.collect(range(len(supplies.corpus)))
            facts = {"method": self.method, **collector.facts()}
            self._fingerprint = {"model_steps": [facts], "replies_sha256": [collector.digest]}
            supplies.notify(_summary(facts))

    def of(self, example: Example) -> Sequence[C]:
        position = example.sources[0]
        if self._collector and position not in self._by_position:
            self._by_position |= self._collector.collect([position])
            self._collector.explain_if_none(self.method, self._by_position[position])
        return self._by_position[position]

    @property
    def without_candidate(self) -> int:
        return sum(1 for candidates in self._by_position.values() if not candidates)

    def fingerprint(self) -> dict[str, Any]:
        return self._fingerprint


class Rewrites(Candidates[Rewrite | Question]):
    method, options = "rewrite", ("k", "check")

    def __init__(self, supplies: Supplies, k: int, check: str) -> None:
        task = supplies.task
        of_text = partial(propose_rewrites, is_document=task.keeps_whole_text)
        super().__init__(supplies, propose_wordings if task.has_question else of_text, k, check)


class NewQuestions(Candidates[Question]):
    method, options = "ask", ("k", "check")

    def __init__(self, supplies: Supplies, k: int, check: str) -> None:
        if not supplies.corpus.labels:
            raise UsageError("ask needs data in which at least one question has an answer.")
        super().__init__(supplies, propose_questions, k, check)


class NewSentences(Candidates[str]):
    method, options = "gri or grs", ("k",)

    def __init__(self, supplies: Supplies, k: int) -> None:
        is_tagged = supplies.task.protect == "all"
        super().__init__(supplies, partial(propose_sentences, is_tagged=is_tagged), k)


class _Collector:
    """Asks for candidates, keeps those that pass, and counts the others by their reasons."""

    def __init__(self, supplies: Supplies, propose: Propose, k: int, check: str) -> None:
        settings, progress = supplies.settings, supplies.progress or Unwatched()
        assert settings.llm
        self._corpus, self._notify = supplies.corpus, supplies.notify
        self._propose = partial(propose, Proposer(supplies, k))
        self._writer = ChatModel(settings.llm, settings.llm_url, progress)
        self._checker = AnsweringModel(check, "check=", progress) if check else None
        self._rejected: Counter[str] = Counter()
        self._not_asked: Counter[str] = Counter()
        self._accepted = self._without_candidate = 0
        self.digest = ""

    def collect(self, positions: Iterable[int]) -> dict[int, list[Any]]:
        found: dict[int, list[Any]] = {position: [] for position in positions}
        asked: list[tuple[int, Proposal]] = []
        self._rejected.clear()
        self._not_asked.clear()
        for position in found:
            try:
                asked += [(position, one) for one in self._propose(self._corpus[position])]
            except RejectedError as error:
                self._not_asked[error.reason] += 1
        replies = self._writer.replies([proposal.request for _, proposal in asked])

        passed: dict[tuple[int, Any], None] = {}
        for (position, proposal), reply in zip(asked, replies, strict=True):
            try:
                if (pair := (position, proposal.accept(reply))) in passed:
                    raise RejectedError("repeats another reply")
                passed[pair] = None
            except RejectedError as error:
                self._rejected[error.reason] += 1
        verdicts = [True] * len(passed)
        if self._checker:
            verdicts = round_trip(self._checker, self._corpus, list(passed))
        for (position, candidate), is_good in zip(passed, verdicts, strict=True):
            if is_good:
                found[position].append(candidate)
            else:
                self._rejected["fails the round trip"] += 1

        self._accepted = verdicts.count(True)
        self._without_candidate = list(found.values()).count([])
        self.digest = hashlib.sha256(
            orjson.dumps([list(map(tuple, replies)), verdicts])
        ).hexdigest()
        return found

    def facts(self) -> dict[str, Any]:
        """About the last call to `collect`."""
        return {
            "model": self._writer.identity,
            **({"checked_by": self._checker.identity} if self._checker else {}),
            "accepted": self._accepted,
            "rejected": dict(self._rejected.most_common()),
            "examples_without_candidate": self._without_candidate,
            "examples_not_asked": dict(self._not_asked.most_common()),
        }

    def explain_if_none(self, method: str, candidates: Sequence[Any]) -> None:
        if not candidates:
            self._notify(_summary({"method": method, **self.facts()}))


def _summary(facts: dict[str, Any]) -> str:
    replies = facts["accepted"] + sum(facts["rejected"].values())
    lines = [f"{facts['method']}: {facts['accepted']:,} of {replies:,} replies passed the checks."]
    if facts["rejected"]:
        lines.append(f"Rejected: {by_reason(facts['rejected'])}.")
    if without := facts["examples_without_candidate"]:
        lines.append(f"Left unchanged, with no good candidate: {plural(without, 'example')}.")
    if facts["examples_not_asked"]:
        lines.append(f"Of those, not asked about: {by_reason(facts['examples_not_asked'])}.")
    return " ".join(lines)
