"""Build augment_core/resources/synonyms.tsv.gz from WordNet 3.0.

Usage: python scripts/build_synonyms.py [WORDNET_FOLDER]   (Debian: apt install wordnet-base)

A word gets the synonyms of its two most frequent senses in its most frequent part of speech.
Left out: stop words, names, numbers, words under three letters, inflections ("saw", "left",
"years") and senses with a usage mark, which is how WordNet flags slang and slurs.
"""

import gzip
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from spacy.lang.en.lex_attrs import like_num
from spacy.lang.en.stop_words import STOP_WORDS

WORDNET = Path("/usr/share/wordnet")
PARTS = {"1": "noun", "2": "verb", "3": "adj", "4": "adv", "5": "adj"}
SENSES = 2


def entries(path: Path) -> Iterator[list[str]]:
    """A database file's lines as fields, without the licence at its top or the glosses."""
    for line in path.read_text().splitlines():
        if not line.startswith(" "):
            yield line.partition("|")[0].split()


def usable(word: str) -> bool:
    plain = re.fullmatch(r"[a-z][a-z-]{2,}( [a-z-]+)?", word)
    return bool(plain) and word not in STOP_WORDS and not any(map(like_num, re.split("[ -]", word)))


def synsets(folder: Path, part: str) -> dict[str, list[str]]:
    found = {}
    for fields in entries(folder / f"data.{part}"):
        lemmas = fields[4 : 4 + 2 * int(fields[3], 16) : 2]
        words = [re.sub(r"\(\w+\)$", "", lemma).replace("_", " ") for lemma in lemmas]
        found[fields[0]] = [] if ";u" in fields or "@i" in fields else words
    return found


def build(folder: Path) -> dict[str, list[str]]:
    uses: Counter[tuple[str, str]] = Counter()
    for key, _, count in entries(folder / "cntlist.rev"):
        lemma, _, sense = key.partition("%")
        uses[lemma, PARTS[sense[0]]] += int(count)
    parts = list(dict.fromkeys(PARTS.values()))
    inflected = {
        fields[0]
        for part in ("noun", "verb")
        for fields in entries(folder / f"{part}.exc")
        if fields[0] not in fields[1:]
    }
    # Plurals such as "years" have entries of their own, for senses that are seldom meant.
    inflected.update(f"{fields[0]}s" for fields in entries(folder / "index.noun"))
    best: dict[str, tuple[int, list[str]]] = {}
    for part in parts:
        members = synsets(folder, part)
        for fields in entries(folder / f"index.{part}"):
            word, senses = fields[0], fields[-int(fields[2]) :]
            if word in inflected or not usable(word):
                continue
            lists = [members[sense] for sense in senses[:SENSES] if word in members[sense]]
            options = [new for words in lists for new in words if new != word and usable(new)]
            if word not in best or uses[word, part] > best[word][0]:
                best[word] = uses[word, part], list(dict.fromkeys(options))
    return {word: options for word, (_, options) in sorted(best.items()) if options}


def save(table: dict[str, list[str]], name: str) -> None:
    target = Path(__file__).parents[1] / "augment_core/resources" / name
    text = "".join("\t".join([word, *options]) + "\n" for word, options in table.items())
    target.write_bytes(gzip.compress(text.encode(), mtime=0))
    print(f"{len(table):,} words, {target.stat().st_size:,} bytes")


if __name__ == "__main__":
    save(build(Path(sys.argv[1]) if len(sys.argv) > 1 else WORDNET), "synonyms.tsv.gz")
