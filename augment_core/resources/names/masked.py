"""Growing lists with a masked language model.

A mention is set in its own sentence, in a comma list of similar ones of its type, and the model
guesses one of its words. A second round changes another word of the best guesses, so "gastric
cancer" leads to "lung cancer" and then to "lung disease". With one gap at a time, every word is
whole and fits the others, and names keep the lengths that the data's mentions have.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from itertools import cycle, islice
from typing import NamedTuple

from augment_core.base.progress import Progress
from augment_core.models.masked import Guess, MaskedModel
from augment_core.resources.names.likeness import Likeness
from augment_core.resources.names.seeds import Grown, Seed, Seeds, draws_for, evenly, fault_of
from augment_core.resources.spelling import Spelling, usual_case
from augment_core.rows.draws import Draws
from augment_core.text.units import Range
from augment_core.text.words import word_edges, words_in

_ROUNDS = 2
_TOKENS_SEEN = 40  # for one gap
_GUESSES_KEPT = 8  # of those
# A gap that is a whole name has many right answers. One within a name has few.
_LEAST_CHANCE_ALONE, _LEAST_CHANCE_WITHIN = 0.004, 0.01
_MOST_FROM_ONE_SEED = 12
_NAMES_PER_GAP = 3  # about as many are new, and pass the checks
_MOST_SPACES = 4  # a longer mention is a phrase, which one new word turns into nonsense
_MISFIT = "fits another type better, or none"


class _Name(NamedTuple):
    text: str
    seed: Seed  # the mention that it grew from
    changed: tuple[int, ...] = ()  # which of its words are new
    swap: tuple[str, str] = ("", "")  # the word that changed last, before and after


def default_model(lang: str, spelling: Spelling) -> str:
    if lang != "en":
        return "google-bert/bert-base-multilingual-cased"
    # A model that knows case does not take "jeff mills" for a name.
    if spelling.is_lower or spelling.is_upper:
        return "google-bert/bert-base-uncased"
    return "FacebookAI/roberta-base"


def grow_with_masks(
    seeds: Seeds,
    model: MaskedModel,
    spelling: Spelling,
    stop_words: Collection[str],
    progress: Progress,
) -> Grown:
    kinds = [kind for kind, count in seeds.wanted.items() if count]
    progress.start(len(kinds))
    grower = _Grower(seeds, model, spelling, stop_words)
    lists = {}
    for kind in kinds:
        lists[kind] = grower.grow(kind)
        progress.advance(1)
    rejected = grower.rejected | dict.fromkeys(grower.likeness.outvoted(lists), _MISFIT)
    owners = Counter(name for kind in lists for name in lists[kind] if (kind, name) not in rejected)
    for kind, names in lists.items():
        rejected |= {(kind, name): _MISFIT for name in names if owners[name] > 1}
        lists[kind] = [name for name in names if (kind, name) not in rejected]
    lists = {kind: lists[kind][: seeds.wanted[kind]] for kind in kinds}
    best_first = {kind: grower.best_first(kind, names) for kind, names in lists.items()}
    return Grown(lists, best_first, Counter(rejected.values()))


class _Grower:
    def __init__(
        self, seeds: Seeds, model: MaskedModel, spelling: Spelling, stop_words: Collection[str]
    ) -> None:
        self._seeds, self._model = seeds, model
        self._spelling, self._stop_words = spelling, stop_words
        self._capitalised = {
            kind
            for kind, some in seeds.by_type.items()
            if usual_case(seed.name for seed in some) == "capital"
        }
        self.likeness = Likeness(seeds, model)
        self.rejected: dict[tuple[str, str], str] = {}  # by type and name
        self._chances: dict[tuple[str, str], list[float]] = defaultdict(list)  # of each guess

    def grow(self, kind: str) -> list[str]:
        draws, seeds = draws_for(kind), self._seeds.by_type[kind]
        gap_count = self._seeds.wanted[kind] // _NAMES_PER_GAP + 1
        parents = [_Name(seed.name, seed) for seed in seeds if seed.name.count(" ") <= _MOST_SPACES]
        found: dict[Seed, list[list[str]]] = {}  # each gap's names, best first
        for _ in range(_ROUNDS):
            parents = [name for name in parents if self._open_words(name)]
            families = self._children(kind, list(islice(cycle(parents), gap_count)), draws)
            parents = []
            for family in filter(None, families):
                found.setdefault(family[0].seed, []).append([name.text for name in family])
                child = draws.pick(family[:3])
                # With no word left to change, the mention is tried among other neighbours.
                # So is a phrase, which a second new word would take too far from its meaning.
                is_phrase = kind not in self._capitalised and child.text.count(" ") > 1
                if is_phrase or not self._open_words(child):
                    child = _Name(child.seed.name, child.seed)
                parents.append(child)
        names = evenly([evenly(gaps)[:_MOST_FROM_ONE_SEED] for gaps in found.values()])
        if kind not in self._capitalised:
            # In a list, "lung" can be short for "lung cancer". Alone, it is no disease.
            longer = [*names, *(seed.name for seed in seeds)]
            modifiers = {word for name in longer for word in name.casefold().split()[:-1]}
            partial = [name for name in names if name.casefold() in modifiers]
            self.rejected |= {(kind, name): "part of a name" for name in partial}
        return [name for name in names if (kind, name) not in self.rejected]

    def best_first(self, kind: str, names: list[str]) -> list[str]:
        """Real names are guessed in many gaps. Likeness to the seeds would favour made-up ones."""
        chances = {name: self._chances[kind, name] for name in names}
        return sorted(names, key=lambda name: (-len(chances[name]), -sum(chances[name])))

    def _children(self, kind: str, parents: Sequence[_Name], draws: Draws) -> list[list[_Name]]:
        """For each parent, the good names that differ from it in one word."""
        places = [draws.pick(self._open_words(parent)) for parent in parents]
        gaps = [
            self._gap(kind, parent, word, draws)
            for parent, (_, word) in zip(parents, places, strict=True)
        ]
        guessed = self._model.guess(gaps, _TOKENS_SEEN)
        families = [
            self._filled(kind, parent, place, guesses)
            for parent, place, guesses in zip(parents, places, guessed, strict=True)
        ]
        names = [name for family in families for name in family]
        types = self.likeness.nearest_types([text for n in names for text in (n.text, *n.swap)])
        for name in names:
            old, new = name.swap
            # A whole name resembles its parent too much to show that "Kevin" makes a person of it.
            if types[name.text] != kind or types[new] not in (kind, None, types[old]):
                self.rejected[kind, name.text] = _MISFIT
        return [[n for n in family if (kind, n.text) not in self.rejected] for family in families]

    def _open_words(self, name: _Name) -> list[tuple[int, Range]]:
        """The words that may still change, each after its index."""
        words = words_in(word_edges(name.text), 0, len(name.text))
        return [
            (index, (start, end))
            for index, (start, end) in enumerate(words)
            if index not in name.changed
            and any(map(str.isalnum, name.text[start:end]))
            and name.text[start:end].lower() not in self._stop_words
        ]

    def _gap(self, kind: str, name: _Name, word: Range, draws: Draws) -> tuple[str, str]:
        seed = name.seed
        others = [other.name for other in self._seeds.by_type[kind] if other != seed]
        similar = self.likeness.nearest(seed.name, others, 4)
        *ahead, last = draws.sample(similar, 2) or [seed.name]
        # A model copies from its list, so only a one-word mention is shown beside its own gap.
        if word == (0, len(name.text)):
            ahead.append(seed.name)
        head = "".join(f"{other}, " for other in ahead)
        left = f"{seed.before} {head}{name.text[: word[0]]}"
        return left.lstrip(), f"{name.text[word[1] :]}, and {last} {seed.after}".rstrip()

    def _filled(
        self, kind: str, parent: _Name, place: tuple[int, Range], guesses: Sequence[Guess]
    ) -> list[_Name]:
        index, (start, end) = place
        old, present = parent.text[start:end], parent.text.casefold().split()
        least = _LEAST_CHANCE_ALONE if old == parent.text else _LEAST_CHANCE_WITHIN
        names = []
        for word, chance in guesses:
            if chance < least or not self._may_replace(kind, old, word, present):
                continue
            if old[0].isupper() and not self._model.knows_case:
                word = word.capitalize()
            text = self._spelling.cased(parent.text[:start] + word + parent.text[end:])
            if fault := fault_of(text, self._seeds, self._stop_words):
                self.rejected[kind, text] = fault
            else:
                names.append(_Name(text, parent.seed, (*parent.changed, index), (old, word)))
                if len(names) <= _GUESSES_KEPT:
                    self._chances[kind, text].append(chance)
        return names[:_GUESSES_KEPT]

    def _may_replace(self, kind: str, old: str, new: str, present: Collection[str]) -> bool:
        if not new.isalnum() or new.lower() in self._stop_words or new.casefold() in present:
            return False
        if not any(map(str.isalpha, old)) or new.isdigit():
            return old.isdigit() and new.isdigit()
        if new.isupper():  # an acronym, or else a headline's word
            return old.isupper() and (len(new) > 1 or len(old) == 1)
        if len(new) < min(4, len(old)):  # in most vocabularies, the start of a longer word
            return False
        if not self._model.knows_case or self._spelling.is_lower:
            return True
        # Where other names of its type are in lower case, an acronym may stand for one.
        stands_for_any = old.isupper() and len(present) == 1 and kind not in self._capitalised
        return stands_for_any or old[0].isupper() == new[0].isupper()
