"""Making shards on an existing Ray cluster."""

import logging
from collections.abc import Callable, Generator, Sequence
from typing import Any, TypeVar

from augment_core.base.errors import Option, RunError, TextmosaicError, require

S = TypeVar("S")
T = TypeVar("T")
R = TypeVar("R")

_RETRIES = 5  # of a task whose worker or node was lost


def ray_map(
    function: Callable[[S, T], R], shared: S, tasks: Sequence[T], address: str, *, can_use_gpu: bool
) -> Generator[R, None, None]:
    """`function(shared, task)` for each task, in the order they finish."""
    ray = require("ray", "ray", Option("--ray"))
    try:
        ray.init(address=address, log_to_driver=False, logging_level=logging.ERROR)
    except (ConnectionError, ValueError, RuntimeError) as error:
        raise RunError(f"Cannot reach a Ray cluster at {address}: {error}") from error
    pending: list[Any] = []
    try:
        gpus = int(can_use_gpu and "GPU" in ray.cluster_resources())
        # With no limit on its calls, a worker keeps its model from one shard to the next.
        remote = ray.remote(max_retries=_RETRIES, num_gpus=gpus, max_calls=0)(function)
        stored = ray.put(shared)
        pending = [remote.remote(stored, task) for task in tasks]
        while pending:
            done, pending = ray.wait(pending)
            yield ray.get(done[0])
    except ray.exceptions.RayError as error:
        cause = getattr(error, "cause", error)
        if isinstance(cause, TextmosaicError | MemoryError):
            raise cause from None
        last_line = str(cause).strip().rpartition("\n")[2]
        raise RunError(
            f"A Ray task failed: {last_line} Every node needs "
            "this version of textmosaic, and the output folder at the same path. "
            "The same command resumes."
        ) from error
    finally:
        for task in pending:
            ray.cancel(task, force=True)
        ray.shutdown()
