"""Parquet and Arrow files, and whatever `datasets` can load."""

import hashlib
import re
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import orjson
import pyarrow as pa

from augment_core.base.errors import DataError
from augment_core.readers.containers import opening
from augment_core.readers.model import HUB_PREFIX, FileReport, Report, Row, Source
from augment_core.readers.options import ReadOptions
from augment_core.readers.splits import take_split

_BATCH = 1024
_SAVED_MARKS = ("state.json", "dataset_dict.json")  # of `save_to_disk`
_CARD_WITH_LAYOUT = re.compile(rb"\s*---\s.*?^(configs|dataset_info):", re.DOTALL | re.MULTILINE)


def read_table_file(stream: IO[bytes], kind: str) -> Source:
    content = stream.read()
    buffer = pa.BufferReader(content)
    if kind == "arrow":
        opener = pa.ipc.open_file if content.startswith(b"ARROW1") else pa.ipc.open_stream
        with opening.blaming_the_file():
            table = opener(buffer).read_all()
        return _source("Arrow", table.schema, table.to_batches(_BATCH))
    import pyarrow.parquet as pq

    with opening.blaming_the_file():
        file = pq.ParquetFile(buffer)
        schema, metadata = file.schema_arrow, file.metadata
    size = sum(metadata.row_group(at).total_byte_size for at in range(metadata.num_row_groups))
    if size > (limit := opening.unpacked_limit(len(content))):
        raise opening.too_large_unpacked(limit, "Save it without compression.")
    return _source("Parquet", schema, file.iter_batches(_BATCH, use_threads=False))


def is_for_datasets(folder: Path, options: ReadOptions) -> bool:
    """Whether `datasets` saved the folder, or it has a card that says how to load it."""
    if options.input_format:
        return options.input_format == "arrow" and _is_saved(folder)
    card = folder / "README.md"
    return _is_saved(folder) or (
        card.is_file() and bool(_CARD_WITH_LAYOUT.match(card.read_bytes()))
    )


def _is_saved(folder: Path) -> bool:
    return any((folder / mark).exists() for mark in _SAVED_MARKS)


@contextmanager
def loaded_by_datasets(name: str) -> Iterator[Any]:
    """A folder, or `hf:NAME[:CONFIG]` from the Hub."""
    import datasets

    bars_were_off = datasets.are_progress_bars_disabled()
    datasets.disable_progress_bars()
    # The shared cache knows a folder by its card, and would answer with the rows of an earlier day.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as cache:
        try:
            if name.startswith(HUB_PREFIX):
                hub_name = name.removeprefix(HUB_PREFIX).removeprefix("//datasets/")
                path, _, config = hub_name.partition(":")
                data = datasets.load_dataset(path, config or None)
            elif _is_saved(Path(name)):
                data = datasets.load_from_disk(name)
            else:
                data = datasets.load_dataset(str(Path(name).resolve()), cache_dir=cache)
        except Exception as error:  # datasets raises many unrelated types
            raise DataError(f"datasets cannot load it: {error.__cause__ or error}") from error
        finally:
            if not bars_were_off:
                datasets.enable_progress_bars()
        yield data


def read_data(data: Any, options: ReadOptions, report: Report) -> Source:
    """Rows from Python, a `datasets.Dataset`, or one split of a `DatasetDict`."""
    from_datasets = type(data).__module__.startswith("datasets.")
    if from_datasets and isinstance(data, dict):
        splits = {str(name): split for name, split in data.items()}
        data = splits[take_split(splits, options, report)]
    if from_datasets and data.features is not None:  # a stream may not know its features
        batches = data.with_format("arrow").iter(_BATCH)
        source = _source("data set", data.features.arrow_schema, batches)
    else:
        rows = (Row(f"row {number}", value) for number, value in enumerate(data, 1))
        source = Source("rows", rows)
    return source._replace(rows=_hashed(source.rows, report.files[-1]))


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
        for batch in opening.guarded(iter(batches)):
            with opening.blaming_the_file():
                batch.validate(full=True)
                values = batch.to_pylist()
            for value in values:
                number += 1
                yield Row(f"row {number}", value)

    return Source(container, rows(), _class_labels(schema))


def _class_labels(schema: pa.Schema) -> dict[str, tuple[str, ...]]:
    """The names of each ClassLabel column, which `datasets` keeps in the schema's metadata."""
    with opening.blaming_the_file():
        metadata = orjson.loads((schema.metadata or {}).get(b"huggingface", b"{}"))
    labels = {}
    for column, feature in metadata.get("info", {}).get("features", {}).items():
        inner = feature[0] if isinstance(feature, list) else feature.get("feature", feature)
        if isinstance(inner, dict) and inner.get("_type") == "ClassLabel":
            labels[column] = tuple(inner["names"])
    return labels
