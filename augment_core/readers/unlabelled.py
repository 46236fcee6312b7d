"""Reading texts to label, from plain text, from any table, or from a labelled file."""

import io
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import IO, Any

from augment_core.base import manifest
from augment_core.base.errors import DataError, Option, plural
from augment_core.readers import Opener, read_records, sources
from augment_core.readers.columns import MissingColumnError
from augment_core.readers.containers import brat, in_step, json_rows, plain, recognise, tables
from augment_core.readers.containers.opening import first_bytes, open_file, read_lines
from augment_core.readers.model import HUB_PREFIX, STDIN, Record, Report, Source
from augment_core.readers.options import DOCUMENTS, LINES, ReadOptions
from augment_core.readers.shapes.texts import with_labels, without_labels
from augment_core.readers.sources import Input

_DOCUMENT = re.compile(r"(?i:[^.]+|.*\.(txt|text|md|rst|\d+)(\.(gz|bz2|xz|zst))?)")
_DATA = re.compile(r"(?i:.*\.(jsonl?|ndjson|csv|tsv|xlsx|parquet|arrow|spacy)(\.\w{2,3})?)")
_LITTER = re.compile(r"[.~].*|__MACOSX|__pycache__|Thumbs\.db|desktop\.ini")
_ABOUT = re.compile(r"(?i:readme|licen[cs]e)(\.\w+)?")  # the folder itself
_AS_LINES = Option("--input-format", LINES)
_HEAD = 100  # rows or lines
_HEAD_BYTES = 2**20


def read_texts(inputs: Iterable[Any], options: ReadOptions, report: Report) -> Iterator[Record]:
    """The texts of all inputs, with no labels, under the ids that `score` would give them.

    A question's record has the fields of QA. An empty text goes in `report.unusable`.
    """
    return read_records(inputs, without_labels(options), report, Opener(_expand, _open))


def _expand(given: Any, options: ReadOptions, report: Report) -> list[Input]:
    """A folder of documents is one input. Any other is read as it is when it has labels."""
    if not isinstance(given, str | os.PathLike) or not os.path.isdir(given):
        return sources.expand(given, with_labels(options), report)
    folder = Path(given)
    files = {path.relative_to(folder).as_posix(): path for path in _files_in(folder)}
    texts = {name: path for name, path in files.items() if _DOCUMENT.fullmatch(path.name)}
    if not texts and options.input_format == DOCUMENTS:
        texts = files
    texts = {name: path for name, path in texts.items() if not _ABOUT.fullmatch(name)}
    if not texts or not _holds_documents(folder, files, texts, options):
        return sources.expand(given, with_labels(options), report)
    if others := [name for name in files if name not in texts]:
        count = plural(len(others), "file")
        report.notify(f"{folder}: left out {count} that may be no document, such as {others[0]}.")
    return [Input(os.fspath(given), _Documents(texts))]


def _files_in(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """A link may lead back up, and a run's output is no part of its input."""
    if (real := folder.resolve()) in above or _is_output(folder):
        return
    for path in sorted(folder.iterdir()):
        if not _LITTER.fullmatch(path.name):
            yield from _files_in(path, (*above, real)) if path.is_dir() else [path]


def _is_output(folder: Path) -> bool:
    return (folder / manifest.STATE_FOLDER).exists() or bool(manifest.shards_present(folder))


class _Documents(dict[str, Path]):
    """The files of a folder, by their ids."""


def _holds_documents(
    folder: Path, files: dict[str, Path], texts: dict[str, Path], options: ReadOptions
) -> bool:
    if options.input_format:
        return options.input_format == DOCUMENTS
    has_labels = any(name.endswith((brat.SUFFIX, "seq.in", "_labels.txt")) for name in files)
    if has_labels or tables.is_for_datasets(folder, options):
        return False
    if data := next(filter(_DATA.fullmatch, files), None):
        raise DataError(
            f"{folder} holds both plain text, such as {next(iter(texts))}, and data, such as "
            f"{data}. For a text in each plain file, give ",
            Option("--input-format", DOCUMENTS),
            ". Otherwise, name the files to read.",
        )
    with open_file(str(next(iter(texts.values())))) as (stream, _):
        head = _first_lines(stream, options)
    return not (json_rows.looks_like_json(head[:1]) or plain.has_tagged_tokens(head))


@contextmanager
def _open(given: Input, options: ReadOptions, report: Report) -> Iterator[Source]:
    name, path = given.name, Path(given.name)
    if isinstance(given.data, _Documents):
        yield plain.read_documents(given.data, options, report)
    elif options.input_format == DOCUMENTS and given.data is None:
        yield plain.read_documents({"stdin" if name == STDIN else name: path}, options, report)
    elif given.data is not None or name.startswith(HUB_PREFIX) or _has_companions(path, options):
        with sources.open_source(given, with_labels(options), report) as source:
            yield source
    else:
        with open_file(name) as (stream, report.files[-1].sha256):
            source = _read_file(stream, name, options, report)
            yield source._replace(class_labels=source.class_labels or given.class_labels)


def _has_companions(path: Path, options: ReadOptions) -> bool:
    if options.input_format == LINES:
        return False
    return os.path.isdir(path) or path.suffix == brat.SUFFIX or in_step.is_seq(path)


def _read_file(stream: IO[bytes], name: str, options: ReadOptions, report: Report) -> Source:
    kind = options.input_format
    if kind == LINES:
        return plain.read_each_line(read_lines(stream, options.encoding))
    if recognise.binary_format(first_bytes(stream)):
        return recognise.read_file(stream, name, options, report)
    head = _first_lines(stream, options)
    if not head[0].lstrip().startswith(("{", "[")) and plain.has_tagged_tokens(head):
        if not with_labels(options).schema.has_tokens:
            raise DataError(
                "its lines hold tags, as a file for NER does. If each is a text, give ",
                _AS_LINES,
                ".",
            )
        return recognise.read_file(stream, name, with_labels(options), report)
    if kind == "conll" or (not kind and name.lower().endswith(".conll")):
        return plain.read_token_lines(read_lines(stream, options.encoding))
    if not kind and not _DATA.fullmatch(name) and plain.is_plain(head, options):
        return plain.read_each_line(read_lines(stream, options.encoding))
    if not kind and name.lower().endswith(".jsonl") and head[0].startswith('"'):
        options = replace(options, input_format="jsonl")
    try:
        return recognise.read_file(stream, name, options, report)
    except MissingColumnError as error:
        raise DataError(error, " If each line is a text, give ", _AS_LINES, ".") from error


def _first_lines(stream: IO[bytes], options: ReadOptions) -> list[str]:
    """From the first that is not blank. A wrong encoding is reported when the file is read."""
    start = stream.read(_HEAD_BYTES).decode(options.encoding or "utf-8", "replace")
    stream.seek(0)
    return list(islice(io.StringIO(start.lstrip("\ufeff \r\n"), newline=""), _HEAD)) or ["\n"]
