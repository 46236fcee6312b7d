"""Synonym tables: the built-in one, derived from WordNet, or a user's own."""

import gzip
import hashlib
import re
from collections.abc import Sequence
from functools import cache, partial
from importlib import resources
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from augment_core.base.errors import Option, UsageError, plural
from augment_core.base.ragged import Ragged
from augment_core.resources.foreign import foreign_texts
from augment_core.resources.spec import Supplies
from augment_core.resources.text_table import TextTable
from augment_core.resources.words import find_editable
from augment_core.rows.example import Example
from augment_core.text.units import Range, Text, as_string
from augment_core.text.words import paired

STRICT = "strict"  # as the value of `synonyms`, it names the second built-in table
_ARTICLE = re.compile(r"\b(an?)\s*$", re.IGNORECASE)
_SENTENCE_END = re.compile(r"(^|[.!?\n])\W*$")


class Synonyms(TextTable):
    """As a text table, it has the start and end of every word that has synonyms."""

    options = ("synonyms",)

    def __init__(self, supplies: Supplies, synonyms: str) -> None:
        self._is_strict = synonyms == STRICT and not Path(synonyms).is_file()
        self._is_users_own = bool(synonyms) and not self._is_strict
        # A word's synonyms, parted by tabs and split only when one is drawn.
        self._table: dict[str, str] = {}
        self._foreign = np.zeros(len(supplies.corpus), bool)
        if self._is_users_own:
            self._table = _from_file(synonyms)
        elif supplies.settings.lang != "en":
            supplies.notify(
                "The built-in synonyms are English, so none are used. Give synonyms=FILE."
            )
        else:
            self._table = built_in_table(strict=self._is_strict)
            self._foreign = np.array(foreign_texts(supplies.corpus))[supplies.corpus.text_of]
        if count := int(self._foreign.sum()):
            supplies.notify(
                "The built-in synonyms are English, so they are not used in "
                f"{plural(count, 'example')} in another language. Give synonyms=FILE, and name "
                "the language with ",
                Option("--lang"),
                ".",
            )
        super().__init__(supplies, partial(_find, self._table, self._is_users_own), cost=3)

    def fingerprint(self) -> dict[str, Any]:
        if not self._is_users_own:
            return {}
        return {"synonyms_sha256": [hashlib.sha256(orjson.dumps(self._table)).hexdigest()]}

    def serves(self, example: Example) -> bool:
        return bool(self._table) and not self._foreign[example.sources[0]]

    def of_word(self, example: Example, word: Range) -> list[str]:
        """The synonyms of one of the table's words, as the table spells them."""
        spelt = as_string(example.text[word[0] : word[1]])
        return (self._table.get(spelt) or self._table[spelt.lower()]).split("\t")

    def in_place_of(self, example: Example, word: Range) -> list[str]:
        """The synonyms as they would stand where the word does."""
        synonyms = self.of_word(example, word)
        if as_string(example.text[word[0] : word[1]]) not in self._table:  # it opens a sentence
            return [synonym[0].upper() + synonym[1:] for synonym in synonyms]
        if self._is_strict and (article := _ARTICLE.search(_before(example.text, word[0]))):
            is_an = len(article[1]) == 2
            return [synonym for synonym in synonyms if (synonym[0] in "aeiou") == is_an]
        return synonyms

    def replaceable(self, example: Example, words: list[Range]) -> list[Range]:
        """The strict table leaves a word if no synonym suits the "a" or "an" before it."""
        if self._is_strict:
            return [word for word in words if self.in_place_of(example, word)]
        return words


def _find(table: dict[str, str], is_users_own: bool, texts: Sequence[Text]) -> Ragged:
    found: list[list[int]] = []
    for text, edges in zip(texts, find_editable(texts).lists(), strict=True):
        found.append([])
        for start, end in paired(edges):
            spelt = text[start:end] if isinstance(text, str) else text[start]
            # A sentence's first word may be a name ("Bill", "Turkey"). Only a user's own table,
            # whose words were picked for their data, is trusted with it.
            if spelt in table or (
                is_users_own
                and spelt.istitle()
                and spelt.lower() in table
                and _SENTENCE_END.search(_before(text, start))
            ):
                found[-1] += start, end
    return Ragged.from_lists(found)


def _before(text: Text, offset: int) -> str:
    return as_string(text[max(0, offset - 8) : offset])


@cache
def built_in_table(*, strict: bool = False) -> dict[str, str]:
    name = "strict_synonyms.tsv.gz" if strict else "synonyms.tsv.gz"
    packed = resources.files(__package__).joinpath(name).read_bytes()
    return dict(line.split("\t", 1) for line in gzip.decompress(packed).decode().splitlines())


def _from_file(name: str) -> dict[str, str]:
    """A JSON object of lists, or lines that each hold a word and then its synonyms."""
    try:
        text = Path(name).read_text(encoding="utf-8-sig")
        entries = _json_entries(text) if text.lstrip().startswith("{") else _line_entries(text)
    except (OSError, ValueError) as error:
        raise UsageError(f"synonyms={name} cannot be read: {error}") from error
    merged: dict[str, dict[str, None]] = {}
    for word, *options in entries:
        merged.setdefault(word, {}).update({new: None for new in options if new != word})
    table = {word: "\t".join(options) for word, options in merged.items() if options}
    if not table:
        raise UsageError(f"synonyms={name} holds no synonyms.")
    return table


def _json_entries(text: str) -> list[list[str]]:
    entries = []
    for word, options in orjson.loads(text).items():
        if not isinstance(options, list) or not all(isinstance(new, str) for new in options):
            raise ValueError(f"the value of {word!r} is not a list of strings")
        entries.append([word, *(" ".join(new.split()) for new in options if new.strip())])
    return entries


def _line_entries(text: str) -> list[list[str]]:
    entries = []
    for number, line in enumerate(text.splitlines(), 1):
        cells = [cell for cell in map(str.strip, re.split("[\t,;]", line)) if cell]
        if not cells or line.startswith("#"):
            continue
        if len(cells) == 1:
            raise ValueError(f"line {number} needs a word, then its synonyms, after tabs or commas")
        entries.append(cells)
    return entries
