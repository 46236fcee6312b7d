"""What counts as a word, in scripts with and without spaces."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate

from augment_core.example import Example, Range, Text, as_string

# Scripts written without spaces, where each character is a word: Thai, Lao, Tibetan, Myanmar,
# Khmer, CJK punctuation, kana, Han and the full-width forms.
_UNSPACED = (
    "\u0e00-\u109f\u1780-\u17ff\u2e80-\u2fdf\u3001-\u312f\u31f0-\u31ff\u3400-\u9fff"
    "\uf900-\ufaff\uff01-\uff9f\U00020000-\U000323af"
)
# A combining mark stays with the character before it.
_MARKS = "".join(
    char
    for block in ((0x300, 0x370), (0xE00, 0x10A0), (0x1780, 0x1800), (0x302A, 0x309B))
    for char in map(chr, range(*block))
    if unicodedata.category(char).startswith("M")
)
_WORD = re.compile(rf"([^\s{_UNSPACED}]+|[{_UNSPACED}][{_MARKS}\u200d\ufe00-\ufe0f]*)")
_HAS_UNSPACED = re.compile(f"[{_UNSPACED}]").search
# MRQA's markers and mask tokens are structure, not language.
MARKER = re.compile(r"\[(?:PAR|DOC|TLE|SEP|MASK)\]|<mask>|<extra_id_\d+>")

# Signs that are part of their word, unlike the punctuation of a sentence.
_CURRENCY = "$¢-¥֏؋৳฿\u20a0-\u20c0"
_MOST_SIGNS = 8
_LEADING_SIGNS = re.compile(
    rf"""(
        [-+−±~<>≤≥≈]* [{_CURRENCY}] [-+−]? [.]? [^\W_]  # $5, -$5, $HOME
        | [-+−±~<>≤≥≈]+ [.]? \d | (?<![.]) [.] \d      # -3, <5, .5
        | [@\#_§/\\%]+ [^\W_]                          # @name, #tag, __init, /usr, %s
        | (?<!-) -- [a-z]                              # --flag
    )\Z""",
    re.VERBOSE,
)
_TRAILING_SIGNS = re.compile(rf"[+#%‰°_/{_CURRENCY}]+")  # C++, C#, 50%, 5€, a URL's last slash
# Markers, tags, placeholders and escapes: [COL], <url>, </b>, {name}, ${x}, :smile:, &amp;
_ENCLOSED = re.compile(
    r"\[{1,2}[^][]+\]{1,2}|<{1,2}[^<>]+>{1,2}|[$]?\{{1,2}[^{}]+\}{1,2}|^:\w+:|&#?\w{1,32};"
)


def word_edges(text: Text) -> Sequence[int]:
    """Each word's start and end, in one flat, sorted sequence."""
    if isinstance(text, str):
        return list(accumulate(map(len, _WORD.split(text))))[:-1]
    return [(edge + 1) // 2 for edge in range(2 * len(text))]


def edges_of(example: Example) -> Sequence[int]:
    return word_edges(example.text) if example.words is None else example.words


def count_words(text: Text) -> int:
    return len(_WORD.findall(text) if isinstance(text, str) else text)


def words_in(edges: Sequence[int], start: int, end: int) -> list[Range]:
    """The words that reach into a range, cut off at its ends."""
    first, last = bisect_right(edges, start) // 2, (bisect_left(edges, end) + 1) // 2
    within = edges[2 * first : 2 * last]
    words = list(zip(within[::2], within[1::2], strict=True))
    if words:
        words[0] = max(words[0][0], start), words[0][1]
        words[-1] = words[-1][0], min(words[-1][1], end)
    return words


def bare(text: Text, words: list[Range]) -> list[Range]:
    """The words as methods may edit them: no markers, and without the punctuation around them."""
    if not isinstance(text, str):
        return [word for word in words if text[word[0]].isalnum() or _core(text[word[0]])]
    found = []
    for start, end in words:
        word = text[start:end]
        if word.isalnum():
            found.append((start, end))
        elif core := _core(word):
            found.append((start + core[0], start + core[1]))
    return found


def editable_words(example: Example) -> list[Range]:
    return bare(example.text, words_in(edges_of(example), 0, len(example.text)))


def bare_words(example: Example) -> list[Range]:
    """The words down to their letters and digits, as a metric compares them."""
    text = as_string(example.text)
    return [
        (start + letters[0], start + letters[1])
        for start, end in words_in(word_edges(text), 0, len(text))
        if not MARKER.search(text, start, end) and (letters := letters_of(text[start:end]))
    ]


def _core(word: str) -> Range | None:
    """A word without the punctuation around it, but with its signs. None if it is no word."""
    if MARKER.search(word) or not (letters := letters_of(word)):
        return None
    start, end = letters
    if leading := _LEADING_SIGNS.search(word, max(0, start - _MOST_SIGNS), start + 1):
        start = leading.start()
    if trailing := _TRAILING_SIGNS.match(word, end):
        end = trailing.end()
    for whole in _ENCLOSED.finditer(word):
        if whole.start() < end and start < whole.end():
            start, end = min(start, whole.start()), max(end, whole.end())
    return start, end


def letters_of(word: str) -> Range | None:
    """From a word's first letter or digit to its last."""
    start, end = 0, len(word)
    while start < end and not word[start].isalnum():
        start += 1
    while start < end and unicodedata.category(word[end - 1])[0] not in "LNM":
        end -= 1
    return (start, end) if start < end else None


def find_word(text: str, phrase: str, start: int = 0, end: int | None = None) -> int:
    """Like `str.find`, but passing over matches that begin or end inside a longer word."""
    at = text.find(phrase, start, end)
    while at >= 0 and (_inside_word(text, at) or _inside_word(text, at + len(phrase))):
        at = text.find(phrase, at + 1, end)
    return at


def would_join(before: str, after: str) -> bool:
    """Whether two characters side by side belong to one word."""
    return all(
        unicodedata.category(char)[0] in "LNM" and not _HAS_UNSPACED(char)
        for char in (before, after)
    )


def is_word_edge(text: str, offset: int) -> bool:
    return not (0 < offset < len(text) and would_join(text[offset - 1], text[offset]))


def _inside_word(text: str, offset: int) -> bool:
    around = text[offset - 1 : offset + 1]
    return 0 < offset < len(text) and around.isalnum() and not _HAS_UNSPACED(around)
