"""The length budget: how long a row is, in words or in a tokenizer's tokens."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import groupby

import numpy as np

from augment_core.base.ragged import Indices, Ragged
from augment_core.resources.spec import Supplies
from augment_core.resources.text_table import TextTable
from augment_core.resources.tokenizer import TokenCounter, Tokenizer
from augment_core.resources.words import Words
from augment_core.rows.example import Example
from augment_core.rows.plan import Plans
from augment_core.rows.render import render_texts
from augment_core.rows.rows import Rows
from augment_core.text.units import Text
from augment_core.text.words import count_words


class Budget(TextTable):
    """The table holds one number for each text: its size."""

    def __init__(self, supplies: Supplies) -> None:
        assert supplies.settings.max_length
        self.limit = supplies.settings.max_length
        self._counts_question = supplies.task.has_question
        self.size: Callable[[Text], int] = count_words
        self._special_tokens = 0
        self._words = None
        if tokenizer := supplies.get(Tokenizer).loaded:
            self.size = TokenCounter(tokenizer)
            self._special_tokens = tokenizer.num_special_tokens_to_add(self._counts_question)
        else:
            self._words = supplies.get(Words)
        super().__init__(supplies, partial(_sizes_as_lists, self.size))

    def sizes(self, texts: Iterable[Text]) -> Indices:
        return _sizes(self.size, texts)

    def measurer(self, sources: Rows) -> Callable[[Plans], Indices]:
        """Gives the sizes of plans that crop these sources at word edges, or join them."""
        if self._words is None:
            return lambda plans: self.sizes(render_texts(plans))
        all_edges = self._words.of_rows(sources)

        def add_up_words(plans: Plans) -> Indices:
            pieces = plans.pieces
            edges = all_edges[pieces.source]
            first = edges.bisect(pieces.start, "right") // 2
            after_last = (edges.bisect(pieces.end, "left") + 1) // 2
            return np.bincount(pieces.plan, after_last - first).astype(np.intp)

        return add_up_words

    def overheads(self, rows: Rows) -> Indices:
        """What each row costs besides its text: the question and the special tokens."""
        if self._counts_question:
            return self._special_tokens + self.sizes(rows.companions)
        return np.full(len(rows), self._special_tokens)

    def remaining(self, rows: Rows) -> Indices:
        """What is left of the budget; negative for a row that exceeds it."""
        return self.limit - self.overheads(rows) - self.of_rows(rows).item(0)

    def remaining_for(self, example: Example) -> int:
        question = self.size(example.companion) if self._counts_question else 0
        return self.limit - self._special_tokens - question - self.of(example)[0]


def _sizes(size: Callable[[Text], int], texts: Iterable[Text]) -> Indices:
    # The rows of a QA group stand together and share their text, which is so counted once.
    sizes: list[int] = []
    for text, run in groupby(texts):
        sizes += [size(text)] * len(list(run))
    return np.array(sizes, np.intp)


def _sizes_as_lists(size: Callable[[Text], int], texts: Sequence[Text]) -> Ragged:
    return Ragged.from_sizes(_sizes(size, texts), np.ones(len(texts), np.intp))
