"""Finding what --protect names: words, and the sentence around an answer."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import accumulate

from augment_core.base.errors import Option, UsageError, excerpt
from augment_core.resources.sentences import SentencesOnDemand
from augment_core.resources.spec import Resource, Supplies
from augment_core.rows.example import Example, trimmed
from augment_core.text.units import Span, as_string
from augment_core.text.words import SPACED_LETTER

NEGATIONS = "negations"
ANSWER_SENTENCE = "answer-sentence"
_NEGATING_WORDS = (
    *("no", "not", "never", "none", "nobody", "nothing", "nowhere", "neither", "nor", "cannot"),
    *("without", "hardly", "barely", "scarcely", "unable", "no one", "no longer"),
    # As people type them, with no apostrophe.
    *("dont", "doesnt", "didnt", "cant", "couldnt", "wont", "wouldnt", "shouldnt", "isnt"),
    *("arent", "wasnt", "werent", "hasnt", "havent", "hadnt", "aint"),
)
_CONTRACTED_NOT = r"[a-z]{0,6}n['’]t"
_LETTER = rf"(?:{SPACED_LETTER}|[\u0300-\u036f])"  # an accent may be a character of its own
_WORD_EDGE = f"(?:(?<!{_LETTER})|(?!{_LETTER}))"


class WordFinder:
    """Finds whole words and phrases, in any letter case and Unicode form."""

    def __init__(self, listed: Iterable[str]) -> None:
        phrases, patterns = set(listed), []
        if keywords := {phrase for phrase in phrases if phrase.lower() == NEGATIONS}:
            phrases = phrases - keywords | set(_NEGATING_WORDS)
            patterns.append(_CONTRACTED_NOT)
        phrases |= {unicodedata.normalize(form, one) for one in phrases for form in ("NFC", "NFD")}
        # The longest first, so that a phrase wins over its own first word.
        patterns += map(_pattern, sorted(phrases, key=lambda phrase: (-len(phrase), phrase)))
        self._finder = None
        if patterns:
            # A lookahead uses up no text, so phrases that overlap are all found.
            self._finder = re.compile(f"{_WORD_EDGE}(?=((?i:{'|'.join(patterns)})){_WORD_EDGE})")

    def __bool__(self) -> bool:
        return self._finder is not None

    def ranges(self, example: Example) -> list[Span]:
        """Each find, as a span whose label is None."""
        if self._finder is None:
            return []
        text = example.text
        found = [match.span(1) for match in self._finder.finditer(as_string(text))]
        if isinstance(text, str):
            return [(start, end, None) for start, end in found]
        starts = list(accumulate((len(token) + 1 for token in text), initial=0))
        return [
            (bisect_right(starts, start) - 1, bisect_left(starts, end), None)
            for start, end in found
        ]


class Protection(WordFinder, Resource):
    def __init__(self, supplies: Supplies) -> None:
        listed = supplies.settings.protect
        words = [entry for entry in listed if entry.lower() != ANSWER_SENTENCE]
        super().__init__(words)
        self._task = supplies.task
        self._sentences = supplies.get(SentencesOnDemand) if len(words) < len(listed) else None
        if self._sentences and not self._task.has_question:
            raise UsageError(Option("--protect", ANSWER_SENTENCE), " is for qa. Leave it out.")
        if NEGATIONS in map(str.lower, listed) and supplies.settings.lang != "en":
            english = " knows the English ones only. List any others."
            supplies.notify(Option("--protect", NEGATIONS), english)
        if words and not any(map(super().ranges, supplies.corpus)):
            supplies.notify(
                f"No text holds {excerpt(', '.join(words))}, so ",
                Option("--protect"),
                " protects nothing. If that is meant as a file, check its path.",
            )

    def __bool__(self) -> bool:
        return super().__bool__() or self._sentences is not None

    def ranges(self, example: Example) -> list[Span]:
        found = super().ranges(example)
        if self._sentences is None:
            return found
        # Found afresh, since a step keeps a row's breaks only if a later method needs them.
        cuts = [0, *self._sentences.breaks(example.text), len(example.text)]
        for start, end, _ in self._task.protected(example):
            around = cuts[bisect_right(cuts, start) - 1], cuts[bisect_left(cuts, end)]
            found.append((*trimmed(example, *around), None))
        return found


def _pattern(phrase: str) -> str:
    words = [re.sub("['’]", "['’]", re.escape(word)) for word in phrase.split()]
    return r"\s+".join(words)
