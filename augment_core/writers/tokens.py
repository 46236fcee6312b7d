"""Tokens for the formats that need them."""

from bisect import bisect_left
from collections.abc import Iterable
from itertools import pairwise

from augment_core.example import Range
from augment_core.language import load_pipeline
from augment_core.words import MARKER


def tokenize(text: str, spans: Iterable[Range], lang: str) -> list[Range]:
    """spaCy's tokens without the blank ones, cut at every span's edges. Markers stay whole."""
    tokenizer = load_pipeline(lang, None).tokenizer
    markers = {marker.span() for marker in MARKER.finditer(text)}
    cuts = sorted({0, len(text), *(edge for span in (*spans, *markers) for edge in span)})
    tokens: list[Range] = []
    for start, end in pairwise(cuts):
        if (start, end) in markers:
            tokens.append((start, end))
            continue
        # Some languages' tokenizers drop or fold whitespace, so each token is looked up again.
        for token in tokenizer(text[start:end]):
            for word in token.text.split():
                if (at := text.find(word, start, end)) >= 0:
                    tokens.append((at, start := at + len(word)))
    return tokens


def covering(tokens: list[Range], start: int, end: int) -> Range:
    """The first token in a span, and the one after its last."""
    return bisect_left(tokens, (start,)), bisect_left(tokens, (end,))
