"""What lists grow from: the data's mentions, and the rules that any new name must pass."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Collection, Iterable
from itertools import chain, zip_longest
from operator import itemgetter
from typing import NamedTuple

from augment_core.resources.spelling import Spelling, is_shouted, unshouted
from augment_core.rows.draws import Draws, row_seeds
from augment_core.rows.example import Example, covered
from augment_core.text.editable import editable
from augment_core.text.words import word_edges, words_in

_MOST_SEEDS = 60  # of a type
_MOST_OUTSIDE = 300
_NAMES_PER_RARE_MENTION = 10
_CONTEXT = 5  # words on each side


class Seed(NamedTuple):
    name: str
    before: str
    after: str


class Seeds(NamedTuple):
    by_type: dict[str, list[Seed]]
    wanted: dict[str, int]  # how many new names each type should get
    outside: list[str]  # some of the words that stand outside every entity
    taken: frozenset[str]  # every mention and outside word, case-folded


class Grown(NamedTuple):
    lists: dict[str, list[str]]  # in the order that seeded draws count in
    best_first: dict[str, list[str]]  # the same names, for people to read
    rejected: dict[str, int]  # by reason


def find_seeds(
    examples: Iterable[Example], spelling: Spelling, stop_words: Collection[str], most: int
) -> Seeds:
    found: dict[str, dict[str, Seed]] = {}
    counts: dict[str, Counter[str]] = {}
    outside: dict[str, None] = {}
    for example in examples:
        text = example.text
        words = editable(text, words_in(word_edges(text), 0, len(text)))
        for start, end, label in example.spans:
            name = " ".join(spelling.plain(text[start:end]).split())
            counts.setdefault(label, Counter())[name.casefold()] += 1
            if name and name.casefold() not in found.setdefault(label, {}):
                ahead = bisect_right(words, start, key=itemgetter(1))
                behind = bisect_left(words, end, key=itemgetter(0))
                first = words[max(0, ahead - _CONTEXT)][0] if ahead else start
                last = max((b for _, b in words[behind : behind + _CONTEXT]), default=end)
                before, after = spelling.plain(text[first:start]), spelling.plain(text[end:last])
                name = unshouted(name) if is_shouted(name, spelling.plain(text)) else name
                found[label][name.casefold()] = Seed(name, before.strip(), after.strip())
        inside = covered(len(text), example.spans)
        outside.update((spelling.plain(text[a:b]), None) for a, b in words if not any(inside[a:b]))

    # The mentions seen only once tell how often new ones turn up (Good-Turing). A type whose few
    # values keep coming back, such as a rating's unit, has no use for more.
    rare = {kind: list(counts[kind].values()).count(1) for kind in found}
    telling = [word for word in outside if word.casefold() not in stop_words]
    draws = draws_for("seeds")
    return Seeds(
        {kind: draws.sample(list(found[kind].values()), _MOST_SEEDS) for kind in sorted(found)},
        {kind: min(most, _NAMES_PER_RARE_MENTION * rare[kind]) for kind in sorted(found)},
        draws.sample(telling, _MOST_OUTSIDE),
        frozenset(chain(*found.values(), map(str.casefold, outside))),
    )


def draws_for(*key: object) -> Draws:
    """Lists depend on the data alone, so another --seed asks the model nothing new."""
    return Draws(int(row_seeds(1, "names", *key)[0]))


def fault_of(name: str, seeds: Seeds, stop_words: Collection[str]) -> str | None:
    """Why no list should take the name, if there is a reason."""
    if not name.isprintable() or not any(map(str.isalnum, name)):
        return "not a name"
    if all(word in stop_words for word in name.casefold().split()):
        return "stop words"
    return "already in the data" if name.casefold() in seeds.taken else None


def evenly(groups: Iterable[list[str]]) -> list[str]:
    """The distinct names: the first of each group, then the second, and so on."""
    chosen: dict[str, str] = {}
    for name in filter(None, chain.from_iterable(zip_longest(*groups))):
        chosen.setdefault(name.casefold(), name)
    return list(chosen.values())
