"""Where rows go, and in which format."""

import os
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from augment_core.base.errors import Option, UsageError, choose
from augment_core.output.single_file import is_pipe_or_device
from augment_core.tasks import read_options
from augment_core.writers import FORMATS, Format

SHARD_SIZE = 20_000
_RANK = Option("--rank")
_COMPRESSIONS = (".gz", ".bz2", ".xz", ".zst")


@dataclass(frozen=True)
class Output:
    task: str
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
    shards: int = 0
    reused_shards: int = 0
    awaited_shards: int = 0  # those that other array jobs have yet to write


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
    chosen = FORMATS[choose("format", format_name, FORMATS)] if format_name else None
    if chosen and task not in chosen.tasks:
        tasks = read_options(task).tasks_for(chosen.name)
        raise UsageError(Option("--format", chosen.name), " is for ", tasks, ".")
    path = None if target in (None, "-") else Path(target or ".")
    by_name, compression = _read_name(path.name if path else "")
    is_folder = False
    if path and not is_pipe_or_device(path):
        names_a_file = (by_name or compression) and not str(target).endswith(("/", os.sep))
        is_folder = path.is_dir() or not names_a_file
    if by_name and not is_folder:
        suiting = [one for one in by_name if task in one.tasks and chosen in (None, one)]
        if not suiting:
            raise _unsuited_name(str(target), chosen, task)
        chosen = suiting[0]

    if shard_size < 1:
        raise UsageError(Option("--shard-size"), " must be at least 1.")
    is_array_job = rank is not None and world_size is not None and 0 <= rank < world_size
    if not is_array_job and (rank, world_size) != (None, None):
        raise UsageError(
            _RANK,
            " and ",
            Option("--world-size"),
            " go together. Ranks run from 0 to the size - 1.",
        )
    if (ray or world_size) and not is_folder:
        raise UsageError(
            _RANK,
            " and ",
            Option("--ray"),
            " share out the shards of a folder. Give ",
            Option("-o", "FOLDER"),
            ".",
        )
    return Output(
        task=task,
        format=chosen or FORMATS["arrow" if is_folder else "jsonl"],
        path=path,
        is_folder=is_folder,
        compression=compression,
        shard_size=shard_size,
        overwrite=overwrite,
        rank=rank or 0,
        world_size=world_size or 1,
        ray=ray,
    )


def _read_name(name: str) -> tuple[list[Format], str | None]:
    """The formats that a file's name allows, and its compression."""
    path, compression = Path(name.lower()), None
    if path.suffix in _COMPRESSIONS:
        path, compression = Path(path.stem), path.suffix.removeprefix(".")
    return [one for one in FORMATS.values() if path.suffix in one.suffixes], compression


def _unsuited_name(target: str, chosen: Format | None, task: str) -> UsageError:
    flag = Option("--format", chosen.name) if chosen else Option("--task", task)
    return UsageError(
        f"The name {target} does not suit ",
        flag,
        f". End it in {(chosen or FORMATS['jsonl']).suffix}, or in / for a folder.",
    )
