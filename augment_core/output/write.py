"""A whole `augment` run, from inputs to written rows."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from augment_core.errors import RunError, UsageError
from augment_core.job import Job, prepare
from augment_core.output.destination import Outcome, Output, Progress
from augment_core.output.folder import write_folder
from augment_core.output.shards import ShardWork
from augment_core.output.stream import write_stream
from augment_core.pool import workers_for
from augment_core.readers.model import Report
from augment_core.settings import Settings

_ROW_COST = 1000  # a row takes about as long as this many bytes of text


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
    job = prepare(inputs, settings, report, workers, keep_layout=output.format.keep_layout)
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
    if output.format.name == "conll":
        job = _without_stale_comments(job, report)
    work = ShardWork(job, output.format)
    output.format.check(work.target)
    size = job.settings.epochs * max(job.corpus.texts.size, len(job.row_ids) * _ROW_COST // 2)
    write = write_folder if output.is_folder else write_stream
    try:
        return write(work, report, output, workers_for(workers, size), progress)
    except BrokenPipeError:
        raise
    except OSError as error:
        where = error.filename or output.path or "the output"
        raise RunError(
            f"Cannot write {where}: {error.strerror or error}. Once that is mended, run the same "
            "command again; finished shards are kept."
        ) from error


def _without_stale_comments(job: Job, report: Report) -> Job:
    """Comments and document marks describe sentences as they stand, in their order."""
    kept, settings = dict(job.corpus.kept), job.settings
    as_it_stands = job.recipe.is_baseline and not settings.shuffle and settings.sample is None
    comments = kept.get("comments")
    if comments is None or (as_it_stands and comments.null_count < len(comments)):
        return job
    if kept.pop("comments").null_count < len(comments):
        report.left_out["comments"] = None
    return replace(job, corpus=replace(job.corpus, kept=kept))
