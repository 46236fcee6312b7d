"""Finding the words that --protect names."""

import re
from bisect import bisect_left, bisect_right
from itertools import accumulate

from augment_core.example import Example, Span, as_string
from augment_core.resources.spec import Resource, Supplies
from augment_core.words import SPACED_LETTER

NEGATIONS = "negations"
_NEGATING_WORDS = (
    *("no", "not", "never", "none", "nobody", "nothing", "nowhere", "neither", "nor", "cannot"),
    *("without", "hardly", "barely", "scarcely", "unable", "no one", "no longer"),
    # As people type them, with no apostrophe.
    *("dont", "doesnt", "didnt", "cant", "couldnt", "wont", "wouldnt", "shouldnt", "isnt"),
    *("arent", "wasnt", "werent", "hasnt", "havent", "hadnt", "aint"),
)
_CONTRACTED_NOT = r"[a-z]{0,6}n['’]t"
_WORD_EDGE = f"(?:(?<!{SPACED_LETTER})|(?!{SPACED_LETTER}))"


class Protection(Resource):
    def __init__(self, supplies: Supplies) -> None:
        phrases, patterns = set(supplies.settings.protect), []
        if NEGATIONS in phrases:
            phrases = phrases - {NEGATIONS} | set(_NEGATING_WORDS)
            patterns.append(_CONTRACTED_NOT)
            if supplies.settings.lang != "en":
                supplies.notify("--protect negations knows the English ones only. List any others.")
        # The longest first, so that a phrase wins over its own first word.
        patterns += map(_pattern, sorted(phrases, key=lambda phrase: (-len(phrase), phrase)))
        self._finder = None
        if patterns:
            self._finder = re.compile(f"{_WORD_EDGE}(?i:{'|'.join(patterns)}){_WORD_EDGE}")

    def __bool__(self) -> bool:
        return self._finder is not None

    def ranges(self, example: Example) -> list[Span]:
        """Each protected word or phrase, in any letter case, as a span whose label is None."""
        if self._finder is None:
            return []
        text = example.text
        found = [match.span() for match in self._finder.finditer(as_string(text))]
        if isinstance(text, str):
            return [(start, end, None) for start, end in found]
        starts = list(accumulate((len(token) + 1 for token in text), initial=0))
        return [
            (bisect_right(starts, start) - 1, bisect_left(starts, end), None)
            for start, end in found
        ]


def _pattern(phrase: str) -> str:
    words = [re.sub("['’]", "['’]", re.escape(word)) for word in phrase.split()]
    return r"\s+".join(words)
