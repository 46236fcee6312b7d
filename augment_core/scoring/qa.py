"""SQuAD's exact match and F1, by the rules of the 2.0 scorer."""

import re
import string
from collections import Counter
from collections.abc import Sequence

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
_ARTICLES = re.compile(r"\b(a|an|the)\b")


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
