"""One JSON document with flat rows under `data`, as transformers' `run_qa.py` takes it."""

from collections.abc import Iterable
from typing import IO, Any

from augment_core.base import json_text
from augment_core.tasks.spec import Columns, as_dicts
from augment_core.writers.jsonl import refuse_bytes
from augment_core.writers.spec import Format, Target


def items_of(rows: list[dict[str, Any]]) -> bytearray:
    """The rows as a stretch of a JSON list, one on each line."""
    # JSON escapes a line break in a string, so those that are left end rows.
    return json_text.lines(rows).removesuffix(b"\n").replace(b"\n", b",\n")


def write_list(sink: IO[bytes], stretches: Iterable[bytes]) -> None:
    sink.write(b"[")
    separator = b"\n"
    for stretch in filter(None, stretches):
        sink.write(separator)
        sink.write(stretch)
        separator = b",\n"
    sink.write(b"\n]")


def _encode(columns: Columns, target: Target) -> bytearray:
    return items_of(as_dicts(columns))


def _write(sink: IO[bytes], chunks: Iterable[bytes], target: Target) -> None:
    sink.write(b'{"data":')
    write_list(sink, chunks)
    sink.write(b"}\n")


JSON = Format("json", (".json",), _encode, _write, refuse_bytes)
