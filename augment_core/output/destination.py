"""Where rows go, and in which format."""

import os
import sys
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

from augment_core.errors import RunError, UsageError, choose
from augment_core.readers.model import Report
from augment_core.writers import FORMATS, Format

SHARD_SIZE = 20_000
_COMPRESSIONS = (".gz", ".bz2", ".xz", ".zst")
# The formats that a file's name allows, the default first.
_BY_SUFFIX = {
    ".arrow": ("arrow",),
    ".parquet": ("parquet",),
    ".jsonl": ("jsonl", "mrqa"),
    ".ndjson": ("jsonl", "mrqa"),
    ".json": ("squad", "jsonl", "mrqa"),
    ".squad": ("squad",),
    ".mrqa": ("mrqa",),
    **dict.fromkeys((".conll", ".bio", ".iob", ".bmes", ".tsv", ".txt"), ("conll",)),
    ".csv": (),
}


@dataclass(frozen=True)
class Output:
    format: Format
    path: Path | None  # None is stdout
    is_folder: bool
    compression: str | None = None
    shard_size: int = SHARD_SIZE
    overwrite: bool = False
    rank: int = 0
    world_size: int = 1
    ray: str | None = None


class Outcome(NamedTuple):
    counts: Counter[str]
    date_columns: set[str]
    shards: int = 0
    reused_shards: int = 0
    awaited_shards: int = 0  # those that other array jobs have yet to write


class Progress(Protocol):
    def start(self, rows: int) -> None: ...
    def advance(self, rows: int) -> None: ...


def plan_output(
    task: str,
    target: str | None,
    format_name: str | None = None,
    *,
    shard_size: int = SHARD_SIZE,
    overwrite: bool = False,
    rank: int | None = None,
    world_size: int | None = None,
    ray: str | None = None,
) -> Output:
    name = format_name and choose("format", format_name, FORMATS)
    if name and task not in FORMATS[name].tasks:
        raise UsageError(f"--format {name} is for --task {FORMATS[name].tasks[0]}.")
    path = None if target in (None, "-") else Path(target or ".")
    suffixes = [suffix.lower() for suffix in path.suffixes] if path else []
    compression = suffixes.pop()[1:] if suffixes and suffixes[-1] in _COMPRESSIONS else None
    allowed = _BY_SUFFIX.get(suffixes[-1]) if suffixes else None
    is_folder = path is not None and (
        path.is_dir()
        or str(target).endswith(("/", os.sep))
        or (allowed is None and not compression)
    )
    if allowed is not None and not is_folder:
        usable = [option for option in allowed if task in FORMATS[option].tasks]
        if not usable or (name and name not in usable):
            flag = f"--format {name}" if name else f"--task {task}"
            raise UsageError(
                f"The name {target} does not suit {flag}. "
                f"End it in {FORMATS[name or 'jsonl'].suffix}, or in / for a folder."
            )
        name = name or usable[0]

    if shard_size < 1:
        raise UsageError("--shard-size must be at least 1.")
    is_array_job = rank is not None and world_size is not None and 0 <= rank < world_size
    if not is_array_job and (rank, world_size) != (None, None):
        raise UsageError("--rank and --world-size go together. Ranks run from 0 to the size - 1.")
    if (ray or world_size) and not is_folder:
        raise UsageError("--rank and --ray share out the shards of a folder. Give -o FOLDER.")
    file_format = FORMATS[name or ("arrow" if is_folder else "jsonl")]
    return Output(
        file_format,
        path,
        is_folder,
        compression,
        shard_size,
        overwrite,
        rank or 0,
        world_size or 1,
        ray,
    )


def refuse_inputs(paths: list[Path], report: Report) -> None:
    """Stop if writing or removing any of the paths would destroy an input."""
    inputs = set()
    for file in report.files:
        with suppress(OSError, ValueError):  # not every input is a file
            status = (
                os.fstat(sys.stdin.fileno()) if file.name == "stdin" else Path(file.name).stat()
            )
            inputs.add((status.st_dev, status.st_ino))
    for path in paths:
        if path.exists() and (path.stat().st_dev, path.stat().st_ino) in inputs:
            raise RunError(
                f"{path} is an input, and inputs are never overwritten. Choose another -o."
            )
