"""Which text may be put beside which, and how to find some in bounded time."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from augment_core.base.errors import Option, UsageError
from augment_core.corpus.blobs import Blobs, write_blobs
from augment_core.corpus.store import Corpus
from augment_core.resources.budget import Budget
from augment_core.resources.originals import Originals
from augment_core.resources.spec import Resource, Supplies
from augment_core.rows.draws import Draws
from augment_core.rows.example import EDITED, RISKY_PARTNER, Example
from augment_core.rows.plan import Kept
from augment_core.rows.rows import Rows, objects
from augment_core.text.units import as_string
from augment_core.text.words import find_word

# Degrees of harm. The first is avoided where that is easy, but leaves the label true.
ANSWER_INSIDE_A_WORD = 1
SAME_ARTICLE = 2
HOLDS_THE_ANSWER = 3
SAME_TEXT = 4

_RANDOM_TRIES = 16
_SWEEP = 48
MOST_CANDIDATES = _RANDOM_TRIES + _SWEEP
_MOST_KEPT_PROFILES = 150_000  # at about 300 bytes each, in every worker


@dataclass(slots=True)
class Profile:
    """What the partner rules need to know about an example."""

    sources: Sequence[int]
    texts: Sequence[int]  # the numbers of the sources' texts
    lowered: str = ""  # for QA, the text and the answers in lower case
    answers: Sequence[str] = ()


class _Pool(NamedTuple):
    """The positions of the examples that may be each other's partners."""

    examples: Sequence[int]
    distinct: Sequence[int]  # the first with each text


class Partners(Resource):
    def __init__(self, supplies: Supplies) -> None:
        self._corpus = corpus = supplies.corpus
        self._originals = supplies.get(Originals)
        self._budget = supplies.get(Budget) if supplies.settings.max_length else None
        self._pools = _pools(corpus)
        if not supplies.task.takes_other_text:
            _refuse_mixed_labels(supplies, self._pools)
        self._lowered: Blobs | None = None
        if supplies.task.has_question:
            texts = map(corpus.texts.string, range(len(corpus.texts)))
            self._lowered = write_blobs(text.lower().encode() for text in texts)
        # Every epoch asks for the profiles of the unedited examples again.
        can_keep = len(corpus) <= _MOST_KEPT_PROFILES and corpus.texts.is_small
        # Objects, and None until asked for. An array of numbers would be read-only on Ray.
        self._kept = np.empty(len(corpus) if can_keep else 0, object)

    def profiles(self, rows: Rows) -> list[Profile]:
        if not len(self._kept) or (rows.text_numbers == EDITED).any():
            return self._new_profiles(rows)
        positions = rows.positions
        if len(new := np.flatnonzero(~self._kept[positions].astype(bool))):
            self._kept[positions[new]] = objects(self._new_profiles(rows[new]))
        profiles: list[Profile] = self._kept[positions].tolist()
        return profiles

    def _new_profiles(self, rows: Rows) -> list[Profile]:
        positions = rows.sources.flat()[1]
        numbers = np.asarray(self._corpus.text_of)[positions]
        sources = rows.sources.in_tuples(positions.tolist())
        texts = rows.sources.in_tuples(numbers.tolist())
        if self._lowered is None:
            return list(map(Profile, sources, texts))
        is_edited = rows.text_numbers == EDITED
        lowered = np.empty(len(rows), object)
        lowered[~is_edited] = self._lowered.strings(rows.text_numbers[~is_edited])
        lowered[is_edited] = objects(map(str.lower, rows.texts[is_edited]))
        answers = rows.spans.in_tuples(_lowered_answers(rows.span_texts()))
        return list(map(Profile, sources, texts, lowered.tolist(), answers))

    def harm(self, row: Profile, other: Profile, roughly: bool = False) -> int:
        """How much the other's text would hurt the row's label; 0 for not at all.

        Asked `roughly`, it saves the time of finding out whether an answer stands as a whole word.
        """
        for text in row.texts:
            if text in other.texts:
                return SAME_TEXT
        if row.answers:
            for answer in row.answers:
                if answer and answer in other.lowered:
                    return (
                        ANSWER_INSIDE_A_WORD
                        if roughly
                        else _answer_harm(row.answers, other.lowered)
                    )
        elif titles := self._corpus.fields.get("title"):
            title = titles.string(row.sources[0])
            if title and title in map(titles.string, other.sources):
                return SAME_ARTICLE
        return 0

    def candidates(self, position: int, draws: Draws) -> Iterator[int]:
        """Partners to try for an example: random ones, then a sweep that finds a rare text."""
        examples, distinct = self._pools[self._corpus.match_key(position)]
        for _ in range(_RANDOM_TRIES):
            yield draws.pick(examples)
        pool = examples if len(examples) <= _SWEEP else distinct
        start = draws.below(len(pool))
        for step in range(min(_SWEEP, len(pool))):
            yield pool[(start + step) % len(pool)]

    def borrow(
        self,
        example: Example,
        draws: Draws,
        part: Callable[[Example], Kept],
        *,
        careful: bool,
        besides: Sequence[Kept] = (),
    ) -> Kept | None:
        """A `part` of another example to insert, which fits the budget `besides` those given."""
        row = self._profile(example)
        room = 0
        if self._budget:
            room = self._budget.remaining_for(example) - sum(map(self._size, besides))
            if room <= 0:
                return None
        best: tuple[tuple[int, int], Kept] | None = None
        for position in self.candidates(example.sources[0], draws):
            if position == example.sources[0]:
                continue
            other, start, end = piece = part(self._originals.example(position))
            if start == end or self._size(piece) > room:
                continue
            harm = self.harm(row, self._profile(other)) if careful else 0
            if not harm:
                return piece
            rank = (harm, _answer_harm(row.answers, as_string(other.text[start:end]).lower()))
            if best is None or rank < best[0]:
                best = rank, piece
        if best is None:
            return None
        (harm, _), (other, start, end) = best
        return other._replace(marks=other.marks | marks_for(harm)), start, end

    def _profile(self, example: Example) -> Profile:
        texts = [self._corpus.text_of[position] for position in example.sources]
        if self._lowered is None:
            return Profile(example.sources, texts)
        text = as_string(example.text)
        answers = _lowered_answers([text[start:end] for start, end, _ in example.spans])
        return Profile(example.sources, texts, text.lower(), answers)

    def _size(self, piece: Kept) -> int:
        example, start, end = piece
        return self._budget.size(example.text[start:end]) if self._budget else 0


def _pools(corpus: Corpus) -> dict[int, _Pool]:
    if corpus.match_keys is None:
        _, firsts = np.unique(corpus.text_of, return_index=True)
        return {0: _Pool(range(len(corpus)), array("q", firsts))}
    examples: dict[int, list[int]] = defaultdict(list)
    distinct: dict[int, dict[int, int]] = defaultdict(dict)
    for position, key in enumerate(corpus.match_keys.tolist()):
        examples[key].append(position)
        distinct[key].setdefault(corpus.text_of[position], position)
    return {key: _Pool(examples[key], list(distinct[key].values())) for key in examples}


def _refuse_mixed_labels(supplies: Supplies, pools: dict[int, _Pool]) -> None:
    labels_of = partial(supplies.task.labels_of, supplies.corpus)
    for examples, _ in pools.values():
        if len({frozenset(labels_of(position)) for position in examples}) > 1:
            raise UsageError(
                "With ",
                Option("--match", supplies.settings.match),
                ", texts with different labels would be joined. Give ",
                Option("--match", "label"),
                ", or a column whose equal values have equal labels.",
            )


def marks_for(harm: int) -> int:
    """Rows that take a partner's text are counted if its harm is real."""
    return RISKY_PARTNER if harm > ANSWER_INSIDE_A_WORD else 0


def _lowered_answers(answers: list[str]) -> list[str]:
    return [answer.strip().lower() for answer in answers]


def _answer_harm(answers: Sequence[str], lowered: str) -> int:
    harm = 0
    for answer in answers:
        if answer and answer in lowered:
            if find_word(lowered, answer) >= 0:
                return HOLDS_THE_ANSWER
            harm = ANSWER_INSIDE_A_WORD
    return harm
