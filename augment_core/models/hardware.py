"""Where a model computes, and in what precision. Its weights are fp32 in any case."""

import timeit
from functools import cache
from typing import Any, NamedTuple

PRECISIONS = ("auto", "bf16", "fp32")


class Hardware(NamedTuple):
    device: str = "cpu"
    precision: str = "fp32"

    def autocast(self) -> Any:
        import torch

        return torch.autocast(self.device, torch.bfloat16, enabled=self.precision == "bf16")


def find_hardware(precision: str = "auto") -> Hardware:
    import torch

    accelerator = torch.accelerator.current_accelerator(check_available=True)
    device = accelerator.type if accelerator else "cpu"
    # cuDNN plans anew for each shape of batch, and nearly every batch of texts has its own.
    torch.backends.cuda.enable_cudnn_sdp(False)
    # Despite its name, this keeps a CPU from computing attention in fp32 while it trains in bf16.
    torch.backends.cuda.allow_fp16_bf16_reduction_math_sdp(True)
    if precision == "auto":
        precision = "bf16" if _bf16_is_faster(device) else "fp32"
    return Hardware(device, precision)


@cache
def _bf16_is_faster(device: str) -> bool:
    import torch

    if device == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    if device != "cpu" or not torch.cpu._is_avx512_bf16_supported():
        return False

    def seconds_per_layer(dtype: Any) -> float:
        states, weights = torch.ones(256, 768, dtype=dtype), torch.ones(768, 3072, dtype=dtype)
        return min(timeit.repeat(lambda: states @ weights, number=1, repeat=10))

    # Some processors have the instructions and are slower with them, so only a timing can tell.
    return seconds_per_layer(torch.bfloat16) < 0.8 * seconds_per_layer(torch.float32)
