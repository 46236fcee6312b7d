"""SQuAD's exact match and F1, by the rules of the 2.0 scorer."""

import re
import string
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from augment_core.tasks.metrics.spec import (
    Gold,
    Guess,
    Item,
    Language,
    Metric,
    Numbers,
    as_text,
    mean_scores,
)

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
_ARTICLES = re.compile(r"\b(a|an|the)\b")


def answer_in(prediction: Any) -> str:
    """The text itself, or the first of a row's `answers`."""
    if isinstance(prediction, dict) and isinstance(prediction.get("text"), list):
        prediction = prediction["text"]
    if isinstance(prediction, list):
        prediction = prediction[0] if prediction else ""
    return as_text(prediction)


def normalize(answer: str) -> str:
    return " ".join(_ARTICLES.sub(" ", answer.lower().translate(_NO_PUNCTUATION)).split())


def exact_and_f1(accepted: Sequence[str], prediction: str) -> tuple[float, float]:
    """The best of each over the accepted answers. With none, only the empty answer is right."""
    golds = [gold for gold in map(normalize, accepted) if gold] or [""]
    predicted = normalize(prediction)
    return float(predicted in golds), max(_f1(gold.split(), predicted.split()) for gold in golds)


def _f1(gold: list[str], predicted: list[str]) -> float:
    if not gold or not predicted:
        return float(gold == predicted)
    shared = (Counter(gold) & Counter(predicted)).total()
    return 2 * shared / (len(gold) + len(predicted))


def _measure(gold: Gold, guesses: Sequence[Guess], language: Language) -> Iterator[Numbers]:
    for item, (answer, _) in zip(gold.items, guesses, strict=True):
        yield (0, 0) if answer is None else exact_and_f1(item.reference, answer_in(answer))


def _row_of(item: Item, gold: Gold) -> dict[str, Any]:
    return {"question": item.question, "context": item.text, "answers": item.reference}


METRIC = Metric("f1", _measure, partial(mean_scores, ("exact_match", "f1")), _row_of)
