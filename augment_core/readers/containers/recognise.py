"""Telling a file's container by its content, unless --input-format names it."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import IO

from augment_core.base.errors import DataError
from augment_core.readers.containers import classes, csv_rows, fasttext, foreign, json_rows, tables
from augment_core.readers.containers.conll import read_conll
from augment_core.readers.containers.docbin import read_docbin
from augment_core.readers.containers.opening import first_bytes, read_lines
from augment_core.readers.containers.workbook import read_workbook
from augment_core.readers.model import Report, Source
from augment_core.readers.options import ReadOptions

_BINARY_OPENINGS = {
    "parquet": re.compile(rb"PAR1\x15"),
    "arrow": re.compile(rb"ARROW1\0|\xff\xff\xff\xff"),
    "xlsx": re.compile(rb"PK\x03\x04"),
    "spacy": re.compile(rb"x[\x9c\xda\x01]"),  # zlib
}
_LINES_LOOKED_AT = 200


def read_file(stream: IO[bytes], name: str, options: ReadOptions, report: Report) -> Source:
    kind = options.input_format or binary_format(first_bytes(stream))
    if kind in ("parquet", "arrow"):
        return tables.read_table_file(stream, kind)
    if kind == "xlsx":
        return read_workbook(stream, options, report)
    if kind == "spacy":
        return read_docbin(stream, options)

    lines = read_lines(stream, options.encoding)
    head = _head(lines)
    if not (filled := [line for line in head if not line.isspace()]):
        return Source("empty file", iter(()))
    kind = kind or _text_format(filled, name)
    lines = chain(head, lines)
    if kind in ("json", "jsonl", "squad", "mrqa", classes.FORMAT):
        return json_rows.read_json(filled[:3], lines, options, report)
    if kind == "fasttext":
        return fasttext.read_fasttext(lines, options)
    if kind == "conll" or (options.schema.has_tokens and not csv_rows.has_sentences(head, options)):
        return read_conll(lines, options, report)
    return csv_rows.read_csv(lines, options, report)


def binary_format(start: bytes) -> str | None:
    if refusal := foreign.binary_refusal(start):
        raise DataError(refusal)
    return next((kind for kind, opening in _BINARY_OPENINGS.items() if opening.match(start)), None)


def _head(lines: Iterator[str]) -> list[str]:
    """Any blank lines at the top, and the first lines after them."""
    head = []
    for line in lines:
        head.append(line)
        if not line.isspace():
            break
    return [*head, *islice(lines, _LINES_LOOKED_AT)]


def _text_format(lines: list[str], name: str) -> str | None:
    """None for a table, whose kind depends on the task."""
    tabular = {".csv", ".tsv"} & {suffix.lower() for suffix in Path(name).suffixes}
    if json_rows.looks_like_json(lines[:1] if tabular else lines[:3]):
        return "json"
    if fasttext.recognises(lines):
        return "fasttext"
    if refusal := foreign.text_refusal(lines):
        raise DataError(refusal)
    return None
