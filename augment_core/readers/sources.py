"""Opening an input, and telling its container by its content."""

import codecs
import hashlib
import io
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from xopen import xopen

from augment_core import manifest
from augment_core.errors import DataError, TextmosaicError
from augment_core.readers.containers import tables
from augment_core.readers.containers.conll import read_conll
from augment_core.readers.containers.csv_rows import read_csv
from augment_core.readers.containers.json_rows import looks_like_json, read_json
from augment_core.readers.containers.lines import read_lines
from augment_core.readers.model import HUB_PREFIX, Report, Source
from augment_core.readers.options import ReadOptions

STDIN = "-"


class Input(NamedTuple):
    name: str
    data: Any = None  # rows or a data set from Python; otherwise `name` says where to look
    # What a manifest knows about one of our own shards:
    class_labels: Mapping[str, tuple[str, ...]] = {}
    columns: Mapping[str, str] = {}


def expand(given: Any) -> list[Input]:
    """The input itself, or the shards of one of our own output folders, or of one epoch of it."""
    if not isinstance(given, str | os.PathLike):
        return [given if isinstance(given, Input) else Input("data", given)]
    path = Path(given)
    if path.is_dir():
        is_epoch = path.resolve().name.startswith("epoch-")
        folder, prefix = (
            (path.resolve().parent, f"{path.resolve().name}/") if is_epoch else (path, "")
        )
        if written := manifest.read(folder):
            shards = [shard for shard in written["shards"] if shard["path"].startswith(prefix)]
            return [shard_input(folder, shard, written) for shard in shards]
        if (folder / manifest.STATE_FOLDER).exists():
            raise DataError(f"{given} holds an unfinished run. Run its command again to finish it.")
    return [Input(os.fspath(given))]


def shard_input(folder: Path, shard: dict[str, Any], written: dict[str, Any]) -> Input:
    labels = {column: tuple(names) for column, names in written["class_labels"].items()}
    return Input(str(folder / shard["path"]), None, labels, written["columns"])


@contextmanager
def open_source(given: Input, options: ReadOptions, report: Report) -> Iterator[Source]:
    name = given.name
    if given.data is not None:
        from_datasets = type(given.data).__module__.startswith("datasets.")
        yield (
            tables.read_dataset(given.data, options, report)
            if from_datasets
            else tables.read_objects(given.data, report)
        )
    elif name != STDIN and (name.startswith(HUB_PREFIX) or Path(name).is_dir()):
        yield tables.read_dataset(tables.load_with_datasets(name), options, report)
    else:
        with ExitStack() as stack:
            raw = _open_seekable(name, stack)
            report.files[-1].sha256 = hashlib.file_digest(raw, "sha256").hexdigest()
            raw.seek(0)
            with _as_damage():
                source = _read(
                    stack.enter_context(xopen(raw, "rb", threads=0)), name, options, report
                )
            labels = source.class_labels or given.class_labels
            yield source._replace(rows=_guarded(source.rows), class_labels=labels)


def _open_seekable(name: str, stack: ExitStack) -> Any:
    try:
        # Opened by number, the file has no name, so xopen goes by content and not by suffix.
        number = os.dup(sys.stdin.fileno()) if name == STDIN else os.open(name, os.O_RDONLY)
    except FileNotFoundError:
        hub = "" if Path(name).suffix else f" For a data set on the Hub, write hf:{name}"
        raise DataError(f"no such file or folder.{hub}") from None
    except OSError as error:
        raise DataError(f"cannot be opened: {error.strerror}.") from None
    stream = stack.enter_context(os.fdopen(number, "rb"))
    if name != STDIN and stream.seekable():
        return stream
    copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    shutil.copyfileobj(stream, copy)
    copy.seek(0)
    return copy


@contextmanager
def _as_damage() -> Iterator[None]:
    try:
        yield
    except (TextmosaicError, MemoryError):
        raise
    except Exception as error:  # each decompressor, and Arrow, has types of its own
        raise DataError(f"the file is damaged or was cut off: {error}") from error


def _guarded(rows: Iterator[Any]) -> Iterator[Any]:
    with _as_damage():
        yield from rows


def _read(stream: Any, name: str, options: ReadOptions, report: Report) -> Source:
    kind = options.input_format or tables.binary_format(stream.peek(8))
    if kind in ("parquet", "arrow"):
        return tables.read_table_file(stream.read(), kind)
    encoding = codecs.lookup(options.encoding or "utf-8").name
    encoding = "utf-8-sig" if encoding == "utf-8" else encoding
    lines = read_lines(io.TextIOWrapper(stream, encoding, newline=""))
    seen, head = [], []
    for line in lines:
        seen.append(line)
        if not line.isspace():
            head.append(line)
            if len(head) == 3:
                break
    if not head:
        return Source("empty file", iter(()))
    lines = chain(seen, lines)
    tabular = {".csv", ".tsv"} & {suffix.lower() for suffix in Path(name).suffixes}
    if kind is None and looks_like_json(head[:1] if tabular else head):
        kind = "json"
    if kind in ("json", "jsonl", "squad", "mrqa"):
        return read_json(head, lines)
    if options.task == "ner":
        return read_conll(lines, options, report)
    return read_csv(lines, options, report)
