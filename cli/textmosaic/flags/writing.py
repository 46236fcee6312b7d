"""What `augment` and `label` share: the flags that say where rows go, and lines of the summary."""

import json
import os
import sys
from typing import Annotated, Any

from augment_core.base import manifest
from augment_core.base.errors import Option, UsageError, plural
from augment_core.output.destination import Outcome, Output
from augment_core.readers.model import Report
from augment_core.writers import FORMATS
from textmosaic.display.terminal import tell, tell_warning
from textmosaic.flags.options import option

_WRITING = "Writing"
SCALE = "Beyond one process"

OutputPath = Annotated[
    str | None,
    option(
        "A folder of shards, or one file such as rows.jsonl. Default: stdout.",
        "--output",
        "-o",
        metavar="PATH",
    ),
]
FormatName = Annotated[
    str | None,
    option(
        f"One of {', '.join(FORMATS)}. Default: as the file's name says, arrow in a folder, "
        "and jsonl on stdout.",
        "--format",
        metavar="FORMAT",
        panel=_WRITING,
    ),
]
ShardSize = Annotated[int, option("The most rows in one file of a folder.", panel=_WRITING)]
Overwrite = Annotated[
    bool, option("Replace an earlier run's files.", "--overwrite", panel=_WRITING)
]
Json = Annotated[bool, option("With -o, print the counts as JSON.", "--json", panel=_WRITING)]
Rank = Annotated[int | None, option("This array job's number, from 0.", panel=SCALE)]
WorldSize = Annotated[int | None, option("How many array jobs share the shards.", panel=SCALE)]
Ray = Annotated[
    str | None, option("Run on an existing Ray cluster.", metavar="ADDRESS", panel=SCALE)
]


def check_flags(output: Output, workers: int | None, *, as_json: bool) -> None:
    if workers is not None and workers < 1:
        raise UsageError(Option("--workers"), " must be at least 1.")
    if output.path is None and as_json:
        raise UsageError("--json needs -o, since the rows would go to stdout too.")
    if is_on_screen(output) and output.format.is_binary:
        raise UsageError(
            f"{output.format.name} is not for a terminal. Give -o, or redirect stdout."
        )


def is_on_screen(output: Output) -> bool:
    return output.path is None and sys.stdout.isatty()


def figures(
    output: Output, own: dict[str, Any], outcome: Outcome, report: Report
) -> dict[str, Any]:
    """What --json prints, around the command's `own` figures."""
    return {
        "output": str(output.path),
        "format": output.format.name,
        **own,
        "shards": outcome.shards,
        "reused_shards": outcome.reused_shards,
        "awaited_shards": outcome.awaited_shards,
        "columns_left_out": list(report.left_out),
    }


def tell_what_was_read(report: Report, used: int, output: Output, scheme: str = "") -> None:
    formats = dict.fromkeys(file.format for file in report.files if file.records)
    records = sum(file.records for file in report.files)
    fewer = f"; used {used:,}" if used != records else ""
    tell(
        f"Read {plural(records, 'record')} ({', '.join(filter(None, [*formats, scheme]))}){fewer}."
    )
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
            first = str(left[0]).removesuffix(".")
            tell_warning(f"  Skipped {plural(len(left), what)}, such as {first}.{saved}")
    if report.repaired:
        tell_warning(f"  Repaired {plural(report.repaired, 'offset')}.")
    # The readers have a notice of their own for a column that points at spans or positions.
    if columns := [name for name in report.left_out if name not in report.pointers]:
        tell(f"  Columns left out: {', '.join(columns)}. --keep NAME carries one.")


def tell_what_was_written(rows: str, outcome: Outcome, output: Output, *details: str) -> None:
    if outcome.awaited_shards:
        tell(
            f"Rank {output.rank} is done. {plural(outcome.awaited_shards, 'shard')} of other "
            "ranks must follow; the last to finish writes the manifest."
        )
        return
    where = f"to {output.path or 'stdout'}"
    if output.is_folder:
        where = f"in {plural(outcome.shards, f'{output.format.name} shard')} {where}{os.sep}"
    tell(f"Wrote {rows} {where}", "green")
    for detail in details:
        tell(f"  {detail}")
    if outcome.reused_shards:
        tell(f"  Shards that were kept from an earlier run: {outcome.reused_shards:,}")
    if output.path and output.format.opens_in_datasets:
        builder = "json" if output.format.name == "jsonl" else output.format.name
        path = json.dumps(str(output.path), ensure_ascii=False)
        source = f'{path}, "epoch-000"' if output.is_folder else f'"{builder}", data_files={path}'
        tell(f'  Load with: datasets.load_dataset({source}, split="train")')
