"""Extractive QA over overlapping windows."""

from typing import Any

import tokenizers
import torch
from transformers import AutoModelForQuestionAnswering

from augment_core.base.errors import RunError
from augment_core.corpus.store import Corpus
from augment_core.rows.example import Example
from augment_core.scoring.gold import Item
from augment_core.text.units import Range
from augment_core.trial.learner import Learner
from augment_core.trial.padding import Tensors
from augment_core.trial.training import Training
from augment_core.writers.passages import unanswerable

_LONGEST_QUESTION = 64
_DROP_WINDOWS = ("0.23.1", "0.23.2")  # releases of tokenizers that return only the first


class QaLearner(Learner):
    model_class = AutoModelForQuestionAnswering

    def __init__(self, training: Training, corpus: Corpus, lang: str) -> None:
        if tokenizers.__version__ in _DROP_WINDOWS:
            raise RunError(
                f"tokenizers {tokenizers.__version__} drops the later windows of a long context. "
                "Run: pip install --upgrade tokenizers"
            )
        super().__init__(training, corpus, lang)
        self._may_abstain = unanswerable(corpus) is not None
        self.outputs = ["span", "no answer"] if self._may_abstain else ["span"]

    def features(self, rows: list[Example], sample: Corpus) -> Tensors:
        questions = [row.companion for row in rows]
        encoded = self._windows(questions, [row.text for row in rows], padded=True)
        targets = []
        for window, row in enumerate(encoded["overflow_to_sample_mapping"]):
            first = [span[:2] for span in rows[row].spans if span[2] == 0]
            targets.append(_answer_tokens(encoded, window, first[0]) if first else (0, 0))
        starts, ends = torch.tensor(targets).T
        inputs = {name: torch.tensor(encoded[name]) for name in self.tokenizer.model_input_names}
        return {**inputs, "start_positions": starts, "end_positions": ends}

    def predict(self, model: Any, items: list[Item]) -> dict[str, Any]:
        encoded = self._windows(
            [item.question for item in items], [item.text for item in items], padded=False
        )
        best = [(float("-inf"), "")] * len(items)
        abstain = [float("inf")] * len(items)
        for windows, batch in self.batches(encoded, model.device):
            output = model(**batch)
            logits = zip(
                windows,
                output.start_logits.float().cpu(),
                output.end_logits.float().cpu(),
                strict=True,
            )
            for window, starts, ends in logits:
                row = encoded["overflow_to_sample_mapping"][window]
                abstain[row] = min(abstain[row], float(starts[0] + ends[0]))
                if tokens := _context_tokens(encoded, window):
                    score, first, last = self._best_span(starts[tokens], ends[tokens])
                    offsets = encoded["offset_mapping"][window]
                    answer = items[row].text[offsets[tokens[first]][0] : offsets[tokens[last]][1]]
                    best[row] = max(best[row], (score, str(answer).strip()))
        return {
            item.id: "" if self._may_abstain and empty > score else answer
            for item, (score, answer), empty in zip(items, best, abstain, strict=True)
        }

    def _best_span(self, starts: Any, ends: Any) -> tuple[float, int, int]:
        allowed = torch.ones(len(starts), len(ends), dtype=torch.bool).triu()
        scores = (starts[:, None] + ends).masked_fill(
            ~allowed.tril(self.training.longest_output - 1), -1e9
        )
        return float(scores.max()), *divmod(int(scores.argmax()), len(ends))

    def _windows(self, questions: list[str], contexts: list[Any], *, padded: bool) -> Any:
        window = self.training.window
        heads = self.tokenizer(
            questions,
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
            contexts,
            truncation="only_second",
            max_length=window,
            stride=window // 3,
            padding=padded,
            return_overflowing_tokens=True,
            return_offsets_mapping=True,
        )


def _context_tokens(encoded: Any, window: int) -> list[int]:
    return [at for at, part in enumerate(encoded.sequence_ids(window)) if part == 1]


def _answer_tokens(encoded: Any, window: int, answer: Range) -> Range:
    """The answer's first and last token, or the first token of a window that lacks some of it."""
    offsets, tokens = encoded["offset_mapping"][window], _context_tokens(encoded, window)
    inside = [at for at in tokens if offsets[at][0] < answer[1] and offsets[at][1] > answer[0]]
    if not inside:
        return 0, 0
    # An answer may have whitespace at its edges, which no token covers.
    if offsets[tokens[0]][0] > answer[0] + 1 or offsets[tokens[-1]][1] < answer[1] - 1:
        return 0, 0
    return inside[0], inside[-1]
