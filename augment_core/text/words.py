"""What counts as a word, in scripts with and without spaces."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from augment_core.base.ragged import Ragged, bounds_of, expand_ranges
from augment_core.text.units import Range, Text

# Scripts written without spaces, where each character is a word: Thai, Lao, Tibetan, Myanmar,
# Khmer, CJK punctuation, kana, Han and the full-width forms. The first and last of each block.
_UNSPACED_BLOCKS = (
    *((0xE00, 0x109F), (0x1780, 0x17FF), (0x2E80, 0x2FDF), (0x3001, 0x312F), (0x31F0, 0x31FF)),
    *((0x3400, 0x9FFF), (0xF900, 0xFAFF), (0xFF01, 0xFF9F), (0x20000, 0x323AF)),
)
_BLOCKS_WITH_MARKS = ((0x300, 0x36F), (0xE00, 0x109F), (0x1780, 0x17FF), (0x302A, 0x309A))
_UNSPACED_RANGES = "".join(f"{chr(first)}-{chr(last)}" for first, last in _UNSPACED_BLOCKS)
has_unspaced = re.compile(f"[{_UNSPACED_RANGES}]").search
SPACED_LETTER = rf"[^\W_{_UNSPACED_RANGES}]"  # a pattern for what goes on with a word before it
# MRQA's markers and mask tokens are structure, not language.
MARKER = re.compile(r"\[(?:PAR|DOC|TLE|SEP|MASK)\]|<mask>|<extra_id_\d+>")

# The bits of a character's kind.
_SPACE, _UNSPACED, _COMBINING = 1, 2, 4


@cache
def _kinds() -> NDArray[np.uint8]:
    """The kind of every code point."""
    kinds = np.zeros(0x110000, np.uint8)
    kinds[[code for code in range(0x3001) if chr(code).isspace()]] = _SPACE
    for first, last in _UNSPACED_BLOCKS:
        kinds[first : last + 1] = _UNSPACED
    codes = (code for first, last in _BLOCKS_WITH_MARKS for code in range(first, last + 1))
    marks = [code for code in codes if unicodedata.category(chr(code))[0] == "M"]
    kinds[[*marks, 0x200D, *range(0xFE00, 0xFE10)]] |= _COMBINING
    return kinds


def find_words(texts: Sequence[Text]) -> Ragged:
    """For each text, every word's start and end, in one sorted list.

    A word is a token, a run between spaces, or an unspaced character with its combining marks.
    """
    lengths = np.fromiter(map(len, texts), np.intp, len(texts))
    if not len(texts) or not isinstance(texts[0], str):
        _, counter = expand_ranges(np.zeros_like(lengths), 2 * lengths)
        return Ragged.from_sizes((counter + 1) // 2, 2 * lengths)  # 0, 1, 1, 2, 2, 3...

    # With a space around each text, an offset lies between `kinds[offset]` and the next.
    joined = " ".join(["", *texts, ""])  # type: ignore[list-item]
    kinds = _kinds().take(np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), np.uint32))
    is_space = kinds == _SPACE
    edges = np.flatnonzero(is_space[:-1] != is_space[1:])
    if (kinds & _UNSPACED).any():
        # Only the surroundings of such characters are looked at, since most texts have few.
        is_special = kinds > _SPACE
        near = np.flatnonzero(is_special | np.roll(is_special, 1) | np.roll(is_special, -1))
        boundaries = near[:-1][_is_unspaced_boundary(kinds[near])]
        touching = boundaries[~is_space[boundaries] & ~is_space[boundaries + 1]]
        edges = np.sort(np.concatenate([edges, touching, touching]), kind="stable")
    starts = bounds_of(lengths + 1)
    sizes = np.diff(np.searchsorted(edges, starts))
    return Ragged.from_sizes(edges - np.repeat(starts[:-1], sizes), sizes)


def _is_unspaced_boundary(kinds: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """For each pair of neighbours, whether an unspaced word starts or ends between them."""
    is_unspaced, is_combining = (kinds & _UNSPACED) > 0, (kinds & _COMBINING) > 0
    # A mark is part of an unspaced word if nothing but marks lies between the two.
    places = np.arange(len(kinds))
    last_unspaced = np.maximum.accumulate(np.where(is_unspaced, places, -1))
    last_base = np.maximum.accumulate(np.where(is_combining, 0, places))
    in_unspaced = last_unspaced >= last_base
    continues = in_unspaced[:-1] & is_combining[1:]
    return np.asarray((in_unspaced[:-1] | in_unspaced[1:]) & ~continues)


def word_edges(text: Text) -> list[int]:
    edges: list[int] = find_words([text]).values.tolist()
    return edges


def count_words(text: Text) -> int:
    if not isinstance(text, str):
        return len(text)
    if text.isascii() or not has_unspaced(text):
        return len(text.split())
    return len(word_edges(text)) // 2


def paired(edges: Sequence[int]) -> list[Range]:
    return list(zip(edges[::2], edges[1::2], strict=True))


def words_in(edges: Sequence[int], start: int, end: int) -> list[Range]:
    """The words that reach into a range, cut off at its ends."""
    first, last = bisect_right(edges, start) // 2, (bisect_left(edges, end) + 1) // 2
    words = paired(edges[2 * first : 2 * last])
    if words:
        words[0] = max(words[0][0], start), words[0][1]
        words[-1] = words[-1][0], min(words[-1][1], end)
    return words


def is_word_edge(text: str, offset: int) -> bool:
    """False only between two letters or digits of a script that is written with spaces."""
    return not (
        0 < offset < len(text) and _is_letter(text[offset - 1]) and _is_letter(text[offset])
    )


@lru_cache(maxsize=4096)
def _is_letter(char: str) -> bool:
    return unicodedata.category(char)[0] in "LNM" and not has_unspaced(char)


def find_word(text: str, phrase: str, start: int = 0, end: int | None = None) -> int:
    """Like `str.find`, but passing over matches that begin or end inside a longer word."""
    at = text.find(phrase, start, end)
    while at >= 0 and (cuts_word(text, at) or cuts_word(text, at + len(phrase))):
        at = text.find(phrase, at + 1, end)
    return at


def cuts_word(text: str, offset: int) -> bool:
    """Unlike `is_word_edge`, it takes a combining mark for an edge. Seeded rows depend on that."""
    around = text[offset - 1 : offset + 1]
    return len(around) == 2 and around.isalnum() and (around.isascii() or not has_unspaced(around))


def letters_of(word: str) -> Range | None:
    """From a word's first letter or digit to its last."""
    start, end = 0, len(word)
    while start < end and not word[start].isalnum():
        start += 1
    while start < end and unicodedata.category(word[end - 1])[0] not in "LNM":
        end -= 1
    return (start, end) if start < end else None


def bare_words(text: str) -> list[Range]:
    """The words down to their letters and digits, as a metric compares them."""
    return [
        (start + letters[0], start + letters[1])
        for start, end in words_in(word_edges(text), 0, len(text))
        if not MARKER.search(text, start, end) and (letters := letters_of(text[start:end]))
    ]
