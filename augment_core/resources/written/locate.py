"""Finding protected strings in a reply. The model is never asked where they are."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from augment_core.resources.spelling import Spelling
from augment_core.resources.written.checks import RejectedError
from augment_core.rows.example import Example
from augment_core.text.units import Range, Text
from augment_core.text.words import is_word_edge

# New text, or a range of the example that brings its labels along.
Part = str | Range

_IN_NUMBER = re.compile(r"\d[.,]\d")


class Protected:
    """The strings of one passage that a rewrite must hold, as often as the passage does."""

    def __init__(
        self, example: Example, passage: Range, words: Sequence[Range], spelling: Spelling
    ) -> None:
        self._places: dict[str, list[Range]] = {}
        self._patterns: dict[str, re.Pattern[str]] = {}
        labels: dict[str, object] = {}
        spans = example.spans
        for start, end in _merged([*words, *(span[:2] for span in spans)]):
            if end <= passage[0] or passage[1] <= start:
                continue
            if start < passage[0] or passage[1] < end:
                raise RejectedError("a protected string runs past its sentence")
            string = spelling.plain(example.text[start:end])
            self._places.setdefault(string, []).append((start, end))
            self._patterns[string] = _pattern(example.text[start:end])
            own = [(a - start, b - start, label) for a, b, label in spans if start <= a < end]
            if labels.setdefault(string, own) != own:
                # A reply could mix up "Jordan" the person and "Jordan" the country.
                raise RejectedError("one string has two labels")
        # What cannot be found again in the source cannot be trusted in a reply.
        try:
            parts = self.split(spelling.plain(example.text[slice(*passage)]))
        except RejectedError:
            raise RejectedError("a label cuts a word, or its string is also unlabelled") from None
        if not any(char.isalpha() for part in parts if isinstance(part, str) for char in part):
            raise RejectedError("no word that may change")
        self.parts = parts

    @property
    def strings(self) -> list[str]:
        return list(self._places)

    def split(self, reply: str) -> list[Part]:
        """The reply as new text around the source's own ranges."""
        found: list[tuple[int, int, str]] = []
        # The longest first, so that "York" is not found within "New York".
        for string in sorted(self._places, key=len, reverse=True):
            for start, end in whole_matches(self._patterns[string], reply):
                if all(end <= a or b <= start for a, b, _ in found):
                    found.append((start, end, string))
        counts = Counter(string for _, _, string in found)
        for string, places in self._places.items():
            if counts[string] < len(places):
                raise RejectedError("lost or altered a protected string")
            if counts[string] > len(places):
                raise RejectedError("doubled a protected string")
        unused = {string: iter(places) for string, places in self._places.items()}
        parts: list[Part] = []
        done = 0
        for start, end, string in sorted(found):
            parts += [reply[done:start], next(unused[string])]
            done = end
        return [*parts, reply[done:]]


def rest_of(parts: Sequence[Part]) -> str:
    """The new text alone. A word of no meaning stands for each protected string."""
    return "".join(part if isinstance(part, str) else " ø " for part in parts)


def whole_matches(pattern: re.Pattern[str], text: str) -> list[Range]:
    """The matches that neither begin nor end inside a longer word, overlapping ones included."""
    found, at = [], 0
    while at < len(text) and (match := pattern.search(text, at)):
        if not _cuts_word(text, match.start()) and not _cuts_word(text, match.end()):
            found.append(match.span())
        at = match.start() + 1
    return found


def _cuts_word(text: str, at: int) -> bool:
    """Also true before an accent, and beside the point or the comma of a number."""
    if not 0 < at < len(text):
        return False
    if not is_word_edge(text, at) or unicodedata.category(text[at]).startswith("M"):
        return True
    return any(_IN_NUMBER.match(text, start) for start in (max(0, at - 2), at - 1))


def _pattern(string: Text) -> re.Pattern[str]:
    if isinstance(string, str):
        return re.compile(re.escape(string))
    # Models write "Smith's" for the tokens "Smith 's". The row gets the source's tokens anyway.
    pattern = re.escape(string[0])
    for before, token in pairwise(string):
        needs_space = _cuts_word(before[-1:] + token[:1], 1)
        pattern += (r"\s+" if needs_space else r"\s*") + re.escape(token)
    return re.compile(pattern)


def _merged(protected: Sequence[Range]) -> list[Range]:
    """Ranges that overlap can only move together."""
    ranges: list[Range] = []
    for start, end in sorted(protected):
        if ranges and start < ranges[-1][1]:
            ranges[-1] = ranges[-1][0], max(end, ranges[-1][1])
        else:
            ranges.append((start, end))
    return ranges
