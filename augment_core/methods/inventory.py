"""Where the data's own mentions and tokens stand, for the methods that reuse them."""

from array import array
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from augment_core.draws import Draws
from augment_core.example import Example, Range, as_string
from augment_core.plan import Kept
from augment_core.words import edges_of, words_in

if TYPE_CHECKING:
    from augment_core.corpus.store import Corpus

TagKey = tuple[str | None, bool, bool]  # entity type, opens it, closes it
_TRIES = 8


class Segment(NamedTuple):
    """One entity, or one run between entities (whose label is None)."""

    start: int
    end: int
    label: str | None


def segments(example: Example) -> Iterator[Segment]:
    """The segments in order. Entities that overlap are left out: none can change alone."""
    spans, reached = example.spans, 0
    for index, (start, end, label) in enumerate(spans):
        if reached < start:
            yield Segment(reached, start, None)
        if reached <= start and (index + 1 == len(spans) or end <= spans[index + 1][0]):
            yield Segment(start, end, label)
        reached = max(reached, end)
    if reached < len(example.text):
        yield Segment(reached, len(example.text), None)


class Inventory:
    def __init__(self, corpus: "Corpus") -> None:
        self._corpus = corpus
        self._stop_words: Collection[str] = ()
        # Flat triples of corpus position, start and end.
        self._mentions: dict[str, array[int]] = {}
        self._tokens: dict[TagKey, array[int]] = {}

    def list_mentions(self) -> None:
        """Note each distinct mention once, so that all are drawn evenly."""
        seen: set[tuple[str, str]] = set()
        for position in range(len(self._corpus)):
            example = self._corpus[position]
            for start, end, label in segments(example):
                if label is not None and (key := (label, _at(example, start, end))) not in seen:
                    seen.add(key)
                    self._mentions.setdefault(label, array("i")).extend((position, start, end))

    def list_tokens(self, stop_words: Collection[str]) -> None:
        """Note every occurrence, so that tokens are drawn by frequency."""
        self._stop_words = stop_words
        tokens: dict[TagKey, array[int]] = defaultdict(lambda: array("i"))
        for position in range(len(self._corpus)):
            example = self._corpus[position]
            edges = edges_of(example)
            for segment in segments(example):
                for token, key in self.replaceable(example, segment, edges):
                    tokens[key].extend((position, *token))
        self._tokens = dict(tokens)

    def replaceable(
        self, example: Example, segment: Segment, edges: Sequence[int]
    ) -> Iterator[tuple[Range, TagKey]]:
        """The segment's tokens with their full tags. As in the paper, stop words are left out."""
        tokens, inside = words_in(edges, *segment[:2]), segment.label is not None
        marks_ends = self._corpus.tagging.scheme.marks_ends
        for index, token in enumerate(tokens):
            if _at(example, *token).lower() not in self._stop_words:
                closes = inside and marks_ends and index == len(tokens) - 1
                yield token, (segment.label, inside and index == 0, closes)

    def other_mention(self, example: Example, segment: Segment, draws: Draws) -> Kept | None:
        places = self._mentions.get(segment.label or "", ())
        return self._other(places, _at(example, segment.start, segment.end), draws)

    def other_token(self, example: Example, token: Range, key: TagKey, draws: Draws) -> Kept | None:
        return self._other(self._tokens.get(key, ()), _at(example, *token), draws)

    def _other(self, places: Sequence[int], current: str, draws: Draws) -> Kept | None:
        for _ in range(_TRIES if places else 0):
            index = 3 * draws.below(len(places) // 3)
            position, start, end = places[index : index + 3]
            if _at(donor := self._corpus[position], start, end) != current:
                return donor, start, end
        return None


def _at(example: Example, start: int, end: int) -> str:
    return as_string(example.text[start:end])
