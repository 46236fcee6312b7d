"""Mosaic: cropping and joining, and the paper's two baselines."""

import numpy as np

from augment_core.base.ragged import Indices
from augment_core.methods.cropping import Croppable
from augment_core.methods.spec import Context, Method
from augment_core.resources.words import Words
from augment_core.rows.draws import BatchDraws
from augment_core.rows.plan import Plans, keep_ranges
from augment_core.rows.rows import Rows


def none(rows: Rows, draws: BatchDraws, context: Context) -> None:
    """Leave every example as it is."""


def double(context: Context) -> Indices:
    """Write every example twice per epoch."""
    return np.full(len(context.corpus), 2)


def crop(rows: Rows, draws: BatchDraws, context: Context) -> Plans:
    """Keep a random excerpt. It always includes the answer (QA) or every entity (NER)."""
    return keep_ranges(rows, *mosaic(rows, draws, context))


def concat(rows: Rows, draws: BatchDraws, context: Context) -> tuple[Indices, Indices]:
    """Join each example with random partners."""
    return np.zeros(len(rows), np.intp), rows.lengths


def mosaic(rows: Rows, draws: BatchDraws, context: Context) -> tuple[Indices, Indices]:
    """Crop each text, then join. For summarization, it is the same as `concat`."""
    words = Croppable(rows, context)
    first, last = words.first_protected.copy(), words.last_protected.copy()
    cropped = words.counts > 0
    if context.task.crops_only_around_labels:
        cropped &= rows.spans.sizes > 0

    # A text that protects nothing is cropped around a random word.
    free = cropped & ~words.protects
    first[free] = last[free] = draws[free].below(words.counts[free])

    first[cropped] = draws[cropped].below(first[cropped] + 1)
    last[cropped] += draws[cropped].below((words.counts - last)[cropped])
    first[~cropped], last[~cropped] = 0, words.counts[~cropped] - 1
    return words.offsets(first, last)


METHODS = (
    Method("none", none, kind="batch edit"),
    Method("double", double, kind="repeat"),
    Method("crop", crop, "alters", (Words,), kind="batch edit"),
    Method("concat", concat, "borrows", kind="join"),
    Method("mosaic", mosaic, "borrows", (Words,), kind="join", crops=True),
)
