"""The transformers Trainer, spared most of its work on padding.

Half of a padded batch is often padding, and on a CPU that is half of the time. Running rows of
like length together, and weighting their losses, gives the gradient of the whole batch.
"""

from collections.abc import Iterator
from typing import Any

import torch
from transformers import Trainer

IGNORED = -100  # a label that the loss passes over
_MOST_PADDING = 48  # tokens in a part, which cost about as much as another forward pass
_MOST_HELD = 3072  # tokens that await a backward pass; each holds about 1 MB in a base-sized model


class PartwiseTrainer(Trainer):  # type: ignore[misc]
    def compute_loss(self, model: Any, inputs: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        if self.args.device.type != "cpu" or self.processing_class.padding_side != "right":
            return model(**inputs).loss
        # One autocast region, so that the weights are converted once for all parts.
        with self.accelerator.autocast():
            return partwise_loss(model, inputs)


def partwise_loss(model: Any, inputs: dict[str, Any]) -> Any:
    """The batch's loss. A large batch's early parts have their gradients added already."""
    if not (whole := _weight(inputs)):
        return model(**inputs).logits.sum() * 0
    loss: Any = 0
    held = 0
    for part in filter(_weight, _parts(inputs)):
        tokens = part["input_ids"].numel()
        if held and held + tokens > _MOST_HELD:
            with torch.autocast("cpu", enabled=False):
                (loss / whole).backward()
            loss, held = loss.detach(), 0
        loss = loss + _weight(part) * model(**part).loss
        held += tokens
    return loss / whole


def _parts(inputs: dict[str, Any]) -> Iterator[dict[str, Any]]:
    lengths = inputs["attention_mask"].sum(1).tolist()
    groups: list[list[int]] = []
    for row in sorted(range(len(lengths)), key=lambda row: -lengths[row]):
        if groups and _run_together([lengths[at] for at in (*groups[-1], row)]):
            groups[-1].append(row)
        else:
            groups.append([row])
    for rows in groups:
        part = {name: values[rows] for name, values in inputs.items()}
        for name, values in part.items():
            if name == "labels" and "decoder_attention_mask" in part:
                part[name] = values[:, : int((values != IGNORED).sum(1).max())]
            elif name == "decoder_attention_mask":
                part[name] = values[:, : int(values.sum(1).max())]
            elif values.dim() == 2:
                part[name] = values[:, : lengths[rows[0]]]
        yield {name: values.contiguous() for name, values in part.items()}


def _run_together(lengths: list[int]) -> bool:
    padded = max(lengths) * len(lengths)
    return padded <= _MOST_HELD and padded - sum(lengths) <= _MOST_PADDING


def _weight(inputs: dict[str, Any]) -> int:
    """How many terms the model's loss averages over."""
    if "labels" in inputs:
        return int((inputs["labels"] != IGNORED).sum())
    return len(inputs["input_ids"])
