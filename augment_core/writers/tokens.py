"""Tokens for the formats that need them."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

from augment_core.text.language import load_pipeline
from augment_core.text.units import Range
from augment_core.text.words import MARKER, word_edges

# spaCy finds the words of these languages itself, although they are written without spaces.
_SEGMENTED_BY_SPACY = ("ja", "th", "zh")
# spaCy peels symbols off a word one by one, and searches the rest anew each time. That takes
# minutes for a ruled line, so a stretch too long to be a word or a URL goes to it in pieces.
_ENDLESS_WORD = re.compile(r"(?<!\S)\S{500,}")
_PIECE = 25


def tokenize(text: str, spans: Iterable[Range], lang: str) -> list[Range]:
    """spaCy's tokens without the blank ones, cut at every span's edges. Markers stay whole."""
    markers = {marker.span() for marker in MARKER.finditer(text)}
    in_markers = {offset for start, end in markers for offset in range(start + 1, end)}
    cuts = {0, len(text), *chain.from_iterable(spans), *chain.from_iterable(markers)}
    if lang not in _SEGMENTED_BY_SPACY:
        cuts |= {*_between_unspaced_words(text), *_within_endless_words(text)} - in_markers
    return _cut(text, cuts, markers, lang)


def _cut(text: str, cuts: set[int], markers: set[Range], lang: str) -> list[Range]:
    tokenizer = load_pipeline(lang, None).tokenizer
    tokens: list[Range] = []
    for start, end in pairwise(sorted(cuts)):
        if (start, end) in markers:
            tokens.append((start, end))
            continue
        piece = text[start:end]
        found = [piece] if len(piece) == 1 else [token.text for token in tokenizer(piece)]
        # Some languages' tokenizers drop or fold whitespace, so each token is looked up again.
        for word in " ".join(found).split():
            if (at := text.find(word, start, end)) >= 0:
                start = at + len(word)
                tokens.append((at, start))
    return tokens


def own_edges(text: str, lang: str) -> tuple[set[int], set[int]]:
    """Where spaCy's tokens start and where they end, when it is not told of any span."""
    tokens = _cut(text, {0, len(text), *_within_endless_words(text)}, set(), lang)
    return {start for start, _ in tokens}, {end for _, end in tokens}


def covering(tokens: list[Range], start: int, end: int) -> Range:
    """The first token in a span, and the one after its last."""
    return bisect_left(tokens, (start,)), bisect_left(tokens, (end,))


def _between_unspaced_words(text: str) -> Iterator[int]:
    """Where one word ends and the next starts at once: around each character of Chinese or Thai."""
    if not text.isascii():
        yield from (end for end, start in pairwise(word_edges(text)) if end == start)


def _within_endless_words(text: str) -> Iterator[int]:
    for word in _ENDLESS_WORD.finditer(text):
        yield from range(word.start(), word.end(), _PIECE)
