"""A batch of examples by column: the form in which data moves through an epoch."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from augment_core.base.ragged import Indices, Mask, Ragged
from augment_core.rows.example import EDITED, Example, Origin
from augment_core.text.units import Span

Objects = NDArray[np.object_]

START, END, LABEL = 0, 1, 2  # the columns of a span
NEW_TEXT = (-1, -1)  # the origin of a unit that no example gave


def objects(items: Iterable[Any]) -> Objects:
    """An array that holds the items as they are, even where they are lists."""
    return np.fromiter(items, object)


@dataclass(frozen=True)
class Rows:
    """`Example` says what each column means."""

    texts: Objects
    spans: Ragged  # a label stands as its place in `labels`
    sources: Ragged
    marks: Indices
    companions: Objects
    text_numbers: Indices
    breaks: Ragged | None
    origins: Ragged | None
    labels: Sequence[Any]  # the corpus's, in sorted order

    def __len__(self) -> int:
        return len(self.texts)

    def __getitem__(self, chosen: Indices | Mask | slice) -> "Rows":
        return Rows(
            self.texts[chosen],
            self.spans[chosen],
            self.sources[chosen],
            self.marks[chosen],
            self.companions[chosen],
            self.text_numbers[chosen],
            None if self.breaks is None else self.breaks[chosen],
            None if self.origins is None else self.origins[chosen],
            self.labels,
        )

    @property
    def holds_strings(self) -> bool:
        """False where the texts are lists of tokens."""
        return isinstance(self.texts[0], str)

    @property
    def lengths(self) -> Indices:
        return np.fromiter(map(len, self.texts.tolist()), np.intp, len(self))

    @property
    def positions(self) -> Indices:
        """The corpus position of each row's own example."""
        return self.sources.item(0)

    def marked(self, marks: Indices | int) -> "Rows":
        return replace(self, marks=self.marks | marks)

    def followed_by(self, more: "Rows") -> "Rows":
        """Breaks and origins stay only if both parts have them."""

        def both(ours: Ragged | None, theirs: Ragged | None) -> Ragged | None:
            return None if ours is None or theirs is None else Ragged.joined([ours, theirs])

        return Rows(
            np.concatenate([self.texts, more.texts]),
            Ragged.joined([self.spans, more.spans]),
            Ragged.joined([self.sources, more.sources]),
            np.concatenate([self.marks, more.marks]),
            np.concatenate([self.companions, more.companions]),
            np.concatenate([self.text_numbers, more.text_numbers]),
            both(self.breaks, more.breaks),
            both(self.origins, more.origins),
            self.labels,
        )

    def replaced(self, places: Indices, new: "Rows") -> "Rows":
        """These rows, with the new ones at the given places, which must be in order."""
        if len(places) == len(self):
            return new
        if not len(places):
            return self
        chosen = np.arange(len(self))
        chosen[places] = len(self) + np.arange(len(new))
        return self.followed_by(new)[chosen]

    def with_examples(self, examples: Sequence[Example]) -> "Rows":
        """These rows, and then the examples."""
        if not examples:
            return self
        numbers = {label: number for number, label in enumerate(self.labels)}
        spans = [[(start, end, numbers[label]) for start, end, label in e.spans] for e in examples]
        breaks = origins = None
        if self.breaks is not None:
            breaks = Ragged.from_lists([example.breaks or () for example in examples])
        if self.origins is not None:
            origins = Ragged.from_lists(list(map(_origins_of, examples)), 2)
        more = Rows(
            objects(example.text for example in examples),
            Ragged.from_lists(spans, 3),
            Ragged.from_lists([example.sources for example in examples]),
            np.array([example.marks for example in examples], np.intp),
            objects(example.companion for example in examples),
            np.full(len(examples), EDITED),
            breaks,
            origins,
            self.labels,
        )
        return self.followed_by(more)

    def span_lists(self) -> list[list[Span]]:
        starts, ends, numbers = self.spans.flat()[1].T.tolist()
        labels = map(self.labels.__getitem__, numbers)
        return self.spans.regrouped(list(zip(starts, ends, labels, strict=True)))

    def span_texts(self) -> list[Any]:
        """The text of every span, row after row."""
        row, spans = self.spans.flat()
        ranges = zip(self.texts[row].tolist(), *spans[:, :LABEL].T.tolist(), strict=True)
        return [text[start:end] for text, start, end in ranges]

    def examples(self) -> list[Example]:
        origins: Iterable[list[Origin] | None] = repeat(None)
        if self.origins is not None:
            pairs = map(tuple, self.origins.flat()[1].tolist())
            origins = self.origins.regrouped([None if one == NEW_TEXT else one for one in pairs])
        columns = zip(
            self.texts.tolist(),
            self.span_lists(),
            self.sources.in_tuples(self.sources.flat()[1].tolist()),
            self.marks.tolist(),
            self.companions.tolist(),
            repeat(None) if self.breaks is None else self.breaks.lists(),
            origins,
            self.text_numbers.tolist(),
            strict=False,
        )
        return list(map(Example._make, columns))


def _origins_of(example: Example) -> list[tuple[int, int]]:
    if example.origins is None:
        return [NEW_TEXT] * len(example.text)
    return [origin or NEW_TEXT for origin in example.origins]
