"""A fine-tuned classifier. Where a text has several classes, each is a question of yes or no."""

from collections.abc import Sequence
from typing import Any, Self

import torch

from augment_core.models.checkpoint import Checkpoint
from augment_core.models.heads.classes import ClassScores, best_classes, class_table
from augment_core.models.heads.spec import HeadSpec, Lesson, Prediction, are_longer
from augment_core.models.heads.tuned import Tensors, TunedHead, with_outputs
from augment_core.text.units import Text, as_string


class ClassifyingHead(TunedHead):
    usual_temperature = 2.0

    @classmethod
    def start(cls, spec: HeadSpec, checkpoint: Checkpoint) -> Self:
        problem = f"{'multi' if spec.is_multi_label else 'single'}_label_classification"
        model = with_outputs(checkpoint, spec, spec.labels, problem_type=problem)
        head = cls(spec, checkpoint.name, model)
        model.config.pad_token_id = head.tokenizer.pad_token_id
        return head

    def features(self, lessons: Sequence[Lesson]) -> Tensors:
        encoded = self._encode([lesson.text for lesson in lessons])
        is_of_class = torch.from_numpy(class_table(lessons, self.spec.labels)).float()
        labels = is_of_class if self.spec.is_multi_label else is_of_class.argmax(1)
        return {**self.padded(self.inputs_in(encoded)), "labels": labels}

    def scores(self, texts: Sequence[Text], questions: Sequence[str] = ()) -> list[ClassScores]:
        logits: dict[int, Any] = {}
        for indices, batch in self.batches(self._encode(texts)):
            found = self.model(**batch).logits.float().cpu().numpy()
            logits.update(zip(indices, found, strict=True))
        return [ClassScores(logits[at], is_cut) for at, is_cut in enumerate(self.are_cut(texts))]

    def decide(self, scores: ClassScores, temperature: float) -> Prediction:
        return best_classes(scores, self.spec, temperature)

    def are_cut(self, texts: Sequence[Text]) -> list[bool]:
        return are_longer(self.tokenizer, list(map(as_string, texts)), self.spec.window)

    def _encode(self, texts: Sequence[Text]) -> Any:
        return self.tokenizer(list(texts), truncation=True, max_length=self.spec.window)
