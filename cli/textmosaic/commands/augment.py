from typing import Annotated

from augment_core.base.errors import plural
from augment_core.epoch.advice import row_warnings
from augment_core.epoch.batches import COUNTS
from augment_core.job.job import Job, prepare
from augment_core.output.augmenting import write_job
from augment_core.output.destination import SHARD_SIZE, Outcome, Output, plan_output
from augment_core.output.signature import input_counts
from augment_core.readers.model import Report
from augment_core.settings import Settings
from augment_core.text.language import promise_no_trained_pipeline
from textmosaic.display.terminal import progress_bar, say_json, tell_notices
from textmosaic.flags import options as shared
from textmosaic.flags import writing
from textmosaic.flags.options import option

EXAMPLES = """
textmosaic augment train.json --task qa --method mosaic --epochs 10 -o out/
textmosaic augment train.conll --task ner --method mosaic:tiles=4 -o more.conll
cat train.jsonl | textmosaic augment --task qa --method masking+xrd | head
"""
FIRST_FLAGS = ("--output", "--epochs", "--seed")

_DETAILS = {
    "risky_partners": (
        "Rows whose added text may be a duplicate, or may answer the question "
        "(more varied examples would help)"
    ),
    "trimmed": "Rows that were cropped to fit --max-length",
}


@shared.takes_settings(*shared.ALL_SETTINGS)
def augment(
    settings: Settings,
    inputs: shared.Inputs = None,
    output: writing.OutputPath = None,
    format_name: writing.FormatName = None,
    shard_size: writing.ShardSize = SHARD_SIZE,
    overwrite: writing.Overwrite = False,
    as_json: writing.Json = False,
    workers: Annotated[
        int | None, option("Processes. Default: all cores, for a large job.", panel=writing.SCALE)
    ] = None,
    rank: writing.Rank = None,
    world_size: writing.WorldSize = None,
    ray: writing.Ray = None,
) -> None:
    """Write a fresh, label-safe variant of a data set for each epoch."""
    target = plan_output(
        settings.task,
        output,
        format_name,
        shard_size=shard_size,
        overwrite=overwrite,
        rank=rank,
        world_size=world_size,
        ray=ray,
    )
    writing.check_flags(target, workers, as_json=as_json)
    if not (settings.spacy_model or settings.plugins):
        promise_no_trained_pipeline()
    given, report = shared.inputs_or_stdin(inputs), Report()
    with progress_bar("Rows", hidden=writing.is_on_screen(target)) as bar:
        keep_layout = target.format.keep_layout
        job = prepare(given, settings, report, workers, keep_layout=keep_layout, progress=bar)
        outcome = write_job(job, given, target, workers, report, bar)
    tell_notices([*report.notices, *row_warnings(job, outcome.counts)])
    if as_json:
        counts = {name: outcome.counts[name] for name in COUNTS}
        own = {"epochs": settings.epochs, **input_counts(len(job.corpus), report), **counts}
        say_json(writing.figures(target, own, outcome, report))
    else:
        _tell_summary(job, outcome, report, target)


def _tell_summary(job: Job, outcome: Outcome, report: Report, output: Output) -> None:
    corpus, counts = job.corpus, outcome.counts
    scheme = corpus.tagging.scheme.name if corpus.tokenized else ""
    writing.tell_what_was_read(report, len(corpus), output, scheme)
    writing.tell_what_was_written(
        f"{plural(counts['rows'], 'row')} ({plural(job.settings.epochs, 'epoch')})",
        outcome,
        output,
        f"Unchanged rows: {counts['unchanged']:,}",
        *(f"{what}: {counts[name]:,}" for name, what in _DETAILS.items() if counts[name]),
    )
