"""Entities from a model that can answer questions, which is asked for one type at a time.

One head of three outputs serves all types, so what it learns of one type helps the others.
"""

import zlib
from collections.abc import Iterator
from functools import cached_property
from typing import Self

import numpy as np
import torch

from augment_core.models.checkpoint import Checkpoint
from augment_core.models.heads.decoding import tags_for
from augment_core.models.heads.spec import HeadSpec, Scores, log_softmax
from augment_core.models.heads.tagging import Frame, TaggingHead
from augment_core.models.heads.tuned import copy_rows, last_layer, with_outputs
from augment_core.models.pretrained import load_weights
from augment_core.rows.draws import permutation
from augment_core.text.units import Span

_OUTSIDE, _BEGINS, _INSIDE = range(3)
_MOST_ABSENT_TYPES = 4  # that a training row is asked for


class AskingHead(TaggingHead):
    usual_temperature = 1.9
    elsewhere = (
        "It is asked one question for each entity type, so a transformers pipeline cannot run it."
    )

    @classmethod
    def start(cls, spec: HeadSpec, checkpoint: Checkpoint) -> Self:
        model = with_outputs(checkpoint, spec, ["O", "B", "I"])
        if checkpoint.kind == "QuestionAnswering":
            # An entity begins where an answer would start, and goes on to where one would end.
            layer = last_layer(model)
            answering = last_layer(load_weights(checkpoint.name, checkpoint.kind))
            copy_rows(answering, layer, {_BEGINS: 0, _INSIDE: 1})
            with torch.no_grad():
                layer.weight[_OUTSIDE], layer.bias[_OUTSIDE] = 0, 1
        return cls(spec, checkpoint.name, model)

    @cached_property
    def frames(self) -> list[Frame]:
        meanings = (self.spec.meanings.get(label, label or "entity") for label in self.spec.labels)
        return [self._frame(f"What is the {meaning} mentioned?") for meaning in meanings]

    @cached_property
    def tags(self) -> tuple[str, ...]:
        return tuple(tags_for(self.spec.labels))

    def targets(self, rows: list[tuple[int, list[Span]]]) -> Iterator[dict[int, list[int]]]:
        types, step = self.spec.labels, zlib.crc32(repr(rows).encode())
        for number, (length, spans) in enumerate(rows):
            present = {label for _, _, label in spans}
            absent = [
                at for at in permutation(len(types), step, number) if types[at] not in present
            ]
            left_out = absent[_MOST_ABSENT_TYPES:]
            yield {
                frame: _outputs(length, spans, label)
                for frame, label in enumerate(types)
                if frame not in left_out
            }

    def tag_scores(self, logits: Scores) -> Scores:
        chances = log_softmax(logits)
        outside = chances[:, :, _OUTSIDE].min(0)
        return np.column_stack([outside, *chances[:, :, _BEGINS:]])


def _outputs(length: int, spans: list[Span], wanted: str) -> list[int]:
    outputs = [_OUTSIDE] * length
    for start, end, label in spans:
        if label == wanted:
            outputs[start:end] = [_BEGINS, *[_INSIDE] * (end - start - 1)]
    return outputs
