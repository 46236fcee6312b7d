"""Character noise, as from a keyboard, a scanner or a stuck shift key."""

import re
from collections.abc import Callable

from augment_core.methods.options import one_of
from augment_core.methods.spec import Context, Method
from augment_core.methods.unprotected import free_words
from augment_core.resources.words import EditableWords
from augment_core.rows.draws import Draws
from augment_core.rows.example import Example
from augment_core.rows.plan import Edit, Plan, edited
from augment_core.text.units import as_string

_QWERTY = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
# Each row of keys stands half a key to the right of the one above.
_AROUND_A_KEY = ((0, -1), (0, 1), (-1, 0), (-1, 1), (1, -1), (1, 0))
_NEIGHBOURS = {
    key: [
        _QWERTY[row + down][column + right]
        for down, right in _AROUND_A_KEY
        if 0 <= row + down < len(_QWERTY) and 0 <= column + right < len(_QWERTY[row + down])
    ]
    for row, keys in enumerate(_QWERTY)
    for column, key in enumerate(keys)
}
_KEYS = _NEIGHBOURS | {key.upper(): list(map(str.upper, near)) for key, near in _NEIGHBOURS.items()}
_LOOKALIKES = {
    "rn": ["m"],
    "cl": ["d"],
    "m": ["rn"],
    "d": ["cl"],
    "w": ["vv"],
    "h": ["b"],
    "b": ["h"],
    "l": ["1", "I"],
    "i": ["l", "1"],
    "o": ["0", "c"],
    "e": ["c"],
    "c": ["e"],
    "a": ["o"],
    "n": ["u", "h"],
    "u": ["n", "v"],
    "t": ["f"],
    "f": ["t"],
    "g": ["9", "q"],
    "s": ["5"],
    "O": ["0", "D"],
    "I": ["l", "1"],
    "S": ["5"],
    "B": ["8"],
    "Z": ["2"],
    "G": ["6", "C"],
}
# A word of letters. Numbers, handles and markers would mean something else with a typo.
_PLAIN_WORD = re.compile(r"[^\W\d_]+(?:['’-][^\W\d_]+)*")


def typo(
    example: Example, draws: Draws, context: Context, *, alpha: float = 0.05, kind: str = "keyboard"
) -> Plan | None:
    """Misspell each word with chance alpha. `kind` is keyboard, ocr or case."""
    edits: list[Edit] = []
    for start, end in free_words(example, context):
        if not draws.chance(alpha):
            continue
        word = as_string(example.text[start:end])
        if _PLAIN_WORD.fullmatch(word) and (misspellings := _KINDS[kind](word)):
            edits.append((start, end, (draws.pick(misspellings),)))
    return edited(example, edits) if edits else None


def _substitutions(word: str, table: dict[str, list[str]]) -> list[str]:
    """Every spelling with one or two neighbouring letters replaced, near the word's start."""
    return [
        word[:start] + new + word[end:]
        for start in range(min(len(word), 40))
        for end in range(start + 1, min(start + 2, len(word)) + 1)
        for new in table.get(word[start:end], ())
    ]


def _other_cases(word: str) -> list[str]:
    spellings = (word.lower(), word.capitalize(), word.upper(), word.capitalize().swapcase())
    return [spelling for spelling in dict.fromkeys(spellings) if spelling != word]


_KINDS: dict[str, Callable[[str], list[str]]] = {
    "keyboard": lambda word: _substitutions(word, _KEYS),
    "ocr": lambda word: _substitutions(word, _LOOKALIKES),
    "case": _other_cases,
}

METHODS = (Method("typo", typo, "alters", (EditableWords,), options={"kind": one_of(*_KINDS)}),)
