"""One JSON document with flat rows under `data`, as transformers' `run_qa.py` takes it."""

from collections.abc import Iterable
from typing import IO

from augment_core.base import json_text
from augment_core.tasks.spec import Columns, as_dicts
from augment_core.writers.jsonl import refuse_bytes
from augment_core.writers.spec import Format, Target


def _encode(columns: Columns, target: Target) -> bytearray:
    # JSON escapes a line break in a string, so those that are left end rows.
    return json_text.lines(as_dicts(columns)).removesuffix(b"\n").replace(b"\n", b",\n")


def _write(sink: IO[bytes], chunks: Iterable[bytes], target: Target) -> None:
    sink.write(b'{"data":[')
    separator = b"\n"
    for chunk in chunks:
        sink.write(separator)
        sink.write(chunk)
        separator = b",\n"
    sink.write(b"\n]}\n")


JSON = Format("json", (".json",), _encode, _write, refuse_bytes)
