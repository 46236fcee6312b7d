"""How the data is written, so that new text does not stand out by its case or its tokens."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from augment_core.corpus.store import Corpus
from augment_core.text.units import Text, as_string
from augment_core.text.words import has_unspaced

_CLITIC = re.compile(r"(?i)(?:['’](?:s|re|ve|ll|d|m)|n['’]t)$")
_ABBREVIATION = re.compile(r"(?:[^\W\d]\.){2,}")
_LONGEST_ACRONYM = 4
_TEXTS_READ = 2000
_UNITS_READ = 2000  # of each text


@dataclass(frozen=True)
class Spelling:
    is_lower: bool  # the data has letters, and no capital
    is_upper: bool
    is_tokenized: bool
    # For data read as tokens:
    by_character: bool  # as Chinese often is
    whole: frozenset[str]  # its tokens that hold punctuation, such as "Mr."
    has_punctuation: bool  # whether any token is a mark alone
    cuts: frozenset[str]  # marks that are tokens, and never stand inside one

    def cased(self, text: str) -> str:
        if self.is_lower:
            return text.lower()
        return text.upper() if self.is_upper else text

    def plain(self, text: Text) -> str:
        """The text as a model should read it."""
        if isinstance(text, str) or not self.by_character:
            return as_string(text)
        return "".join(text)

    def units(self, text: str, *, is_name: bool = False) -> Text:
        """New text as the data would hold it: a string, or tokens."""
        if not self.is_tokenized:
            return text
        if self.by_character:
            return list("".join(text.split()))
        return [token for word in text.split() for token in self._tokens_of(word, is_name)]

    def _tokens_of(self, word: str, in_name: bool) -> list[str]:
        if word in self.whole or ("'" not in self.cuts and _CLITIC.fullmatch(word)):
            return [word]
        letters = [at for at, char in enumerate(word) if not _is_mark(char)]
        if not letters:
            return list(word) if self.has_punctuation else []
        start, end = letters[0], letters[-1] + 1
        if not self.has_punctuation:
            return [word[start:end]]
        dotted = word[start : end + 1]
        is_shortened = dotted.endswith(".") and (in_name or _ABBREVIATION.fullmatch(dotted))
        if dotted in self.whole or (is_shortened and "." not in self.cuts):
            end += 1
        cuts = {*range(start + 1), *range(end, len(word) + 1)}
        for at in range(start, end):
            if word[at] in self.cuts:
                cuts |= {at, at + 1}
        if "'" not in self.cuts and (clitic := _CLITIC.search(word[:end])):
            cuts.add(clitic.start())
        return [word[a:b] for a, b in pairwise(sorted(cuts)) if b <= len(word)]


def spelling_of(corpus: Corpus) -> Spelling:
    step = max(1, len(corpus.texts) // _TEXTS_READ)
    texts = [corpus.text(number)[:_UNITS_READ] for number in range(0, len(corpus.texts), step)]
    everything = " ".join(map(as_string, texts))
    tokens = [token for text in texts if not isinstance(text, str) for token in text]
    distinct = set(tokens)
    alone = {token for token in distinct if len(token) == 1 and _is_mark(token)}
    whole = {token for token in distinct - alone if any(map(_is_mark, token))}
    # Single letters prove nothing, so some must be of a script without spaces.
    by_character = all(len(token) <= 1 for token in distinct) and any(map(has_unspaced, distinct))
    return Spelling(
        everything.islower(),
        everything.isupper(),
        corpus.tokenized,
        by_character,
        frozenset(whole),
        bool(alone),
        frozenset(alone - set("".join(whole))),
    )


def usual_case(mentions: Iterable[str]) -> str:
    """Whether nearly all of a type's mentions are "lower" or "capital". Else "mixed"."""
    cased = [mention for mention in mentions if mention.lower() != mention.upper()]
    # An acronym says nothing about how its type's other names are written.
    worded = [mention for mention in cased if not mention.isupper()] or cased
    capitals = sum(1 for mention in worded if not mention.islower())
    if capitals >= 0.9 * len(worded):
        return "capital"
    return "lower" if capitals == 0 else "mixed"


def in_case_of(name: str, mention: str, usual: str, within: Text) -> str:
    """The name as it would be written in the place of `mention`, within a text."""
    text = as_string(within[:_UNITS_READ])
    if is_shouted(mention, text):
        return name.upper()
    if usual == "capital" and name.islower():
        name = " ".join(word[:1].upper() + word[1:] for word in name.split(" "))
    if mention[:1].isupper() and text.startswith(mention) and name.split(" ")[0].islower():
        return name[:1].upper() + name[1:]
    return name


def uncapitalised(name: str) -> str:
    """Acronyms keep their capitals."""
    return " ".join(word.lower() if word.istitle() else word for word in name.split(" "))


def is_shouted(mention: str, text: str) -> bool:
    """Whether its capitals are those of a headline or a dateline, and not an acronym's."""
    if not mention.isupper():
        return False
    if text.isupper() and text != mention:
        return True
    return _has_long_word(mention) and (" " in mention or text.startswith(mention))


def unshouted(name: str) -> str:
    """For a name that is known to be in capitals for no reason of its own."""
    return name.title() if _has_long_word(name) else name


def _has_long_word(name: str) -> bool:
    return any(word.isalpha() and len(word) > _LONGEST_ACRONYM for word in name.split())


def _is_mark(char: str) -> bool:
    return unicodedata.category(char)[0] in "PS"
