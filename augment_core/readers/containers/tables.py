"""Parquet and Arrow files, and whatever `datasets` can load."""

import hashlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import orjson
import pyarrow as pa

from augment_core.errors import DataError
from augment_core.readers.model import HUB_PREFIX, FileReport, Report, Row, Source
from augment_core.readers.options import ReadOptions

_BATCH = 1024


def binary_format(start: bytes) -> str | None:
    if start.startswith(b"PAR1\x15"):
        return "parquet"
    return "arrow" if start.startswith((b"ARROW1\0", b"\xff\xff\xff\xff")) else None


def read_table_file(content: bytes, kind: str) -> Source:
    buffer = pa.BufferReader(content)
    if kind == "parquet":
        import pyarrow.parquet as pq

        file = pq.ParquetFile(buffer)
        return _source("Parquet", file.schema_arrow, file.iter_batches(_BATCH, use_threads=False))
    opener = pa.ipc.open_file if content.startswith(b"ARROW1") else pa.ipc.open_stream
    table = opener(buffer).read_all()
    return _source("Arrow", table.schema, table.to_batches(_BATCH))


def load_with_datasets(name: str) -> Any:
    """A folder, or `hf:NAME[:CONFIG]` from the Hub."""
    import datasets

    bars_were_off = datasets.are_progress_bars_disabled()
    datasets.disable_progress_bars()
    try:
        if any((Path(name) / mark).exists() for mark in ("state.json", "dataset_dict.json")):
            return datasets.load_from_disk(name)
        if Path(name).is_dir():
            return datasets.load_dataset(str(Path(name).resolve()))
        path, _, config = name.removeprefix(HUB_PREFIX).removeprefix("//datasets/").partition(":")
        return datasets.load_dataset(path, config or None)
    except Exception as error:  # datasets raises many unrelated types
        raise DataError(f"datasets cannot load it: {error.__cause__ or error}") from error
    finally:
        if not bars_were_off:
            datasets.enable_progress_bars()


def read_dataset(data: Any, options: ReadOptions, report: Report) -> Source:
    """A `datasets.Dataset`, or one split of a `DatasetDict`."""
    if isinstance(data, dict):
        split = options.split or ("train" if len(data) != 1 else str(next(iter(data))))
        if split not in data:
            splits = ", ".join(map(str, data))
            raise DataError(f"it has no split {split!r}. Choose one of {splits} with --split.")
        if len(data) > 1 and not options.split:
            report.notify(f"{report.files[-1].name}: read the train split; --split picks another.")
        data = data[split]
    batches = data.with_format("arrow").iter(_BATCH)
    source = _source("data set", data.features.arrow_schema, batches)
    return source._replace(rows=_hashed(source.rows, report.files[-1]))


def read_objects(objects: Iterable[Any], report: Report) -> Source:
    rows = (Row(f"row {number}", value) for number, value in enumerate(objects, 1))
    return Source("rows", _hashed(rows, report.files[-1]))


def _hashed(rows: Iterator[Row], file: FileReport) -> Iterator[Row]:
    """With no file to hash, the rows themselves identify the input."""
    digest = hashlib.sha256()
    for row in rows:
        digest.update(ascii(row.value).encode())
        yield row
    file.sha256 = digest.hexdigest()


def _source(container: str, schema: pa.Schema, batches: Iterable[Any]) -> Source:
    def rows() -> Iterator[Row]:
        number = 0
        for batch in batches:
            batch.validate(full=True)
            for value in batch.to_pylist():
                number += 1
                yield Row(f"row {number}", value)

    return Source(container, rows(), _class_labels(schema))


def _class_labels(schema: pa.Schema) -> dict[str, tuple[str, ...]]:
    """The names of each ClassLabel column, which `datasets` keeps in the schema's metadata."""
    metadata = orjson.loads((schema.metadata or {}).get(b"huggingface", b"{}"))
    labels = {}
    for column, feature in metadata.get("info", {}).get("features", {}).items():
        inner = feature[0] if isinstance(feature, list) else feature.get("feature", feature)
        if isinstance(inner, dict) and inner.get("_type") == "ClassLabel":
            labels[column] = tuple(inner["names"])
    return labels
