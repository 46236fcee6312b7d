"""Which files of a folder hold the split that is wanted."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from augment_core.base import manifest
from augment_core.base.errors import DataError, Message, Option, plural
from augment_core.readers.containers import brat, classes, in_step
from augment_core.readers.model import Report
from augment_core.readers.options import ReadOptions
from augment_core.readers.splits import choose_split, is_split, split_in

_COMPRESSED = re.compile(r"\.(gz|bz2|xz|zst)$")
# A folder may hold notes and label lists beside its data, so plain text comes last.
_DATA_SUFFIXES = {
    *(".jsonl", ".ndjson", ".json", ".parquet", ".arrow", ".csv", ".tsv", ".xlsx", ".spacy"),
    *(".conll", ".conllu", ".iob", ".iob2", ".bio", ".bmes"),
}
_DATA_KINDS = {*_DATA_SUFFIXES, "folder", "pair"}
_NO_DATA = re.compile(
    r"[.~].*|__.*|thumbs\.db|desktop\.ini|(readme|licen[cs]e|dataset_infos?|config)(\.\w+)?"
    r"|.*\.(md|py|sh|ipynb|log|conf|cfg|toml|ya?ml|lock|pdf|png|jpg)",
    re.IGNORECASE,
)
_NAMES_SHOWN = 5


def files_of_split(folder: Path, options: ReadOptions, report: Report) -> tuple[str, list[Path]]:
    """The split, if the folder has splits, and its files. A brat folder counts as one file."""
    found = list(_walk(folder, options))
    by_split: dict[str, list[Path]] = {}
    for path in found:
        parts = path.relative_to(folder).parts
        if split := next(filter(None, map(split_in, parts)), ""):
            by_split.setdefault(split, []).append(path)
    if options.split and (named := _named(options.split, folder, found)):
        split, paths = options.split, named
    elif by_split:
        split = choose_split(by_split, options)
        paths = by_split[split]
    else:
        split, paths = "", found
    if options.schema.has_classes and not options.input_format:
        _refuse_class_folders(found, options)
    paths = _of_one_kind(paths, folder, options)
    if len(found) > 1:
        others = ""
        if len(by_split) > 1 and not options.split:
            others = Message("; ", Option(options.split_flag), " picks another split")
        report.notify(f"{folder}: read {_listing(paths, folder)}", others, ".")
    # A file of texts brings in its labels, and is the better name for the two.
    pairs = filter(None, (in_step.pair_of(path, options).values() for path in paths))
    labels = {label_file for _, label_file in pairs}
    return split, [path for path in paths if path not in labels] or paths


def _walk(folder: Path, options: ReadOptions) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise DataError(f"{error.filename} cannot be opened: {error.strerror}.")

    visited = set()
    for parent, inner, names in os.walk(folder, onerror=refuse, followlinks=True):
        # A link may lead back up, and an earlier run's output is no part of its input.
        is_finished = manifest.NAME in names and any(name.startswith("epoch-") for name in inner)
        is_output = is_finished or manifest.STATE_FOLDER in inner
        if is_output or (real := Path(parent).resolve()) in visited:
            inner.clear()
            continue
        visited.add(real)
        inner[:] = sorted(name for name in inner if not _NO_DATA.fullmatch(name))
        is_brat = any(name.endswith(brat.SUFFIX) for name in names)
        if not options.input_format and (is_brat or in_step.is_seq(Path(parent))):
            yield Path(parent)
        else:
            yield from (
                Path(parent, name) for name in sorted(names) if not _NO_DATA.fullmatch(name)
            )


def _named(split: str, folder: Path, paths: list[Path]) -> list[Path]:
    """The files of a split with a name of its own, such as "extra" or "oos_train"."""
    if is_split(split):
        return []
    pattern = re.compile(rf"(^|/){re.escape(split)}([./-]|$)", re.IGNORECASE)
    return [path for path in paths if pattern.search(path.relative_to(folder).as_posix())]


def _refuse_class_folders(paths: list[Path], options: ReadOptions) -> None:
    if any(_kind(path, options) in _DATA_KINDS for path in paths):
        return
    folders = {path.parent.name for path in paths if not is_split(path.parent.name)}
    if len(folders) > 1:
        raise DataError(
            "it has plain files in several folders. If each folder is a class and each file a "
            "text, give ",
            classes.AS_CLASSES,
            ". Otherwise, name the files to read.",
        )


def _of_one_kind(paths: list[Path], folder: Path, options: ReadOptions) -> list[Path]:
    """Files of two kinds are more likely the same data twice than two halves of it."""
    kinds = {path: _kind(path, options) for path in paths}
    data = [path for path in paths if kinds[path] in _DATA_KINDS]
    # Beside other data, words.txt and tags.txt are more likely vocabularies than a pair.
    paths = [path for path in data if kinds[path] != "pair"] or data or paths
    if not paths:
        raise DataError("the folder holds no data files.")
    if len({kinds[path] for path in paths}) > 1:
        raise DataError(
            f"the folder holds files of several kinds: {_listing(paths, folder)}. "
            "Name the ones to read."
        )
    return paths


def _kind(path: Path, options: ReadOptions) -> str:
    if path.is_dir():
        return "folder"
    if in_step.pair_of(path, options):
        return "pair"
    suffix = Path(_COMPRESSED.sub("", path.name.lower())).suffix
    return ".json" if suffix in (".jsonl", ".ndjson") else suffix


def _listing(paths: list[Path], folder: Path) -> str:
    names = ", ".join(path.relative_to(folder).as_posix() for path in paths[:_NAMES_SHOWN])
    more = len(paths) - _NAMES_SHOWN
    return f"{names} and {plural(more, 'other file')}" if more > 0 else names
