"""Arrow's stream layout, which `Dataset.from_file` opens, and Parquet."""

from collections.abc import Iterable
from typing import IO

import pyarrow as pa

from augment_core.base import arrays
from augment_core.tasks.spec import Columns
from augment_core.writers.spec import Format, Target


def _encode(columns: Columns, target: Target) -> pa.RecordBatch:
    made = []
    for field in target.schema:
        values = columns[field.name]
        made.append(arrays.of_values(values, field.type) if isinstance(values, list) else values)
    return pa.record_batch(made, schema=target.schema)


def _write_arrow(sink: IO[bytes], batches: Iterable[pa.RecordBatch], target: Target) -> None:
    with pa.ipc.new_stream(sink, target.schema) as writer:
        for batch in batches:
            writer.write_batch(batch)


def _write_parquet(sink: IO[bytes], batches: Iterable[pa.RecordBatch], target: Target) -> None:
    import pyarrow.parquet as pq

    with pq.ParquetWriter(sink, target.schema) as writer:
        for batch in batches:
            writer.write_batch(batch)


ARROW = Format("arrow", (".arrow",), _encode, _write_arrow, opens_in_datasets=True, is_binary=True)
PARQUET = Format(
    "parquet", (".parquet",), _encode, _write_parquet, opens_in_datasets=True, is_binary=True
)
