"""Build augment_core/resources/strict_synonyms.tsv.gz from WordNet 3.0.

Usage: python scripts/build_strict_synonyms.py [WORDNET_FOLDER]

With no tagger to tell a word's sense, the table holds only words that hardly have a second one.
Over every part of speech and inflection that a spelling can be, one sense must have most of its
uses in WordNet's tagged corpus. Each synonym must have that sense as its own commonest, must have
been seen in it, and gets the same inflection.
"""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from build_synonyms import PARTS, WORDNET, entries, save, synsets, usable

Sense = tuple[str, str]  # a part of speech, and a synset's number
SHARE_OF_A_WORD = 0.65
SHARE_OF_A_SYNONYM = 0.55
LEAST_USES_OF_A_SYNONYM = 3
SHARE_OF_ITS_PART_OF_SPEECH = 0.9
ENDINGS = ("s", "ed", "ing")
UNSEEN_USES = 0.5  # added to every sense, since the tagged corpus is small


def uses_by_sense(folder: Path) -> dict[tuple[str, str], Counter[Sense]]:
    """For each lemma and part of speech, how often each of its senses was tagged."""
    tagged: Counter[tuple[str, str, int]] = Counter()
    for key, number, count in entries(folder / "cntlist.rev"):
        lemma, _, sense = key.partition("%")
        tagged[lemma, PARTS[sense[0]], int(number)] += int(count)
    uses = {}
    for part in dict.fromkeys(PARTS.values()):
        for lemma, _, count, *rest in entries(folder / f"index.{part}"):
            numbered = enumerate(rest[-int(count) :], 1)
            uses[lemma, part] = Counter({(part, at): tagged[lemma, part, n] for n, at in numbered})
    return uses


def irregular_forms(folder: Path) -> dict[tuple[str, str], list[str]]:
    forms = defaultdict(list)
    for part in dict.fromkeys(PARTS.values()):
        for form, *lemmas in entries(folder / f"{part}.exc"):
            for lemma in lemmas:
                forms[lemma, part].append(form)
    return forms


def inflections(lemma: str, part: str, irregular: list[str]) -> dict[str, str]:
    """The lemma's forms by their ending. An irregular past is left out: it may be a participle."""
    forms = {"": lemma}
    stem = re.sub(r"(?<=[^aeiou])y$", "ie", lemma)
    with_s = stem + ("es" if re.search(r"(s|x|z|ch|sh)$", lemma) else "s")
    if part == "noun" and not re.search(r"([^s]s|man|o)$", lemma):
        forms["s"] = irregular[0] if irregular else with_s
    elif part == "verb":
        forms |= {"s": with_s, "ed": stem.removesuffix("e") + "ed"}
        forms["ing"] = re.sub(r"(?<=[^eo])e$", "", lemma) + "ing"
        forms |= {end: form for form in irregular for end in ENDINGS if form.endswith(end)}
        if not all(form.endswith(ENDINGS) for form in irregular):
            del forms["ed"]
    return forms


def commonest(uses: Counter[Sense], least_share: float) -> Sense | None:
    """The sense that has at least this share, if nearly all uses are of its part of speech."""
    weights = {sense: count + UNSEEN_USES for sense, count in uses.items()}
    sense, total = max(weights, key=weights.__getitem__), sum(weights.values())
    same_part = sum(weight for (part, _), weight in weights.items() if part == sense[0])
    is_clear = weights[sense] >= least_share * total
    return sense if is_clear and same_part >= SHARE_OF_ITS_PART_OF_SPEECH * total else None


def build(folder: Path) -> Iterator[tuple[str, list[str]]]:
    uses, irregular = uses_by_sense(folder), irregular_forms(folder)
    members = {part: synsets(folder, part) for part in PARTS.values()}
    forms = {key: inflections(*key, irregular.get(key, [])) for key in uses}

    uses_of_spelling: dict[str, Counter[Sense]] = defaultdict(Counter)
    for key, own_uses in uses.items():
        for spelling in {*forms[key].values(), *irregular.get(key, ())}:
            uses_of_spelling[spelling].update(own_uses)

    def is_single_word(word: str) -> bool:
        return usable(word) and word.isalpha()

    for (lemma, part), own_forms in forms.items():
        for ending, spelling in own_forms.items():
            sense = commonest(uses_of_spelling[spelling], SHARE_OF_A_WORD)
            if sense not in uses[lemma, part] or not is_single_word(spelling):
                continue
            assert sense
            synset = members[part][sense[1]]
            synonyms = [
                forms[other, part][ending]
                for other in filter(is_single_word, synset)
                if other != lemma
                and len(other) > 3
                and uses[other, part][sense] >= LEAST_USES_OF_A_SYNONYM
                and ending in forms[other, part]
                and commonest(uses_of_spelling[other], SHARE_OF_A_SYNONYM) == sense
            ]
            if lemma in synset and (synonyms := [new for new in synonyms if new != spelling]):
                yield spelling, synonyms


if __name__ == "__main__":
    table = dict(sorted(build(Path(sys.argv[1]) if len(sys.argv) > 1 else WORDNET)))
    save(table, "strict_synonyms.tsv.gz")
