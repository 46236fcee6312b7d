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
    try:
        is_conll = output.format.name == "conll"
        job = prepare(inputs, settings, report, workers, keep_layout=is_conll)
        work = ShardWork(_without_stale_comments(job, report) if is_conll else job, output.format)
        output.format.check(work.target)
        size = settings.epochs * max(job.corpus.texts.size, len(job.row_ids) * _ROW_COST // 2)
        write = write_folder if output.is_folder else write_stream
        return job, write(work, report, output, workers_for(workers, size), progress)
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
