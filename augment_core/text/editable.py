"""Words as methods may edit them: with their signs, and without the punctuation around them."""

import re

from augment_core.text.units import Range, Text
from augment_core.text.words import MARKER, letters_of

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


def editable(text: Text, words: list[Range]) -> list[Range]:
    """The part of each word that a method may edit. Markers and bare punctuation have none."""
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
