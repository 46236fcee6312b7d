"""A whole `augment` run, from inputs to written rows."""

import errno
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from augment_core.base.errors import RunError, UsageError
from augment_core.base.pool import workers_for
from augment_core.base.progress import Progress
from augment_core.epoch.batches import epoch_size, schema_of
from augment_core.job.job import Job, prepare
from augment_core.output.destination import Outcome, Output
from augment_core.output.export import Export
from augment_core.output.folder import write_folder
from augment_core.output.guard import refuse_inputs
from augment_core.output.stream import write_stream
from augment_core.readers.model import Report
from augment_core.settings import Settings
from augment_core.writers import Target

_ROW_COST = 500  # the shortest row takes about as long as this many bytes of text


def augment_to(
    inputs: Iterable[Any],
    settings: Settings,
    output: Output,
    workers: int | None,
    report: Report,
    progress: Progress,
) -> tuple[Job, Outcome]:
    if workers is not None and workers < 1:
        raise UsageError("--workers must be at least 1.")
    inputs = list(inputs)
    keep_layout = output.format.keep_layout
    job = prepare(inputs, settings, report, workers, keep_layout=keep_layout, progress=progress)
    return job, write_job(job, inputs, output, workers, report, progress)


def write_job(
    job: Job,
    inputs: Iterable[Any],
    output: Output,
    workers: int | None,
    report: Report,
    progress: Progress,
) -> Outcome:
    """Write the rows of a job that was read from `inputs`, with the format's `keep_layout`."""
    export = _export(job, output, report)
    size = max(job.settings.epochs * job.corpus.texts.size, sum(export.epoch_sizes) * _ROW_COST)
    workers = workers_for(workers, size)
    protected = [*inputs, *job.files_read]
    try:
        if output.is_folder:
            return write_folder(export, output, protected, workers, report, progress)
        if output.path:
            refuse_inputs([output.path], report, protected)
        return write_stream(export, output, workers, report, progress)
    except OSError as error:
        if error.errno in (errno.EPIPE, errno.ENOMEM):
            raise  # a reader that has had enough, or no fault of the output
        where = error.filename or output.path or "the output"
        kept = "; finished shards are kept" if output.is_folder else ""
        raise RunError(
            f"Cannot write {where}: {error.strerror or error}. Once that is mended, run the same "
            f"command again{kept}."
        ) from error


def _export(job: Job, output: Output, report: Report) -> Export:
    file_format = output.format
    if file_format.keep_layout and job.corpus.tokenized:
        job = _without_stale_comments(job, report)
    if file_format.roles and job.recipe.uses_model:
        report.notify(f"{file_format.name} has no place for the column model_written.")
    sizes = [epoch_size(job, epoch) for epoch in range(job.settings.epochs)]
    most_rows = min(max(sizes), output.shard_size) if output.is_folder else sum(sizes)
    target = Target(schema_of(job), job.corpus, job.settings.lang, most_rows)
    if file_format.prepare:
        target = target._replace(prepared=file_format.prepare(target))
    return Export(job, file_format, target, sizes)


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
