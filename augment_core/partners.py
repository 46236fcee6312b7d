"""Which text may be put beside which, and how to find some in bounded time."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from augment_core.budget import Budget
from augment_core.draws import Draws
from augment_core.example import RISKY_PARTNER, Example, as_string
from augment_core.plan import Kept
from augment_core.words import find_word

if TYPE_CHECKING:
    from augment_core.corpus.store import Corpus

# Degrees of harm. The first is avoided where that is easy, but leaves the label true.
ANSWER_INSIDE_A_WORD = 1
SAME_ARTICLE = 2
HOLDS_THE_ANSWER = 3
SAME_TEXT = 4

_RANDOM_TRIES = 16
_SWEEP = 48


class Profile(NamedTuple):
    """What the partner rules need to know about an example."""

    texts: list[int]  # the distinct texts it draws on
    folded: str = ""
    answers: Sequence[str] = ()
    sources: tuple[int, ...] = ()


class Partners:
    def __init__(self, corpus: "Corpus", budget: Budget | None) -> None:
        self._corpus = corpus
        self._budget = budget
        self._titles = corpus.fields.get("title")

    def profile(self, example: Example) -> Profile:
        text_of, text = self._corpus.text_of, example.text
        texts = [text_of[position] for position in example.sources]
        if self._titles is None or not isinstance(text, str):
            return Profile(texts)
        answers = folded_answers([text[start:end] for start, end, _ in example.spans])
        return Profile(texts, text.lower(), answers, example.sources)

    def harm(self, row: Profile, other: Profile) -> int:
        """How much the other's text would hurt the row's label; 0 for not at all."""
        for text in row.texts:
            if text in other.texts:
                return SAME_TEXT
        if row.answers:
            return _answer_harm(row.answers, other.folded)
        if self._titles is not None and (title := self._titles.string(row.sources[0])):
            return SAME_ARTICLE * (title in map(self._titles.string, other.sources))
        return 0

    def candidates(self, draws: Draws) -> Iterator[int]:
        """Random corpus positions, then a sweep that finds a rare text among common ones."""
        count = len(self._corpus)
        for _ in range(_RANDOM_TRIES):
            yield draws.below(count)
        pool = range(count) if count <= _SWEEP else self._corpus.first_with_text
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
        besides: tuple[Kept, ...] = (),
    ) -> Kept | None:
        """A `part` of another example to insert, which fits the budget `besides` those given."""
        row = self.profile(example)
        room = 0
        if self._budget:
            room = self._budget.room(example) - sum(map(self._size, besides))
            if room <= 0:
                return None
        best: tuple[tuple[int, int], Kept] | None = None
        for position in self.candidates(draws):
            if position == example.sources[0]:
                continue
            other, start, end = piece = part(self._corpus[position])
            if start == end or self._size(piece) > room:
                continue
            harm = self.harm(row, self.profile(other)) if careful else 0
            if not harm:
                return piece
            rank = (harm, _answer_harm(row.answers, as_string(other.text[start:end]).lower()))
            if best is None or rank < best[0]:
                best = rank, piece
        if best is None:
            return None
        (harm, _), (other, start, end) = best
        return marked(other, harm), start, end

    def _size(self, piece: Kept) -> int:
        return self._budget.size(piece[0].text[piece[1] : piece[2]]) if self._budget else 0


def folded_answers(answers: list[str]) -> list[str]:
    return [answer.strip().lower() for answer in answers]


def marks_for(harm: int) -> int:
    return RISKY_PARTNER if harm > ANSWER_INSIDE_A_WORD else 0


def marked(example: Example, harm: int) -> Example:
    """The example, marked so that rows which take its text are counted if the harm is real."""
    return example._replace(marks=example.marks | marks_for(harm))


def _answer_harm(answers: Sequence[str], folded: str) -> int:
    harm = 0
    for answer in answers:
        if answer and answer in folded:
            if find_word(folded, answer) >= 0:
                return HOLDS_THE_ANSWER
            harm = ANSWER_INSIDE_A_WORD
    return harm
