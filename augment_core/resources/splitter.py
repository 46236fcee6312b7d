"""Sentence breaks from spaCy, with the corrections that real data needs."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache

from augment_core.rows.example import skip_space
from augment_core.text.language import import_spacy, load_pipeline
from augment_core.text.units import Text

_LINE_BREAK = re.compile("[\n\r\v\f\x85\u2028\u2029]")
# spaCy's tokenizer slows down quadratically on very long unbroken runs, so it sees at most this.
_LONGEST_RUN = 500
_WIDE_STOP = re.compile("[。！？｡．]")
_HAN_OR_KANA = re.compile("[\u3040-\u30ff\u3400-\u9fff]")
_PASSAGE = re.compile(r"\S[^\n\r]{0,99999}")


class Splitter:
    """Finds where each sentence but the first starts."""

    def __init__(self, lang: str, model: str | None) -> None:
        self._nlp = load_pipeline(lang, model)
        self._trained = model is not None
        # Only these languages' tokenizers find a full stop that has no space beside it.
        self._leaves_han_unsplit = model is None and lang not in ("zh", "ja")
        self._stops = frozenset(import_spacy().pipeline.Sentencizer.default_punct_chars)
        # A class of characters above U+FFFF is searched one by one, so they go in as one range.
        stops = re.escape("".join(sorted(stop for stop in self._stops if stop <= "\uffff")))
        self._ending = re.compile(
            rf"[{stops}\U00010a56-\U0001da88]\S{{0,{_LONGEST_RUN}}}[^\w\s]{{0,9}}"
            r"(?: +[^\w\s]{1,9}(?!\S)){0,9}"
        )
        self._starts_in = lru_cache(maxsize=1 << 16)(self._ask_spacy)

    def breaks(self, text: Text) -> list[int]:
        if not isinstance(text, str):
            return self._token_breaks(text)
        if self._leaves_han_unsplit and _is_chinese_or_japanese(text):
            return load_splitter("zh", None).breaks(text)
        found = self._model_starts(text) if self._trained else self._rule_starts(text)
        starts = {_before_opener(text, skip_space(text, at)) for at in found}
        starts.update(skip_space(text, line.end()) for line in _LINE_BREAK.finditer(text))
        first = skip_space(text, 0)
        return sorted(at for at in starts if first < at < len(text) and not _in_number(text, at))

    def _model_starts(self, text: str) -> Iterator[int]:
        for passage in _PASSAGE.finditer(text):
            yield from (passage.start() + at for at in self._ask_spacy(passage.group()))

    def _rule_starts(self, text: str) -> Iterator[int]:
        # The sentencizer decides from the word that holds a full stop and the punctuation after
        # it. Showing it those alone, each distinct one once, saves most of the tokenizing.
        done = 0
        for ending in self._ending.finditer(text):
            floor = max(done, ending.start() - _LONGEST_RUN)
            start = max(floor, text.rfind(" ", floor, ending.start()) + 1)
            done = ending.end()
            for at in self._starts_in(f"{text[start:done]} x"):
                yield min(start + at, done)

    def _ask_spacy(self, text: str) -> list[int]:
        return [sentence.start_char for sentence in self._nlp(text).sents][1:]

    def _token_breaks(self, tokens: list[str]) -> list[int]:
        from spacy.tokens import Doc

        if not self._trained and self._stops.isdisjoint(tokens[:-1]):
            return []
        doc = self._nlp(Doc(self._nlp.vocab, words=[token or " " for token in tokens]))
        starts = []
        for sentence in list(doc.sents)[1:]:
            start = sentence.start
            while start and tokens[start - 1] and _opens(tokens[start - 1][0]):
                start -= 1
            starts.append(start)
        return sorted(set(starts) - {0})


load_splitter = cache(Splitter)


def _is_chinese_or_japanese(text: str) -> bool:
    if text.isascii():
        return False
    return bool(_WIDE_STOP.search(text)) and len(_HAN_OR_KANA.findall(text)) > len(text) / 5


def _opens(char: str) -> bool:
    return char in "¿¡`" or unicodedata.category(char) in ("Ps", "Pi")


def _before_opener(text: str, start: int) -> int:
    """Move a start back over the opening quotes and brackets that spaCy leaves behind."""
    if start >= len(text):
        return start
    at = start
    while at and unicodedata.category(text[at - 1])[0] == "P":
        at -= 1
    if at == 0 or text[at - 1].isspace():
        start = at  # punctuation at the head of a word belongs to it, straight quotes too
    while start and _opens(text[start - 1]):
        start -= 1
    if start > 2 and text[start - 1] == text[start - 3] == " " and _opens(text[start - 2]):
        start -= 2  # an opener that stands apart, as in French or tokenized text
    return start


def _in_number(text: str, at: int) -> bool:
    # The Chinese tokenizer goes by characters, so it takes a decimal point for a full stop.
    return text[at - 1] in ".．" and text[at].isdigit() and text[at - 2 : at - 1].isdigit()
