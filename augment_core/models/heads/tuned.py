"""What the heads share whose whole transformer is fine-tuned."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import torch

from augment_core.models.checkpoint import Checkpoint
from augment_core.models.heads import KIND_OF_HEAD
from augment_core.models.heads.spec import Head, HeadSpec, Lesson
from augment_core.models.pretrained import MODEL, AskedBy, load_tokenizer, load_weights

Tensors = dict[str, Any]
Encoded = Mapping[str, Sequence[Sequence[int]]]  # by the name of a model's input, then by row

IGNORED = -100  # a label that the loss passes over
_TOKENS_PER_BATCH = {"cpu": 2048}
_TOKENS_PER_BATCH_ELSEWHERE = 16_384


class TunedHead(Head):
    elsewhere = "transformers loads this folder too, but its pipelines mishandle long texts."
    tokenizer_options: ClassVar[dict[str, Any]] = {}

    def __init__(self, spec: HeadSpec, name: str, model: Any) -> None:
        self.spec, self.model = spec, model
        self.tokenizer = load_tokenizer(name, **self.tokenizer_options)
        self.tokenizer.padding_side = "right"

    @classmethod
    def start(cls, spec: HeadSpec, checkpoint: Checkpoint) -> Self:
        name = checkpoint.name
        return cls(spec, name, load_weights(name, KIND_OF_HEAD[spec.head], needs_head=False))

    @classmethod
    def load(cls, spec: HeadSpec, name: str, asked_by: AskedBy = MODEL) -> Self:
        return cls(spec, name, load_weights(name, KIND_OF_HEAD[spec.head], asked_by))

    def save(self, folder: Path) -> None:
        self.model.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    def features(self, lessons: Sequence[Lesson]) -> Tensors:
        """The tensors of one training step."""
        raise NotImplementedError

    def loss(self, batch: Tensors) -> Any:
        """The mean over the batch's labels. It must not depend on how the batch is padded."""
        return self.model(**batch).loss

    @property
    def outputs(self) -> list[str]:
        names = self.model.config.id2label
        return [str(names[number]) for number in range(len(names))]

    def inputs_in(self, encoded: Encoded) -> Encoded:
        return {name: encoded[name] for name in self.tokenizer.model_input_names if name in encoded}

    def padded(self, encoded: Encoded) -> Tensors:
        fillers = {"input_ids": self.tokenizer.pad_token_id or 0, "labels": IGNORED}
        tensors = {}
        for name, rows in encoded.items():
            table = np.full((len(rows), max(map(len, rows))), fillers.get(name, 0))
            for line, row in zip(table, rows, strict=True):
                line[: len(row)] = row
            tensors[name] = torch.from_numpy(table)
        return tensors

    def batches(self, encoded: Encoded) -> Iterator[tuple[list[int], Tensors]]:
        """Padded batches for predicting, with their rows' indices. Like lengths go together."""
        encoded, device = self.inputs_in(encoded), self.hardware.device
        lengths = list(map(len, encoded["input_ids"]))
        order = sorted(range(len(lengths)), key=lambda index: -lengths[index])
        most_tokens = _TOKENS_PER_BATCH.get(device, _TOKENS_PER_BATCH_ELSEWHERE)
        self.model.eval()
        start = 0
        with torch.no_grad(), self.hardware.autocast():
            while start < len(order):
                indices = order[start : start + max(1, most_tokens // lengths[order[start]])]
                start += len(indices)
                batch = self.padded(
                    {name: [rows[index] for index in indices] for name, rows in encoded.items()}
                )
                yield indices, {name: values.to(device) for name, values in batch.items()}


def with_outputs(
    checkpoint: Checkpoint, spec: HeadSpec, names: Sequence[str], **options: Any
) -> Any:
    """A model with outputs of these names. Those that the checkpoint has keep their weights."""
    kind = KIND_OF_HEAD[spec.head]
    model = load_weights(
        checkpoint.name,
        kind,
        needs_head=False,
        id2label=dict(enumerate(names)),
        label2id={name: number for number, name in enumerate(names)},
        ignore_mismatched_sizes=True,
        **options,
    )
    if checkpoint.kind in ("TokenClassification", "SequenceClassification"):
        # Loading has copied the rows by their number, if there are as many as before.
        layer = last_layer(model)
        torch.nn.init.normal_(layer.weight, std=0.02)
        if layer.bias is not None:
            torch.nn.init.zeros_(layer.bias)
        known = {name.casefold(): row for row, name in enumerate(checkpoint.outputs)}
        rows = {
            to: known[key] for to, name in enumerate(names) if (key := name.casefold()) in known
        }
        if rows and checkpoint.kind == kind:
            copy_rows(last_layer(load_weights(checkpoint.name, kind)), layer, rows)
    return model


def last_layer(model: Any) -> Any:
    return [module for module in model.modules() if isinstance(module, torch.nn.Linear)][-1]


def copy_rows(source: Any, target: Any, rows: Mapping[int, int]) -> None:
    """`rows` has a row of the source for some rows of the target."""
    with torch.no_grad():
        for name, weights in target.named_parameters():
            weights[list(rows)] = getattr(source, name)[list(rows.values())]
