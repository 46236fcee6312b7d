"""Telling when text is plainly not English, for users who gave no --lang."""

import re
from collections import Counter
from typing import NamedTuple

from augment_core.base.errors import Option
from augment_core.corpus.store import Corpus
from augment_core.resources.spec import Supplies
from augment_core.text.units import as_string

# Common words of one language that are rare in English.
_COMMON_WORDS = {
    "en": "the and of to is that it for with was you this are have not my what how be on",
    "de": "der die das und ist nicht ein eine mit von zu den dem ich sie auf für im es wie sich",
    "fr": "le les et est des une dans que pour pas du qui sur au je ce avec il mon vous",
    "es": "el los las y que es una por para con del se su mi como está muy pero",
    "it": "il di che è una per non della gli sono con del nel mio più questo",
    "pt": "os que é uma um não com para da dos em meu está mais muito você",
    "nl": "het een en van niet dat op voor zijn ik je mijn naar ook te",
    "sv": "och att är det som på för inte jag av ett till med",
    "da": "og er det som på ikke jeg af til med har en",
    "pl": "się nie jest że na w z jak czy dla ale",
    "tr": "ve bir bu için ile çok değil daha gibi nasıl",
    "id": "yang dan dengan untuk tidak ini itu dari saya adalah",
    "fi": "ja ei että oli se hän kun mutta ovat tämä",
    "cs": "se na je že ale jako pro jsem není také",
}
_WORDS = {code: frozenset(words.split()) for code, words in _COMMON_WORDS.items()}
_LETTERS = re.compile(r"[^\W\d_]+")
_NOT_LATIN = re.compile("[^\0-\u036f\u1e00-\u1eff]")
_TEXTS_READ = 300
_CHARACTERS_READ = 1000  # of each text


class Guess(NamedTuple):
    is_english: bool
    code: str | None = None  # of the likeliest other language, if there is one


def guess_language(corpus: Corpus) -> Guess:
    """English unless the evidence for another language is strong, as it must be to change rows."""
    step = max(1, len(corpus.texts) // _TEXTS_READ)
    sample = [_opening(corpus, number) for number in range(0, len(corpus.texts), step)]
    return _guess(" ".join(sample), least_words=2)


def note_language(supplies: Supplies) -> None:
    """For a resource whose rules are those of --lang."""
    if supplies.settings.lang == "en" and not (guess := guess_language(supplies.corpus)).is_english:
        supplies.notify(
            "The text does not look English. Give ",
            Option("--lang", guess.code),
            " for its own sentences and stop words.",
        )


def foreign_texts(corpus: Corpus) -> list[bool]:
    """For each distinct text, whether it is not English. Doubtful ones go with the corpus."""
    mostly_english = guess_language(corpus).is_english
    openings = (_opening(corpus, number) for number in range(len(corpus.texts)))
    if mostly_english:
        return [not _guess(text, least_words=3).is_english for text in openings]
    return [not _is_plainly_english(text) for text in openings]


def _opening(corpus: Corpus, number: int) -> str:
    return as_string(corpus.text(number)[:_CHARACTERS_READ]).lower()


def _evidence(words: list[str]) -> Counter[str]:
    """How many different common words of each language there are."""
    distinct = set(words)
    return Counter({code: len(distinct & common) for code, common in _WORDS.items()})


def _guess(text: str, least_words: int) -> Guess:
    words = _LETTERS.findall(text)
    letters = "".join(words)
    if not letters.isascii() and len(_NOT_LATIN.findall(letters)) > len(letters) / 2:
        return Guess(False)
    evidence = _evidence(words)
    code = max(evidence, key=lambda code: (code != "en", evidence[code]))
    if evidence[code] < least_words:
        return Guess(True)
    foreign, english = (sum(word in _WORDS[key] for word in words) for key in (code, "en"))
    if foreign > 2 * english and foreign >= len(words) / 20:
        return Guess(False, code)
    return Guess(True)


def _is_plainly_english(text: str) -> bool:
    evidence = _evidence(_LETTERS.findall(text))
    english = evidence.pop("en")
    return english >= 2 and english > max(evidence.values())
