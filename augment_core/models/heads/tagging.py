"""Token classification over overlapping windows, with each word's tag on its first piece."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from augment_core.base.ragged import Indices, bounds_of
from augment_core.models.checkpoint import Checkpoint
from augment_core.models.heads.decoding import TagScores, best_entities, tags_for
from augment_core.models.heads.spec import HeadSpec, Lesson, Prediction, Scores
from augment_core.models.heads.tuned import IGNORED, Tensors, TunedHead, with_outputs
from augment_core.text.tags import Scheme, encode
from augment_core.text.units import Range, Span, Text
from augment_core.writers.tokens import covering, tokenize

# A word that is a full stop, unlike "Dr.", or any word before an empty line.
_SENTENCE_END = re.compile(r"[.!?]+\s|[。！？।؟]|\S+[ \t]*\r?\n\s*\n")


class Frame(NamedTuple):
    """The tokens that stand around a text's own, such as a question."""

    before: dict[str, list[int]]  # by the name of the model's input
    after: dict[str, list[int]]
    segment: int  # the token type of the text

    @property
    def size(self) -> int:
        return len(self.before["input_ids"]) + len(self.after["input_ids"])


class Window(NamedTuple):
    text: int  # which of the texts it is from
    pieces: list[int]
    # The words that no other window has nearer to its middle, and each one's first piece.
    words: Indices
    firsts: Indices


class TaggingHead(TunedHead):
    # So that other programs, too, give the first word of a text the pieces that it was trained on.
    tokenizer_options: ClassVar[dict[str, Any]] = {"add_prefix_space": True}
    usual_temperature = 1.6

    @classmethod
    def start(cls, spec: HeadSpec, checkpoint: Checkpoint) -> Self:
        return cls(spec, checkpoint.name, with_outputs(checkpoint, spec, tags_for(spec.labels)))

    @cached_property
    def frames(self) -> list[Frame]:
        """Each text passes through the model once in each of these."""
        return [self._frame()]

    @cached_property
    def tags(self) -> tuple[str, ...]:
        return tuple(self.outputs)

    def targets(self, rows: list[tuple[int, list[Span]]]) -> Iterator[dict[int, list[int]]]:
        """From each text's length and entities: the output wanted for its words, by frame."""
        numbers = {tag: number for number, tag in enumerate(self.tags)}
        for length, spans in rows:
            yield {0: [numbers[tag] for tag in encode(length, spans, Scheme())]}

    def tag_scores(self, logits: Scores) -> Scores:
        """From logits by frame, word and output, to scores by word and tag."""
        return logits[0]  # type: ignore[no-any-return, unused-ignore]

    def features(self, lessons: Sequence[Lesson]) -> Tensors:
        lessons = list(map(self.by_words, lessons))
        targets = list(self.targets([(len(one.text), list(one.spans)) for one in lessons]))
        windows = self.windows([one.text for one in lessons])
        passes = [(one, frame) for one in windows for frame in targets[one.text]]
        encoded = self._encode(passes)
        labels = [np.full(len(ids), IGNORED) for ids in encoded["input_ids"]]
        for own, (window, frame) in zip(labels, passes, strict=True):
            own[self._places(window, frame)] = np.array(targets[window.text][frame])[window.words]
        return self.padded({**self.inputs_in(encoded), "labels": [list(own) for own in labels]})

    def scores(self, texts: Sequence[Text], questions: Sequence[str] = ()) -> list[TagScores]:
        split = [self._words(text, []) for text in texts]
        parts = [list(self._parts(text, *own)) for text, own in zip(texts, split, strict=True)]
        logits = iter(self._logits([part for own in parts for part in own]))
        return [
            TagScores(self.tag_scores(np.concatenate([next(logits) for _ in own], 1)), ranges)
            for own, (_, ranges) in zip(parts, split, strict=True)
        ]

    def _parts(
        self, text: Text, words: list[str], ranges: list[Range] | None
    ) -> Iterator[list[str]]:
        """A model that learnt from single sentences misses much in a window full of them."""
        start = 0
        if ranges and self.spec.usual_words:
            ends = [
                number
                for number, (word, after) in enumerate(pairwise(ranges), 1)
                if _SENTENCE_END.match(str(text), word[0], after[0] + 1)
            ]
            for end, next_end in pairwise([*ends, len(words)]):
                if next_end - start > self.spec.usual_words:
                    yield words[start:end]
                    start = end
        yield words[start:]

    def _logits(self, words: Sequence[list[str]]) -> list[Scores]:
        """Of each text, by frame, word and output."""
        frames = range(len(self.frames))
        passes = [(window, frame) for window in self.windows(words) for frame in frames]
        # A word with no piece at all, such as a zero-width space, is outside every entity.
        outside = np.where(np.array(self.outputs) == "O", 0, -99).astype(np.float32)
        logits = [np.tile(outside, (len(frames), len(own), 1)) for own in words]
        for indices, batch in self.batches(self._encode(passes)):
            found = self.model(**batch).logits.float().cpu().numpy()
            for index, own in zip(indices, found, strict=True):
                window, frame = passes[index]
                logits[window.text][frame, window.words] = own[self._places(window, frame)]
        return logits

    def decide(self, scores: TagScores, temperature: float) -> Prediction:
        return best_entities(scores, self.tags, temperature, only_valid=self.spec.valid_tags)

    def windows(self, texts: Sequence[Text]) -> list[Window]:
        # Only its space tells a byte-level tokenizer that a word starts here.
        spaced = [[f" {word}" for word in words] or [""] for words in texts]
        whole = self.tokenizer(spaced, is_split_into_words=True, add_special_tokens=False)
        room = max(1, self.spec.window - max(frame.size for frame in self.frames))
        windows = []
        for number, (words, pieces) in enumerate(zip(texts, whole["input_ids"], strict=True)):
            sizes = np.bincount(np.array(whole.word_ids(number), int), minlength=len(words))
            bounds = bounds_of(sizes)
            for seen, tagged in _word_ranges(bounds.tolist(), room):
                first, stop = bounds[seen.start], bounds[seen.stop]
                own = tagged.start + np.flatnonzero(sizes[tagged.start : tagged.stop])
                # A single word may be longer than the window.
                windows.append(Window(number, pieces[first:stop][:room], own, bounds[own] - first))
        return windows

    def _frame(self, *question: str) -> Frame:
        probe = self.tokenizer(*question, "a", return_token_type_ids=True)
        own = [at for at, part in enumerate(probe.sequence_ids()) if part == len(question)]
        before = {name: values[: own[0]] for name, values in probe.items()}
        after = {name: values[own[-1] + 1 :] for name, values in probe.items()}
        return Frame(before, after, probe["token_type_ids"][own[0]])

    def _encode(self, passes: list[tuple[Window, int]]) -> dict[str, list[list[int]]]:
        encoded: dict[str, list[list[int]]] = {}
        for window, number in passes:
            frame, count = self.frames[number], len(window.pieces)
            inner = {
                "input_ids": window.pieces,
                "token_type_ids": [frame.segment] * count,
                "attention_mask": [1] * count,
            }
            for name, values in inner.items():
                encoded.setdefault(name, []).append(frame.before[name] + values + frame.after[name])
        return encoded

    def _places(self, window: Window, frame: int) -> Indices:
        return window.firsts + len(self.frames[frame].before["input_ids"])

    def _words(self, text: Text, cuts: list[Range]) -> tuple[list[str], list[Range] | None]:
        if not isinstance(text, str):
            return text, None
        ranges = tokenize(text, cuts, self.spec.lang)
        return [text[start:end] for start, end in ranges], ranges

    def by_words(self, lesson: Lesson) -> Lesson:
        """The lesson with tokens for its text."""
        words, ranges = self._words(lesson.text, [span[:2] for span in lesson.spans])
        spans = lesson.spans
        if ranges is not None:
            spans = [(*covering(ranges, start, end), label) for start, end, label in spans]
        return Lesson(words, [span for span in spans if span[0] < span[1]])


def _word_ranges(pieces_before: list[int], room: int) -> Iterator[tuple[range, range]]:
    """The words that each window sees, and those that it tags.

    A window has whole words in at most `room` pieces. Neighbours share up to a third of that.
    """
    count = len(pieces_before) - 1
    start = first_tagged = 0
    while True:
        stop = max(start + 1, bisect_right(pieces_before, pieces_before[start] + room) - 1)
        if stop >= count:
            yield range(start, count), range(first_tagged, count)
            return
        next_start = max(start + 1, bisect_left(pieces_before, pieces_before[stop] - room // 3))
        middle = (next_start + stop) // 2
        yield range(start, stop), range(first_tagged, middle)
        start, first_tagged = next_start, middle
