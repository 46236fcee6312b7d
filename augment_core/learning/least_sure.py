"""Choosing the texts that a person should label next."""

import re
from bisect import insort
from collections.abc import Iterable
from operator import attrgetter
from typing import NamedTuple

from augment_core.learning.label_rows import Labelled
from augment_core.readers.model import Record
from augment_core.text.sameness import compared_form
from augment_core.text.units import as_string
from augment_core.text.words import bare_words

_ALIKE = 0.7  # the share of their distinct words that two near-copies have in common
_NUMBER = re.compile(r"\d+")


class _Candidate(NamedTuple):
    rank: tuple[float, int]  # its margin, and then its position
    words: list[frozenset[str]]  # of its text, and of its question
    labelled: Labelled


def least_sure(labelled: Iterable[Labelled], count: int) -> list[Labelled]:
    """Those with the lowest margins, in input order. Of near-copies, only the least sure counts."""
    room = 2 * count  # spares, since one newcomer may displace several that are like it
    best: list[_Candidate] = []
    for position, (record, found) in enumerate(labelled):
        rank = (found.margin, position)
        if len(best) == room and rank > best[-1].rank:
            continue
        new = _Candidate(rank, _words_of(record), (record, found))
        alike = {old.rank for old in best if all(map(_are_alike, old.words, new.words))}
        if all(rank < other for other in alike):
            best = [old for old in best if old.rank not in alike]
            insort(best, new, key=attrgetter("rank"))
            del best[room:]
    return [one.labelled for one in sorted(best[:count], key=lambda one: one.rank[1])]


def _words_of(record: Record) -> list[frozenset[str]]:
    """Letter case, punctuation and the values of numbers make no difference."""
    texts = (_NUMBER.sub("0", as_string(text)) for text in (record.text, *record.fields[:1]))
    return [
        frozenset(compared_form(text[start:end]) for start, end in bare_words(text))
        or frozenset([text])
        for text in texts
    ]


def _are_alike(one: frozenset[str], other: frozenset[str]) -> bool:
    shared = len(one & other)
    return shared >= _ALIKE * (len(one) + len(other) - shared)
