"""Where the words of each text stand."""

from collections.abc import Sequence

import numpy as np

from augment_core.base.ragged import Indices, Mask, Ragged
from augment_core.resources.spec import Supplies
from augment_core.resources.text_table import TextTable
from augment_core.rows.rows import END, START, Rows
from augment_core.text.editable import editable
from augment_core.text.units import Text
from augment_core.text.words import find_words, paired, words_in


class Words(TextTable):
    """Every word's start and end."""

    def __init__(self, supplies: Supplies) -> None:
        super().__init__(supplies, find_words, cost=0.2)


class EditableWords(TextTable):
    """The start and end of every word that a method may edit, without its punctuation."""

    def __init__(self, supplies: Supplies) -> None:
        super().__init__(supplies, find_editable, cost=2)
        self._words = supplies.get(Words)

    def within(self, rows: Rows, row: Indices, ranges: Indices) -> Ragged:
        """The editable words, as pairs, in ranges that are given with the row of each."""
        edges = self.of_rows(rows)[row]
        first, last = (edges.bisect(ranges[:, side], "right") // 2 for side in (START, END))
        pairs = Ragged(edges.values.reshape(-1, 2), edges.starts // 2, edges.ends // 2)
        found = pairs.between(first, last)

        # A range that ends within a word, as "Yes.No" has two sentences, has its own part of it.
        words = self._words.of_rows(rows)[row]
        is_cut = _inside_word(words, ranges[:, START]) | _inside_word(words, ranges[:, END])
        parts = [
            editable(rows.texts[row[index]], words_in(words.one(index).data, *ranges[index]))
            for index in np.flatnonzero(is_cut).tolist()
        ]
        return found.replaced(is_cut, Ragged.from_lists(parts, 2))


def _inside_word(edges: Ragged, offsets: Indices) -> Mask:
    before, up_to = edges.bisect(offsets, "left"), edges.bisect(offsets, "right")
    return np.asarray((before == up_to) & (before % 2 == 1))


def find_editable(texts: Sequence[Text]) -> Ragged:
    words = zip(texts, find_words(texts).lists(), strict=True)
    ranges = Ragged.from_lists([editable(text, paired(edges)) for text, edges in words], 2)
    return Ragged.from_sizes(ranges.values.ravel(), 2 * ranges.sizes)
