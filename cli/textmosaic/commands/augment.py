import json
import os
import sys
from typing import Annotated, Any

from augment_core.base import manifest
from augment_core.base.errors import UsageError, plural
from augment_core.epoch.advice import row_warnings
from augment_core.epoch.batches import COUNTS
from augment_core.job.job import Job, prepare
from augment_core.output.augmenting import write_job
from augment_core.output.destination import SHARD_SIZE, Outcome, Output, plan_output
from augment_core.output.signature import input_counts
from augment_core.readers.model import Report
from augment_core.settings import Settings
from augment_core.writers import FORMATS
from textmosaic import options as shared
from textmosaic.options import option
from textmosaic.terminal import progress_bar, say_json, tell, tell_notices, tell_warning

EXAMPLES = """Examples:

textmosaic augment train.json --task qa --method mosaic --epochs 10 -o out/

textmosaic augment train.conll --task ner --method mosaic:tiles=4 -o more.conll

cat train.jsonl | textmosaic augment --task qa --method masking+xrd | head"""

_WRITING = "Writing"
_SCALE = "Beyond one process"


@shared.takes_settings(*shared.ALL_SETTINGS)
def augment(
    settings: Settings,
    inputs: shared.Inputs = None,
    output: Annotated[
        str | None,
        option(
            "A folder of shards, or one file such as train.jsonl.gz. Default: stdout.",
            "--output",
            "-o",
            metavar="PATH",
        ),
    ] = None,
    format_name: Annotated[
        str | None,
        option(
            f"One of {', '.join(FORMATS)}. Default: arrow in a folder, jsonl on stdout.",
            "--format",
            metavar="FORMAT",
            panel=_WRITING,
        ),
    ] = None,
    shard_size: Annotated[int, option("Most rows in a shard.", panel=_WRITING)] = SHARD_SIZE,
    overwrite: Annotated[bool, option("Replace an earlier run's files.", "--overwrite")] = False,
    as_json: Annotated[
        bool, option("With -o, print the counts as JSON.", "--json", panel=_WRITING)
    ] = False,
    workers: Annotated[
        int | None, option("Processes. Default: all cores, for a large job.", panel=_SCALE)
    ] = None,
    rank: Annotated[int | None, option("This array job's number, from 0.", panel=_SCALE)] = None,
    world_size: Annotated[
        int | None, option("How many array jobs share the shards.", panel=_SCALE)
    ] = None,
    ray: Annotated[
        str | None, option("Run on an existing Ray cluster.", metavar="ADDRESS", panel=_SCALE)
    ] = None,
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
    if target.path is None and as_json:
        raise UsageError("--json needs -o, since the rows would go to stdout too.")
    on_screen = target.path is None and sys.stdout.isatty()
    if on_screen and target.format.is_binary:
        raise UsageError(
            f"{target.format.name} is not for a terminal. Give -o, or redirect stdout."
        )
    if workers is not None and workers < 1:
        raise UsageError("--workers must be at least 1.")
    given, report = shared.inputs_or_stdin(inputs), Report()
    with progress_bar("Rows", hidden=on_screen) as bar:
        keep_layout = target.format.keep_layout
        job = prepare(given, settings, report, workers, keep_layout=keep_layout, progress=bar)
        outcome = write_job(job, given, target, workers, report, bar)
    tell_notices([*report.notices, *row_warnings(job, outcome.counts)])
    if as_json:
        say_json(_figures(job, outcome, report, target))
    else:
        _tell_what_was_read(job, report, target)
        _tell_what_was_written(job, outcome, target)


def _figures(job: Job, outcome: Outcome, report: Report, output: Output) -> dict[str, Any]:
    return {
        "output": str(output.path),
        "format": output.format.name,
        "epochs": job.settings.epochs,
        **input_counts(len(job.corpus), report),
        **{name: outcome.counts[name] for name in COUNTS},
        "shards": outcome.shards,
        "reused_shards": outcome.reused_shards,
        "awaited_shards": outcome.awaited_shards,
        "columns_left_out": list(report.left_out),
    }


def _tell_what_was_read(job: Job, report: Report, output: Output) -> None:
    formats = ", ".join(dict.fromkeys(file.format for file in report.files if file.records))
    scheme = f", {job.corpus.tagging.scheme.name}" if job.corpus.tokenized else ""
    records = sum(file.records for file in report.files)
    used = f"; used {len(job.corpus):,}" if len(job.corpus) != records else ""
    tell(f"Read {plural(records, 'record')} ({formats}{scheme}){used}.")
    if renamed := [
        f"{role} from {name!r}"
        for role, name in report.files[0].columns.items()
        if role != name and role not in ("id", "answers")
    ]:
        tell(f"  Took {', '.join(renamed)}.")
    saved = (
        f" Saved in {output.path / manifest.SKIPPED}" if output.path and output.is_folder else ""
    )
    for left, what in ((report.problems, "bad record"), (report.unusable, "unusable record")):
        if left:
            tell_warning(f"  Skipped {plural(len(left), what)}, such as {left[0]}.{saved}")
    if report.repaired:
        tell_warning(f"  Repaired {plural(report.repaired, 'offset')}.")
    # The readers have a notice of their own for a column that points at spans or positions.
    if columns := [name for name in report.left_out if name not in report.pointers]:
        tell(f"  Columns left out: {', '.join(columns)}. --keep NAME carries one.")


def _tell_what_was_written(job: Job, outcome: Outcome, output: Output) -> None:
    counts = outcome.counts
    if outcome.awaited_shards:
        tell(
            f"Rank {output.rank} is done. {plural(outcome.awaited_shards, 'shard')} of other "
            "ranks must follow; the last to finish writes the manifest."
        )
        return
    where = f"to {output.path or 'stdout'}"
    if output.is_folder:
        where = f"in {plural(outcome.shards, f'{output.format.name} shard')} {where}{os.sep}"
    rows, epochs = plural(counts["rows"], "row"), plural(job.settings.epochs, "epoch")
    tell(f"Wrote {rows} ({epochs}) {where}", "green")
    tell(f"  Unchanged rows: {counts['unchanged']:,}")
    details = {
        "Shards that were kept from an earlier run": outcome.reused_shards,
        "Rows that had no harmless partner, and took the least harmful": counts["risky_partners"],
        "Rows that were cropped to fit --max-length": counts["trimmed"],
    }
    for what, count in details.items():
        if count:
            tell(f"  {what}: {count:,}")
    if count := counts["too_long"]:
        tell_warning(f"  Rows that cannot fit --max-length, and stand unchanged: {count:,}")
    if output.path and output.format.opens_in_datasets:
        builder = "json" if output.format.name == "jsonl" else output.format.name
        path = json.dumps(str(output.path), ensure_ascii=False)
        source = f'{path}, "epoch-000"' if output.is_folder else f'"{builder}", data_files={path}'
        tell(f'  Load with: datasets.load_dataset({source}, split="train")')
