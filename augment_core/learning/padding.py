"""Sparing a CPU the work on padding, which is often half of a batch.

A batch runs in parts whose losses are weighted, which gives the gradient of the whole batch.
For models of BERT's kind, short rows are also packed end to end, which leaves hardly any padding.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import torch

from augment_core.models.heads.tuned import IGNORED, Tensors

# Models whose layers know a token's position only from its embedding, and the name of the layers.
LAYERS_OF = {
    "bert": "encoder",
    "camembert": "encoder",
    "distilbert": "transformer",
    "electra": "encoder",
    "roberta": "encoder",
    "xlm-roberta": "encoder",
}
_MOST_PADDING = 48  # tokens in a padded part, which cost about as much as another pass
_MOST_TOKENS = 3072  # in a part; each holds about 1 MB in a base-sized model


def add_gradient(model: Any, batch: Tensors, loss_of: Callable[[Tensors], Any]) -> Any:
    """Add the gradient of the batch's loss to the model, and return that loss as a tensor."""
    if model.device.type != "cpu":  # looking into the batch would make it wait for the GPU
        return _backward(loss_of(batch))
    end_to_end = is_bert_on_cpu(model)
    terms = _loss_terms(batch)
    total = torch.zeros(())
    for part in _parts(batch, _fit_end_to_end if end_to_end else _fit_padded):
        if not _loss_terms(part):
            continue
        with _end_to_end(model, part["attention_mask"]) if end_to_end else nullcontext():
            loss = loss_of(part) * _loss_terms(part) / terms
        total += _backward(loss)
    return total


def _backward(loss: Any) -> Any:
    with torch.autocast(loss.device.type, enabled=False):
        loss.backward()
    return loss.detach()


def is_bert_on_cpu(model: Any) -> bool:
    is_decoder = getattr(model.config, "is_decoder", False)
    return model.config.model_type in LAYERS_OF and not is_decoder and model.device.type == "cpu"


def _parts(batch: Tensors, fit_together: Callable[[list[int]], bool]) -> Iterator[Tensors]:
    lengths = batch["attention_mask"].sum(1).tolist()
    for rows in _groups(lengths, fit_together):
        part = {name: values[rows] for name, values in batch.items()}
        for name, values in part.items():
            if name in ("labels", "decoder_attention_mask") and "decoder_attention_mask" in part:
                part[name] = values[:, : int(part["decoder_attention_mask"].sum(1).max())]
            elif _is_per_token(values):
                part[name] = values[:, : lengths[rows[0]]]
        yield {name: values.contiguous() for name, values in part.items()}


def _groups(lengths: list[int], fit_together: Callable[[list[int]], bool]) -> list[list[int]]:
    """Row numbers, longest first."""
    groups: list[list[int]] = []
    for row in sorted(range(len(lengths)), key=lambda row: -lengths[row]):
        if groups and fit_together([lengths[at] for at in (*groups[-1], row)]):
            groups[-1].append(row)
        else:
            groups.append([row])
    return groups


def _fit_end_to_end(lengths: list[int]) -> bool:
    return sum(lengths) <= _MOST_TOKENS


def _fit_padded(lengths: list[int]) -> bool:
    padded = max(lengths) * len(lengths)
    return padded <= _MOST_TOKENS and padded - sum(lengths) <= _MOST_PADDING


def _is_per_token(values: Any) -> bool:
    """The labels of multi-label classification are a matrix too, but of floats."""
    return values.dim() == 2 and not values.is_floating_point()


def _loss_terms(batch: Tensors) -> int:
    """How many terms the model's loss averages over."""
    if "labels" in batch:
        return int((batch["labels"] != IGNORED).sum())
    return len(batch["input_ids"])


@contextmanager
def _end_to_end(model: Any, attention_mask: Any) -> Iterator[None]:
    """Within this, the layers see packed lines, in which tokens attend only to their own row."""
    is_real = attention_mask.bool()
    count, width = is_real.shape
    row_of_token, column = is_real.nonzero().T
    places = torch.tensor(_packed_starts(is_real.sum(1).tolist(), width))[row_of_token] + column
    lines = int(places.max()) // width + 1
    owners = torch.full((lines * width,), -1).index_copy(0, places, row_of_token).view(lines, width)
    apart = owners[:, None, :, None] != owners[:, None, None, :]
    mask = torch.zeros(apart.shape).masked_fill(apart, float("-inf"))

    def pack(layers: Any, positional: Any, named: Any) -> tuple[Any, Any]:
        states = positional[0] if positional else named["hidden_states"]
        packed = states.new_zeros(lines * width, states.shape[-1])
        packed[places] = states[is_real]
        return (), {**named, "hidden_states": packed.view(lines, width, -1), "attention_mask": mask}

    def unpack(layers: Any, inputs: Any, output: Any) -> Any:
        states = output.last_hidden_state.flatten(0, 1)
        padded = states.new_zeros(count, width, states.shape[-1])
        padded[is_real] = states[places]
        output.last_hidden_state = padded
        return output

    layers = getattr(model.base_model, LAYERS_OF[model.config.model_type])
    with (
        layers.register_forward_pre_hook(pack, with_kwargs=True),
        layers.register_forward_hook(unpack),
    ):
        yield


def _packed_starts(lengths: list[int], width: int) -> list[int]:
    """Where each row starts, counted through all lines. It goes in the first line that has room."""
    filled, starts = [0] * len(lengths), []
    for length in lengths:
        line = next(line for line, used in enumerate(filled) if used + length <= width)
        starts.append(line * width + filled[line])
        filled[line] += length
    return starts
