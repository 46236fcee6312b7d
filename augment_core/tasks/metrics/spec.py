"""What a metric is. Each example gives a few numbers, and any set of them is summed up alike."""

from collections.abc import Callable, Iterator, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

from augment_core.base.errors import DataError, excerpt
from augment_core.readers.class_form import ClassForm
from augment_core.text.units import Text
from augment_core.text.words import count_words

Numbers = tuple[Any, ...]  # one example's scores from 0 to 1, or its `Matches`
Scores = dict[str, float]


class Item(NamedTuple):
    id: str
    text: Text
    # Accepted answers, entity spans, a summary or alternative ones, a class or a list of classes.
    reference: Any
    question: str = ""

    @property
    def length(self) -> int:
        return count_words(self.text)


class Gold(NamedTuple):
    task: str
    items: list[Item]
    class_names: tuple[str, ...] = ()  # of classes or tags that are given as numbers
    class_form: ClassForm = ClassForm()  # which predictions may have too


class Guess(NamedTuple):
    value: Any  # None if there is no prediction
    text: Text | None = None  # as the predictions have it, which is what their offsets count


class Language(NamedTuple):
    code: str
    sentence_breaks: Callable[[str], Sequence[int]]


class Metric(NamedTuple):
    headline: str  # the score that a trial compares
    # Takes a guess for each of the gold's items, and gives each one's numbers in turn.
    measure: Callable[[Gold, Sequence[Guess], Language], Iterator[Numbers]]
    summarize: Callable[[Sequence[Any]], Scores]
    row_of: Callable[[Item, Gold], dict[str, Any]]  # as readers take it, with the labels last
    by_label: Callable[[Sequence[Any]], dict[str, Scores]] | None = None
    share_right: Callable[[Any], float] = itemgetter(0)  # of one example, from its numbers
    takes_alternatives: bool = False  # whether a list in the gold can mean either of two things


class PredictionError(DataError):
    """One prediction has the wrong form. The message follows "The prediction for id 7"."""


def as_text(prediction: Any) -> str:
    if not isinstance(prediction, str):
        raise PredictionError(f"should be text, not {excerpt(prediction)}")
    return prediction


def mean_scores(names: Sequence[str], measured: Sequence[Numbers]) -> Scores:
    totals = map(sum, zip(*measured, strict=True))
    return {name: 100 * total / len(measured) for name, total in zip(names, totals, strict=True)}
