"""An augmenting job as a source of rows."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

import numpy as np

from augment_core.base.pool import workers_for
from augment_core.base.progress import Progress
from augment_core.epoch.batches import (
    BATCH_ROWS,
    COUNTS,
    MOST_MADE_TOGETHER,
    Batch,
    epoch_of,
    epoch_size,
    schema_of,
)
from augment_core.job.job import Job
from augment_core.output.destination import Outcome, Output
from augment_core.output.source import Shard, cut
from augment_core.output.write import write_rows
from augment_core.readers.model import Report

_ROW_COST = 500  # the shortest row takes about as long as this many bytes of text
_MANY_ROWS = 200_000  # enough for all workers, even in large parts
_PART_BYTES = 2**24


class JobRows:
    counted: tuple[str, ...] = COUNTS
    can_use_gpu = False

    def __init__(self, job: Job, workers: int | None) -> None:
        self._job, self._requested_workers = job, workers
        self.corpus, self.schema, self.lang = job.corpus, schema_of(job), job.settings.lang
        self.examples = len(job.corpus)
        self.epoch_sizes = [epoch_size(job, epoch) for epoch in range(job.settings.epochs)]
        self.libraries: tuple[str, ...] = ("tokenizers",) if job.settings.tokenizer else ()
        self.files_read: Sequence[Path] = job.files_read

    def batches(self, epoch: int, start: int, stop: int) -> Iterator[Batch]:
        return epoch_of(self._job, epoch).batches(start, stop)

    def describe(self) -> dict[str, Any]:
        return self._job.describe()

    def parts(self, *, shares_text: bool) -> list[Shard]:
        if shares_text:
            return cut(self.epoch_sizes, BATCH_ROWS)
        most = BATCH_ROWS * (MOST_MADE_TOGETHER if sum(self.epoch_sizes) >= _MANY_ROWS else 1)
        row_bytes = self._job.likely_sizes(np.arange(self.examples)).mean()
        return cut(self.epoch_sizes, max(1, min(most, int(_PART_BYTES / max(1, row_bytes)))))

    def pieces(self, shard: Shard) -> list[Shard]:
        sizes = epoch_of(self._job, shard.epoch).batch_sizes(shard.start, shard.stop)
        bounds = pairwise(accumulate(sizes, initial=shard.start))
        return [shard._replace(start=start, stop=stop) for start, stop in bounds]

    def workers(self) -> int:
        text_bytes = len(self.epoch_sizes) * self.corpus.texts.size
        size = max(text_bytes, sum(self.epoch_sizes) * _ROW_COST)
        return workers_for(self._requested_workers, size)


def write_job(
    job: Job,
    inputs: Iterable[Any],
    output: Output,
    workers: int | None,
    report: Report,
    progress: Progress,
) -> Outcome:
    """Write the rows of a job that was read from `inputs`, with the format's `keep_layout`."""
    if output.format.keep_layout and job.corpus.tokenized:
        job = _without_stale_comments(job, report)
    return write_rows(JobRows(job, workers), inputs, output, report, progress)


def _without_stale_comments(job: Job, report: Report) -> Job:
    """CoNLL's comments and document marks describe sentences as they stand, in their order."""
    kept, settings = dict(job.corpus.kept), job.settings
    if (comments := kept.pop("comments", None)) is None:
        return job
    if comments.null_count < len(comments):
        rearranged = settings.shuffle or settings.sample or settings.per_label or settings.chunk
        if job.recipe.is_baseline and not rearranged:
            return job
        report.left_out["comments"] = None
    return replace(job, corpus=replace(job.corpus, kept=kept))
