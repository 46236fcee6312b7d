"""Labels in plain words, which a pretrained model can make sense of."""

import re
from collections.abc import Mapping, Sequence

from augment_core.base.errors import Option, UsageError, excerpt

# The short forms of the common tag sets.
_SHORT_FORMS = {
    "per": "person",
    "pers": "person",
    "loc": "location",
    "geo": "location",
    "org": "organization",
    "misc": "nationality or event",
    "gpe": "country, city or state",
    "norp": "nationality, religious or political group",
    "fac": "building or facility",
    "prod": "product",
    "eve": "event",
    "tim": "time",
    "pos": "positive",
    "neg": "negative",
    "neu": "neutral",
}
_WORD = re.compile(r"[A-Z]?[a-z]+(?![^\W\dA-Z_])|[A-Z]+(?![a-z])|[^\W\d_]+")
_NUMBERED = re.compile(r"(label|class|cat|category|type|tag|topic|intent)?[\W\d_]*", re.IGNORECASE)


def meanings_of(labels: Sequence[str], given: Mapping[str, str]) -> dict[str, str]:
    """A label that is a mere code, such as 3 or LABEL_3, has none unless the user gives it."""
    if strangers := [label for label in given if label not in labels]:
        some = ", ".join(map(excerpt, labels[:12])) or "none"
        raise UsageError(
            Option("--describe"), f" names {strangers[0]!r}, but the data's labels are: {some}."
        )
    guessed = {label: words for label in labels if (words := _guess(label))}
    return guessed | dict(given)


def _guess(label: str) -> str:
    words = " ".join(_WORD.findall(label)).lower()
    if _NUMBERED.fullmatch(label) or (words.isascii() and len(words) < 3):
        return ""
    return _SHORT_FORMS.get(words, words)
