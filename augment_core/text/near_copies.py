"""When two texts are nearly the same, as those from one template are."""

import re

from augment_core.text.sameness import compared_form
from augment_core.text.units import Text, as_string
from augment_core.text.words import bare_words

_ALIKE = 0.7  # the share of their distinct words that two near-copies have in common
_NUMBER = re.compile(r"\d+")


def distinct_words(text: Text) -> frozenset[str]:
    """Letter case, punctuation and the values of numbers make no difference."""
    plain = _NUMBER.sub("0", as_string(text))
    words = frozenset(compared_form(plain[start:end]) for start, end in bare_words(plain))
    return words or frozenset([plain])


def are_near_copies(words: frozenset[str], others: frozenset[str]) -> bool:
    shared = len(words & others)
    return shared >= _ALIKE * (len(words) + len(others) - shared)
