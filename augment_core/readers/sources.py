"""From what the user names to the files behind it, and from each of those to its rows."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from augment_core.base import manifest
from augment_core.base.errors import DataError
from augment_core.readers import folders
from augment_core.readers.containers import brat, classes, in_step, tables
from augment_core.readers.containers.opening import open_file
from augment_core.readers.containers.recognise import read_file
from augment_core.readers.model import HUB_PREFIX, STDIN, Report, Source
from augment_core.readers.options import ReadOptions


class Input(NamedTuple):
    name: str
    data: Any = None  # rows or a data set from Python; otherwise `name` says where to look
    # What a manifest knows about one of our own shards:
    class_labels: Mapping[str, tuple[str, ...]] = {}
    columns: Mapping[str, str] = {}
    label_separator: str | None = None
    split: str = ""  # for which it was taken out of a folder


def expand(given: Any, options: ReadOptions, report: Report) -> list[Input]:
    """The input itself or, for a folder, the files in it that are to be read."""
    if not isinstance(given, str | os.PathLike):
        return [given if isinstance(given, Input) else Input("data", given)]
    name, path = os.fspath(given), Path(given)
    if name in (STDIN, "") or not os.path.isdir(name):
        return [Input(name)]
    if (shards := _own_shards(path)) is not None:
        return shards
    if options.input_format == classes.FORMAT or tables.is_for_datasets(path, options):
        return [Input(name)]
    try:
        split, paths = folders.files_of_split(path, options, report)
    except DataError as error:
        raise DataError(f"{name}: ", error) from error
    return [Input(str(one), split=split) for one in paths]


def shard_input(folder: Path, shard: dict[str, Any], written: dict[str, Any]) -> Input:
    labels = {column: tuple(names) for column, names in written["class_labels"].items()}
    separator = written["settings"].get("label_separator")
    return Input(str(folder / shard["path"]), None, labels, written["columns"], separator)


def _own_shards(path: Path) -> list[Input] | None:
    """The shards of one of our own output folders, or of one epoch of it."""
    folder, prefix = path, ""
    if path.resolve().name.startswith("epoch-"):
        folder, prefix = path.resolve().parent, f"{path.resolve().name}/"
    if written := manifest.read(folder):
        shards = [shard for shard in written["shards"] if shard["path"].startswith(prefix)]
        for shard in shards:
            if not manifest.is_intact(folder, shard):
                raise DataError(
                    f"{folder / shard['path']} is missing, cut off or changed: it does not have "
                    "the manifest's SHA-256. Run the command that wrote it again."
                )
        return [shard_input(folder, shard, written) for shard in shards]
    if (folder / manifest.STATE_FOLDER).exists():
        raise DataError(f"{path} holds an unfinished run. Run its command again to finish it.")
    return None


@contextmanager
def open_source(given: Input, options: ReadOptions, report: Report) -> Iterator[Source]:
    name, path = given.name, Path(given.name)
    is_folder = name != STDIN and os.path.isdir(name)
    if given.data is not None:
        yield tables.read_data(given.data, options, report)
    elif is_folder and options.input_format == classes.FORMAT:
        yield classes.read_folders(path, options, report)
    elif name.startswith(HUB_PREFIX) or (is_folder and tables.is_for_datasets(path, options)):
        with tables.loaded_by_datasets(name) as data:
            yield tables.read_data(data, options, report)
    elif not options.input_format and in_step.is_seq(path):
        yield in_step.read_seq(path, options, report)
    elif pair := in_step.pair_of(path, options):
        yield in_step.read_pair(pair, options, report)
    elif is_folder or (path.suffix == brat.SUFFIX and not options.input_format):
        yield brat.read_brat(path, options, report)
    else:
        with open_file(name) as (stream, report.files[-1].sha256):
            source = read_file(stream, name, options, report)
            yield source._replace(class_labels=source.class_labels or given.class_labels)
