"""The corpus's examples as an epoch starts from them, and as methods borrow them."""

from bisect import bisect_right
from dataclasses import replace

import numpy as np

from augment_core.base.ragged import Indices, Ragged, expand_ranges
from augment_core.corpus.store import Corpus
from augment_core.resources.sentences import Sentences
from augment_core.resources.spec import Resource, Supplies
from augment_core.rows.example import Example, Origin
from augment_core.rows.rows import Rows
from augment_core.text.units import Text


def rows_of(corpus: Corpus, positions: Indices) -> Rows:
    numbers = np.asarray(corpus.text_of)[positions]
    return Rows(
        texts=corpus.texts_at(numbers),
        spans=corpus.spans[positions],
        sources=Ragged.from_sizes(positions, np.ones_like(positions)),
        marks=np.zeros_like(positions),
        companions=corpus.companions_at(positions),
        text_numbers=numbers,
        breaks=None,
        origins=None,
        labels=corpus.labels,
    )


class Originals(Resource):
    """Examples with what the recipe's steps need carried along: sentence breaks and origins."""

    def __init__(self, supplies: Supplies) -> None:
        self._corpus = supplies.corpus
        self._breaks = supplies.get(Sentences).by_text if Sentences in supplies.needed else None
        self._traced = supplies.for_preview or bool(self._corpus.tagging.token_columns)

    def rows(self, positions: Indices) -> Rows:
        rows = rows_of(self._corpus, positions)
        if self._breaks is not None:
            rows = replace(rows, breaks=self._breaks[rows.text_numbers])
        if self._traced:
            lengths = self._corpus.lengths[rows.text_numbers]
            row, offsets = expand_ranges(np.zeros_like(lengths), lengths)
            origins = Ragged.from_sizes(np.column_stack([positions[row], offsets]), lengths)
            rows = replace(rows, origins=origins)
        return rows

    def example(self, position: int) -> Example:
        example = self._corpus[position]
        breaks, origins = self._carried(position, 0, len(example.text))
        return example._replace(breaks=breaks, origins=origins)

    def excerpt(self, position: int, start: int, text: Text, label: str | None) -> Example:
        """Part of an example, for a caller that has its text and need not read all the rest."""
        spans = [] if label is None else [(0, len(text), label)]
        breaks, origins = self._carried(position, start, start + len(text))
        return Example(text, spans, (position,), breaks=breaks, origins=origins)

    def _carried(
        self, position: int, start: int, end: int
    ) -> tuple[list[int] | None, list[Origin] | None]:
        breaks: list[int] | None = None
        origins: list[Origin] | None = None
        if self._breaks is not None:
            found = self._breaks.one(self._corpus.text_of[position]).data
            within = found[bisect_right(found, start) : bisect_right(found, end)]
            breaks = [offset - start for offset in within]
        if self._traced:
            origins = [(position, offset) for offset in range(start, end)]
        return breaks, origins
