"""Extractive QA over overlapping windows."""

import zlib
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import tokenizers
import torch
from numpy.lib.stride_tricks import sliding_window_view
from torch.nn.functional import cross_entropy

from augment_core.base.errors import RunError
from augment_core.models.heads.spec import Lesson, Prediction, Scores, log_softmax
from augment_core.models.heads.tuned import Tensors, TunedHead
from augment_core.rows.draws import permutation
from augment_core.text.units import Range, Text

_LONGEST_QUESTION = 64
_DROP_WINDOWS = ("0.23.1", "0.23.2")  # releases of tokenizers that return only the first
_CANDIDATES = 20  # from each window; the others are too unlikely to change a confidence
_NO_ANSWER = (0, 0)  # as tokens and as characters


class Answers(NamedTuple):
    context: str
    scores: dict[Range, float]  # of the likeliest answers, and of none


class AnsweringHead(TunedHead):
    usual_temperature = 1.5

    def features(self, lessons: Sequence[Lesson]) -> Tensors:
        questions = [lesson.companion for lesson in lessons]
        encoded = self._windows(questions, [lesson.text for lesson in lessons])
        rows, targets = encoded["overflow_to_sample_mapping"], []
        for window, row in enumerate(rows):
            first = [span[:2] for span in lessons[row].spans if span[2] == 0]
            targets.append(_answer_tokens(encoded, window, first[0]) if first else _NO_ANSWER)
        chosen = self._chosen_windows(rows, targets, zlib.crc32(repr(questions).encode()))
        inputs = {name: [own[at] for at in chosen] for name, own in self.inputs_in(encoded).items()}
        starts, ends = torch.tensor(targets)[chosen].T
        return {**self.padded(inputs), "start_positions": starts, "end_positions": ends}

    def loss(self, batch: Tensors) -> Any:
        """transformers' own loss lets the padding compete for the answer."""
        output = self.model(**self.inputs_in(batch))
        is_padding = batch["attention_mask"] == 0
        starts, ends = (
            cross_entropy(logits.float().masked_fill(is_padding, -torch.inf), batch[name])
            for name, logits in (
                ("start_positions", output.start_logits),
                ("end_positions", output.end_logits),
            )
        )
        return (starts + ends) / 2

    def scores(self, texts: Sequence[Text], questions: Sequence[str] = ()) -> list[Answers]:
        encoded = self._windows(questions, texts)
        found = [Answers(str(text), {_NO_ANSWER: np.inf}) for text in texts]
        for windows, batch in self.batches(encoded):
            output = self.model(**batch)
            logits = torch.stack([output.start_logits, output.end_logits], 1).float().cpu().numpy()
            for window, (starts, ends) in zip(windows, logits, strict=True):
                context, scores = found[encoded["overflow_to_sample_mapping"][window]]
                # A context lacks the answer only as surely as its most promising window does.
                scores[_NO_ANSWER] = min(scores[_NO_ANSWER], float(starts[0] + ends[0]))
                tokens, offsets = (
                    _context_tokens(encoded, window),
                    encoded["offset_mapping"][window],
                )
                for score, first, last in self._best_spans(starts[tokens], ends[tokens]):
                    place = _trimmed(context, offsets[tokens[first]][0], offsets[tokens[last]][1])
                    if place[0] < place[1]:
                        scores[place] = max(score, scores.get(place, score))
        return found

    def decide(self, scores: Answers, temperature: float) -> Prediction:
        context, options = scores.context, dict(scores.scores)
        if not self.spec.may_be_empty and len(options) > 1:
            del options[_NO_ANSWER]
        chances = np.exp(log_softmax(np.array(list(options.values())) / temperature))
        start, end = list(options)[chances.argmax()]
        answer = context[start:end]
        confidence = min(1.0, float(chances[[context[a:b] == answer for a, b in options]].sum()))
        if not answer:
            return Prediction("", confidence, confidence)
        return Prediction(answer, confidence, confidence, [(start, end, 0)], [confidence])

    def _best_spans(self, starts: Scores, ends: Scores) -> list[tuple[float, int, int]]:
        """The score, first token and last token of each."""
        longest = min(self.spec.longest_output, len(ends))
        if not longest:
            return []
        ends_from = sliding_window_view(np.append(ends, np.full(longest - 1, -np.inf)), longest)
        firsts = np.argsort(-(starts + ends_from.max(1)))[:_CANDIDATES]
        scores = starts[firsts, None] + ends_from[firsts]
        rows, lengths = np.unravel_index(np.argsort(-scores, None)[:_CANDIDATES], scores.shape)
        best = zip(scores[rows, lengths].tolist(), firsts[rows].tolist(), lengths, strict=True)
        return [(score, first, first + more) for score, first, more in best if score > -np.inf]

    def _chosen_windows(self, rows: list[int], targets: list[Range], step: int) -> list[int]:
        """A long article has dozens of windows, which would cost a CPU hours and teach little."""
        if self.other_windows is None:
            return list(range(len(rows)))
        chosen, room = [], dict.fromkeys(rows, self.other_windows)
        for window in permutation(len(rows), step).tolist():
            room[rows[window]] -= targets[window] == _NO_ANSWER
            if targets[window] != _NO_ANSWER or room[rows[window]] >= 0:
                chosen.append(window)
        return sorted(chosen)

    def _windows(self, questions: Sequence[str], contexts: Sequence[Text]) -> Any:
        if tokenizers.__version__ in _DROP_WINDOWS:
            raise RunError(
                f"tokenizers {tokenizers.__version__} drops the later windows of a long context. "
                "Run `pip install --upgrade tokenizers`."
            )
        window = self.spec.window
        heads = self.tokenizer(
            list(questions),
            truncation=True,
            max_length=min(_LONGEST_QUESTION, window // 3),
            add_special_tokens=False,
            return_offsets_mapping=True,
        )["offset_mapping"]
        cut = [
            text[: head[-1][1]].strip() if head else ""
            for text, head in zip(questions, heads, strict=True)
        ]
        return self.tokenizer(
            cut,
            list(contexts),
            truncation="only_second",
            max_length=window,
            stride=window // 3,
            return_overflowing_tokens=True,
            return_offsets_mapping=True,
        )


def _context_tokens(encoded: Any, window: int) -> list[int]:
    return [at for at, part in enumerate(encoded.sequence_ids(window)) if part == 1]


def _trimmed(text: str, start: int, end: int) -> Range:
    part = text[start:end]
    return end - len(part.lstrip()), start + len(part.rstrip())


def _answer_tokens(encoded: Any, window: int, answer: Range) -> Range:
    """The answer's first and last token, if the window has all of it."""
    offsets, tokens = encoded["offset_mapping"][window], _context_tokens(encoded, window)
    inside = [at for at in tokens if offsets[at][0] < answer[1] and offsets[at][1] > answer[0]]
    if not inside:
        return _NO_ANSWER
    # An answer may have whitespace at its edges, which no token covers.
    if offsets[tokens[0]][0] > answer[0] + 1 or offsets[tokens[-1]][1] < answer[1] - 1:
        return _NO_ANSWER
    return inside[0], inside[-1]
