"""Synonym tables: the built-in one, derived from WordNet, or a user's own."""

import gzip
import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib import resources
from pathlib import Path

import orjson

from augment_core.errors import UsageError
from augment_core.example import Example, Range, as_string

_SENTENCE_END = re.compile(r"(^|[.!?\n])\W*$")


@dataclass(frozen=True)
class Synonyms:
    table: dict[str, str]  # a word's synonyms, parted by tabs and split only when drawn
    # A sentence's first word may be a name ("Bill", "Turkey"). Only a user's own table,
    # whose words were picked for their data, is trusted with it.
    trusted: bool = False
    digest: str = ""
    # By corpus position, where the table is for English and must stay out of other texts.
    foreign: Sequence[bool] = ()

    def serves(self, example: Example) -> bool:
        return bool(self.table) and not (self.foreign and self.foreign[example.sources[0]])

    def for_words(
        self, example: Example, words: list[Range], *, in_place: bool = True
    ) -> list[tuple[Range, list[str]]]:
        """Those of the words that have synonyms, each with them."""
        text, found = example.text, []
        for start, end in words if self.serves(example) else ():
            word = text[start:end] if isinstance(text, str) else text[start]
            if entry := self.table.get(word):
                found.append(((start, end), entry.split("\t")))
            elif (
                self.trusted
                and word.istitle()
                and (entry := self.table.get(word.lower()))
                and _SENTENCE_END.search(as_string(text[max(0, start - 8) : start]))
            ):
                options = entry.split("\t")
                capitals = [option[0].upper() + option[1:] for option in options]
                found.append(((start, end), capitals if in_place else options))
        return found


@cache
def built_in() -> Synonyms:
    packed = resources.files(__package__).joinpath("synonyms.tsv.gz").read_bytes()
    lines = gzip.decompress(packed).decode().splitlines()
    return Synonyms(dict(line.split("\t", 1) for line in lines))


def from_file(name: str) -> Synonyms:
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
    return Synonyms(table, True, hashlib.sha256(orjson.dumps(table)).hexdigest())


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
