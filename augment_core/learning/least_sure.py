"""Choosing the texts that a person should label next."""

from bisect import insort
from collections.abc import Iterable
from operator import attrgetter
from typing import NamedTuple

from augment_core.learning.label_rows import Labelled
from augment_core.text.near_copies import are_near_copies, distinct_words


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
        words = list(map(distinct_words, (record.text, *record.fields[:1])))
        alike = {old.rank for old in best if all(map(are_near_copies, old.words, words))}
        if all(rank < other for other in alike):
            best = [old for old in best if old.rank not in alike]
            insort(best, _Candidate(rank, words, (record, found)), key=attrgetter("rank"))
            del best[room:]
    return [one.labelled for one in sorted(best[:count], key=lambda one: one.rank[1])]
