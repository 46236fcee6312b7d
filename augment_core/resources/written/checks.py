"""The checks that every reply must pass, whatever it was asked for."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping

from augment_core.resources.spelling import Spelling
from augment_core.rows.example import Example
from augment_core.text.words import count_words, word_edges, words_in

_LETTERS = re.compile(r"[^\W_]+")
_STARTS_SENTENCE = re.compile(r"(?:^|[.!?:\n])\W*$")
# English words that, at the start of a sentence, are more likely names.
_ALSO_NAMES = frozenset(
    """amazon amber baker bell bill billy bob brazil brown bush chase chile chuck cliff cook dawn
    don fox frank grace grant guy harry heather hunter iris ivy jack jade jean jenny jimmy john josh
    joy ken lance maria mark matt max mike nick oracle pat pearl peg penny polish ray rob robin
    sally sandy sue terry tom trump victor violet""".split()  # noqa: SIM905
)


class RejectedError(Exception):
    """A reply that must not become a row, or an example that cannot be asked about."""

    def __init__(self, reason: str) -> None:
        self.reason = reason


def by_reason(counts: Mapping[str, int]) -> str:
    return "; ".join(f"{reason} ({count:,})" for reason, count in Counter(counts).most_common())


def words_of(text: str) -> tuple[str, ...]:
    """Runs of letters and digits, so that texts compare alike however they are tokenized."""
    words = words_in(word_edges(text), 0, len(text))
    return tuple(run for start, end in words for run in _LETTERS.findall(text, start, end))


def folded(text: str) -> tuple[str, ...]:
    return words_of(text.casefold())


def holds(text: str, phrase: str) -> bool:
    """Whether the phrase's words stand in the text, in any case."""
    words = folded(phrase)
    return bool(words) and f" {' '.join(words)} " in f" {' '.join(folded(text))} "


def check_wording(text: str, source: str, least: float) -> None:
    """For a text that should say its source again, in at least that share of its words."""
    if folded(text) == folded(source):
        raise RejectedError("copies its source")
    check_script(text, source)
    length, expected = count_words(text), count_words(source)
    if length > 2 * expected + 8 or ("\n" in text and "\n" not in source):
        raise RejectedError("more than was asked for")
    if length < least * expected:
        raise RejectedError("too short")


def check_script(text: str, source: str) -> None:
    """Small models answer in English, whatever they are shown."""
    if abs(_latin_share(text) - _latin_share(source)) > 0.6:
        raise RejectedError("another script")


def names_in(text: str) -> Iterator[tuple[str, bool]]:
    """Words with a capital or a digit, each with whether only its place may explain the capital."""
    for word in _LETTERS.finditer(text):
        if (word[0] != word[0].lower() and word[0] != "I") or any(map(str.isdigit, word[0])):
            before = text[max(0, word.start() - 8) : word.start()]
            opens = word[0].istitle() and word[0].isalpha() and _STARTS_SENTENCE.search(before)
            yield word[0], bool(opens)


class NameGuard:
    """Knows the data's names and ordinary words, and so can tell when a reply brings a name."""

    def __init__(
        self,
        examples: Iterable[Example],
        spelling: Spelling,
        stop_words: Collection[str],
        dictionary: Iterable[str],
    ) -> None:
        """Only an entity is a mention: an answer's span has a number for its label."""
        self._ordinary = {*stop_words, *dictionary}
        self._mentions: dict[int, set[tuple[str, ...]]] = {}  # by their count of words
        seen = None
        for example in examples:
            if example.text != seen:
                seen = example.text
                self._ordinary.update(filter(str.islower, _LETTERS.findall(spelling.plain(seen))))
            for start, end, label in example.spans:
                if isinstance(label, str) and (words := words_of(spelling.plain(seen[start:end]))):
                    # "us" is not "US", but "germany" is "Germany".
                    is_common = len(words) == 1 and words[0].casefold() in stop_words
                    known = self._mentions.setdefault(len(words), set())
                    known.add(words if is_common else tuple(map(str.casefold, words)))

    def check(self, text: str, source: str) -> None:
        """Reject a text with a name that its source lacks."""
        present = set(folded(source))
        for word, opens in names_in(text):
            if word.casefold() not in present and (not opens or self.is_name(word)):
                raise RejectedError("new name")
        if self._mentions_in(text) - self._mentions_in(source):
            raise RejectedError("new name")

    def is_name(self, word: str) -> bool:
        """Whether a capitalised word is unknown in lower case, even without an English ending."""
        endings = ("", "s", "es", "d", "ed", "ing", "ly")
        stems = {word.lower().removesuffix(ending) for ending in endings}
        if word.endswith("ing"):
            stems.add(f"{word.lower()[:-3]}e")
        return word.lower() in _ALSO_NAMES or self._ordinary.isdisjoint(stems)

    def _mentions_in(self, text: str) -> Counter[tuple[str, ...]]:
        found: Counter[tuple[str, ...]] = Counter()
        for words in {words_of(text), folded(text)}:
            for length, known in self._mentions.items():
                runs = (words[at : at + length] for at in range(len(words) - length + 1))
                found |= Counter(run for run in runs if run in known)
        return found


def _latin_share(text: str) -> float:
    letters = [char for char in text if char.isalpha()]
    return sum(1 for char in letters if char < "\u0250") / len(letters) if letters else 0.5
