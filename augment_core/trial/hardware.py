"""Where runs train, in what precision, and how many at once."""

import timeit
from functools import cache
from typing import Any, NamedTuple

import psutil
import torch

from augment_core.base.pool import workers_for

_BYTES_PER_WEIGHT = 20  # the weight, its gradient twice, and AdamW's two averages
_BYTES_BESIDES = 2 * 10**9  # the libraries, and a part's activations


class Hardware(NamedTuple):
    device: str
    precision: str

    def autocast(self) -> Any:
        return torch.autocast(self.device, torch.bfloat16, enabled=self.precision == "bf16")


def find_hardware(precision: str) -> Hardware:
    accelerator = torch.accelerator.current_accelerator(check_available=True)
    device = accelerator.type if accelerator else "cpu"
    if precision == "auto":
        precision = "bf16" if _bf16_is_faster(device) else "fp32"
    return Hardware(device, precision)


def runs_at_once(weights: int, runs: int) -> int:
    """One run on each core is faster than all cores on one run, unless most would then be idle."""
    cores = workers_for(None, text_bytes=2**62)
    room = psutil.virtual_memory().available // (weights * _BYTES_PER_WEIGHT + _BYTES_BESIDES)
    count = min(cores, runs, int(room))
    return count if 2 * count >= cores else 1


@cache
def _bf16_is_faster(device: str) -> bool:
    if device == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    if device != "cpu" or not torch.cpu._is_avx512_bf16_supported():
        return False
    # Some processors have the instructions and are slower with them, so only a timing can tell.
    return _seconds_per_layer(torch.bfloat16) < 0.8 * _seconds_per_layer(torch.float32)


def _seconds_per_layer(dtype: Any) -> float:
    states, weights = torch.ones(256, 768, dtype=dtype), torch.ones(768, 3072, dtype=dtype)
    return min(timeit.repeat(lambda: states @ weights, number=1, repeat=10))
