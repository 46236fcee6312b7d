"""The tables of checked candidates that the text methods draw from."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, ClassVar, Generic, TypeVar

from augment_core.base.errors import Option, UsageError, plural
from augment_core.models.cache import key_of
from augment_core.models.chat.cached import ChatModel
from augment_core.resources.spec import Resource, Supplies
from augment_core.resources.written.checks import RejectedError, by_reason
from augment_core.resources.written.judges import judge_for
from augment_core.resources.written.proposals import Proposal, Proposer
from augment_core.resources.written.questions import Question, propose_questions, propose_wordings
from augment_core.resources.written.texts import Rewrite, propose_rewrites, propose_sentences
from augment_core.rows.example import Example

C = TypeVar("C")
Propose = Callable[[Proposer, Example], list[Proposal]]


@dataclass
class _Outcome:
    """What came of asking about some examples."""

    by_position: dict[int, list[Any]]
    rejected: Counter[str] = field(default_factory=Counter)  # replies, by reason
    not_asked: Counter[str] = field(default_factory=Counter)  # examples, by reason
    digest: str = ""

    @property
    def accepted(self) -> int:
        return sum(map(len, self.by_position.values()))

    @property
    def without_candidate(self) -> int:
        return list(self.by_position.values()).count([])


class Candidates(Resource, Generic[C]):
    """Up to k for each example, asked for once. A preview asks when it first needs an example."""

    method: ClassVar[str]

    def __init__(self, supplies: Supplies, propose: Propose, k: int, check: str = "") -> None:
        collector = _Collector(self.method, supplies, propose, k, check)
        self._by_position: dict[int, list[C]] = {}
        self._fingerprint: dict[str, Any] = {}
        self.without_candidate = 0
        # Workers get the table alone, and never a way to ask the model.
        self._collector = collector if supplies.for_preview else None
        if not supplies.for_preview:
            outcome = collector.collect(range(len(supplies.corpus)))
            self._by_position = outcome.by_position
            self.without_candidate = outcome.without_candidate
            facts = collector.facts(outcome)
            self._fingerprint = {"model_steps": [facts], "replies_sha256": [outcome.digest]}
            collector.tell(outcome)

    def of(self, example: Example) -> Sequence[C]:
        position = example.sources[0]
        if self._collector and position not in self._by_position:
            outcome = self._collector.collect([position])
            self._by_position |= outcome.by_position
            if not outcome.accepted:
                self._collector.tell(outcome)
        return self._by_position[position]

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

    def __init__(
        self, method: str, supplies: Supplies, propose: Propose, k: int, check: str
    ) -> None:
        settings = supplies.settings
        if not settings.llm:
            raise UsageError(
                f"{method} needs a model that writes. Give ",
                Option("--llm"),
                " with a Hub name or a folder, or with ",
                Option("--llm-url"),
                " and the model's name on that server.",
            )
        self._method, self._corpus, self._notify = method, supplies.corpus, supplies.notify
        self._judge = judge_for(supplies, check) if check else None
        self._propose = partial(propose, Proposer(supplies, k))
        self._writer = ChatModel(settings.llm, settings.llm_url, supplies.progress)

    def collect(self, positions: Iterable[int]) -> _Outcome:
        outcome = _Outcome({position: [] for position in positions})
        asked: list[tuple[int, Proposal]] = []
        for position in outcome.by_position:
            try:
                asked += [(position, one) for one in self._propose(self._corpus[position])]
            except RejectedError as error:
                outcome.not_asked[error.reason] += 1
        replies = self._writer.replies([proposal.request for _, proposal in asked])

        passed: dict[tuple[int, Any], None] = {}
        for (position, proposal), reply in zip(asked, replies, strict=True):
            try:
                if (pair := (position, proposal.accept(reply))) in passed:
                    raise RejectedError("repeats another reply")
                passed[pair] = None
            except RejectedError as error:
                outcome.rejected[error.reason] += 1

        verdicts = self._judge.verdicts(list(passed)) if self._judge else [True] * len(passed)
        for (position, candidate), stays in zip(passed, verdicts, strict=True):
            if stays:
                outcome.by_position[position].append(candidate)
            elif self._judge:
                outcome.rejected[self._judge.reason] += 1
        outcome.digest = key_of([list(map(tuple, replies)), verdicts])
        return outcome

    def facts(self, outcome: _Outcome) -> dict[str, Any]:
        """For the manifest."""
        return {
            "method": self._method,
            "model": self._writer.identity,
            **({"checked_by": self._judge.identity} if self._judge else {}),
            "accepted": outcome.accepted,
            "rejected": dict(outcome.rejected.most_common()),
            "examples_without_candidate": outcome.without_candidate,
            "examples_not_asked": dict(outcome.not_asked.most_common()),
        }

    def tell(self, outcome: _Outcome) -> None:
        replies = outcome.accepted + outcome.rejected.total()
        lines = [f"{self._method}: {outcome.accepted:,} of {replies:,} replies passed the checks."]
        if outcome.rejected:
            lines.append(f"Rejected: {by_reason(outcome.rejected)}.")
        if without := outcome.without_candidate:
            lines.append(f"Left unchanged, with no good candidate: {plural(without, 'example')}.")
        if outcome.not_asked:
            lines.append(f"Of those, not asked about: {by_reason(outcome.not_asked)}.")
        self._notify(" ".join(lines))
