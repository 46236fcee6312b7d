"""Sequence-to-sequence summarization, decoded greedily."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch

from augment_core.models.heads.spec import Lesson, Prediction, are_longer
from augment_core.models.heads.tuned import Tensors, TunedHead
from augment_core.text.units import Text, as_string


class Summary(NamedTuple):
    text: str
    log_chance: float  # the mean over its tokens
    is_cut: bool


class SummarizingHead(TunedHead):
    usual_temperature = 4.0
    fits_its_data = False

    def features(self, lessons: Sequence[Lesson]) -> Tensors:
        encoded = self.inputs_in(self._encode([lesson.text for lesson in lessons]))
        targets = self.tokenizer(
            text_target=[lesson.companion for lesson in lessons],
            truncation=True,
            max_length=self.spec.longest_output,
        )
        labels = {
            "labels": targets["input_ids"],
            "decoder_attention_mask": targets["attention_mask"],
        }
        return self.padded({**encoded, **labels})

    def scores(self, texts: Sequence[Text], questions: Sequence[str] = ()) -> list[Summary]:
        found, are_cut = {}, self.are_cut(texts)
        for indices, batch in self.batches(self._encode(texts)):
            chosen = _ChosenTokens()
            made = self.model.generate(
                **batch,
                max_length=self.spec.longest_output,
                num_beams=1,
                do_sample=False,
                use_cache=True,
                logits_processor=[chosen],
            )
            is_own = made[:, -len(chosen.log_chances) :] != self.tokenizer.pad_token_id
            totals = (torch.stack(chosen.log_chances, 1) * is_own).sum(1)
            means = (totals / is_own.sum(1).clamp(min=1)).tolist()
            summaries = self.tokenizer.batch_decode(made, skip_special_tokens=True)
            for index, summary, mean in zip(indices, summaries, means, strict=True):
                found[index] = Summary(summary, mean, are_cut[index])
        return [found[index] for index in range(len(texts))]

    def decide(self, scores: Summary, temperature: float) -> Prediction:
        confidence = float(np.exp(scores.log_chance * temperature))
        return Prediction(scores.text, confidence, confidence, is_cut=scores.is_cut)

    def are_cut(self, texts: Sequence[Text]) -> list[bool]:
        return are_longer(self.tokenizer, self._prompts(texts), self.spec.window)

    def _prompts(self, documents: Sequence[Text]) -> list[str]:
        prefix = "summarize: " if self.model.config.model_type == "t5" else ""
        return [prefix + as_string(document) for document in documents]

    def _encode(self, documents: Sequence[Text]) -> Any:
        prompts = self._prompts(documents)
        return self.tokenizer(prompts, truncation=True, max_length=self.spec.window)


class _ChosenTokens:
    """Notes how likely each generated token was. `output_scores` would keep every token's score."""

    def __init__(self) -> None:
        self.log_chances: list[Any] = []

    def __call__(self, tokens: Any, scores: Any) -> Any:
        self.log_chances.append(scores.float().log_softmax(-1).amax(-1))
        return scores
