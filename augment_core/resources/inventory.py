"""The data's own mentions and tokens, for the methods that reuse them."""

from array import array
from collections.abc import Hashable, Iterator, Sequence

from augment_core.resources.foreign import note_language
from augment_core.resources.originals import Originals
from augment_core.resources.spec import Resource, Supplies
from augment_core.resources.words import Words
from augment_core.rows.draws import Draws
from augment_core.rows.example import Example, Segment, segments
from augment_core.rows.plan import Kept, whole
from augment_core.text.language import stop_words
from augment_core.text.units import Range, Text, as_string
from augment_core.text.words import words_in

TagKey = tuple[str | None, bool, bool]  # the entity's type; whether the token opens it; closes it
_TRIES = 8


class _Inventory(Resource):
    """Stretches of the corpus by kind. Each is kept with its text, so a draw reads no document."""

    def __init__(self, supplies: Supplies) -> None:
        self._corpus, self._originals = supplies.corpus, supplies.get(Originals)
        self._texts: list[Text] = []
        self._numbers: dict[Hashable, int] = {}
        # By kind, then by --match key. A stretch is three integers: its corpus position, its
        # start, and its text's number.
        self._stretches: dict[Hashable, dict[int, array[int]]] = {}

    def _add(self, kind: Hashable, example: Example, start: int, end: int) -> None:
        text = example.text[start:end]
        key = text if isinstance(text, str) else tuple(text)
        if key not in self._numbers:
            self._numbers[key] = len(self._texts)
            self._texts.append(text)
        by_key = self._stretches.setdefault(kind, {})
        stretches = by_key.setdefault(self._match_key(example), array("i"))
        stretches.extend((example.sources[0], start, self._numbers[key]))

    def _match_key(self, example: Example) -> int:
        return self._corpus.match_key(example.sources[0])

    def _open_to(self, example: Example, kind: Hashable) -> Sequence[int]:
        return self._stretches.get(kind, {}).get(self._match_key(example), ())

    def _draw(
        self, stretches: Sequence[int], current: Text, label: str | None, draws: Draws
    ) -> Kept | None:
        """One of the stretches whose text differs from the current one."""
        if not stretches:
            return None
        for _ in range(_TRIES):
            index = 3 * draws.below(len(stretches) // 3)
            position, start, number = stretches[index : index + 3]
            if as_string(text := self._texts[number]) != as_string(current):
                return whole(self._originals.excerpt(position, start, text, label))
        return None


class Mentions(_Inventory):
    """Each distinct mention of a type once, so that all are drawn evenly."""

    def __init__(self, supplies: Supplies) -> None:
        super().__init__(supplies)
        seen: set[tuple[int, str, str]] = set()
        for example in supplies.corpus:
            for start, end, label in segments(example):
                if label is None:
                    continue
                key = (self._match_key(example), label, as_string(example.text[start:end]))
                if key not in seen:
                    seen.add(key)
                    self._add(label, example, start, end)

    def texts_of(self, label: str) -> list[str]:
        groups = self._stretches.get(label, {}).values()
        return [as_string(self._texts[number]) for group in groups for number in group[2::3]]

    def count_others(self, example: Example, entity: Segment) -> int:
        """How many mentions of its type there are besides the entity's own."""
        return max(0, len(self._open_to(example, entity.label)) // 3 - 1)

    def other(self, example: Example, entity: Segment, draws: Draws) -> Kept | None:
        start, end, label = entity
        return self._draw(self._open_to(example, label), example.text[start:end], label, draws)


class Tokens(_Inventory):
    """Every occurrence of a token under its full tag, so that tokens are drawn by frequency."""

    def __init__(self, supplies: Supplies) -> None:
        super().__init__(supplies)
        note_language(supplies)
        self._stop_words = stop_words(supplies.settings.lang)
        self._marks_ends = supplies.corpus.tagging.scheme.marks_ends
        words = supplies.get(Words)
        for example in supplies.corpus:
            edges = words.of(example)
            for segment in segments(example):
                for token, tag in self.replaceable(example, segment, edges):
                    self._add(tag, example, *token)

    def replaceable(
        self, example: Example, segment: Segment, edges: Sequence[int]
    ) -> Iterator[tuple[Range, TagKey]]:
        """The segment's tokens with their full tags. As in the paper, stop words are left out."""
        tokens, inside = words_in(edges, segment.start, segment.end), segment.label is not None
        for index, (start, end) in enumerate(tokens):
            if as_string(example.text[start:end]).lower() not in self._stop_words:
                closes = inside and self._marks_ends and index == len(tokens) - 1
                yield (start, end), (segment.label, inside and index == 0, closes)

    def other(self, example: Example, token: Range, tag: TagKey, draws: Draws) -> Kept | None:
        return self._draw(
            self._open_to(example, tag), example.text[token[0] : token[1]], None, draws
        )
