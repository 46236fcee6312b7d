"""The texts to label, set aside on disk in blocks, so that memory does not grow with them.

A model always predicts a whole block. Its batches are then the same however the rows are shared
out, and so is the rounding in its arithmetic.
"""

import mmap
import pickle
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import pyarrow as pa

from augment_core.base.errors import DataError
from augment_core.corpus.blobs import Blobs, BlobWriter
from augment_core.corpus.store import store
from augment_core.readers import raise_problems
from augment_core.readers.model import Record, Report
from augment_core.readers.options import ReadOptions
from augment_core.readers.unlabelled import read_texts
from augment_core.text.units import as_string

_BLOCK_TEXTS = 1000
_BLOCK_CHARACTERS = 100_000


class Texts(NamedTuple):
    blocks: Blobs
    bounds: list[int]  # the position of each block's first text, and then the number of texts
    are_tokens: bool
    kept_types: pa.Schema
    # The first text, or the first with a token that a format may refuse, such as a line break.
    specimen: Record

    def block(self, number: int) -> list[Record]:
        blob = self.blocks[number]
        records: list[Record] = pickle.loads(blob)
        if isinstance(blob.obj, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED"):
            blob.obj.madvise(mmap.MADV_DONTNEED)  # or every page that was read stays in memory
        return records if self.are_tokens else list(map(_untokenized, records))


def set_aside(inputs: Iterable[Any], options: ReadOptions, report: Report) -> Texts:
    """Reads all of the input, so that a bad record stops the run before the model loads."""
    writer, bounds, kept_types = BlobWriter(), [0], pa.schema([])
    kinds: set[type] = set()
    first = odd = None
    for block in _in_blocks(read_texts(inputs, options, report)):
        writer.add(pickle.dumps(block))
        bounds.append(bounds[-1] + len(block))
        kinds.update(type(record.text) for record in block)
        first, odd = first or block[0], odd or next(filter(_has_odd_token, block), None)
        if options.keep:
            kept_types = _widened(kept_types, block)
    blocks = writer.finish()
    if options.on_error == "fail" or first is None:
        raise_problems(report, can_skip=first is not None, has_labels=False)
    if first is None:
        names = ", ".join(file.name for file in report.files)
        raise DataError(f"No text to label in {names}.")
    if len(kinds) > 1:
        report.notify("Only some inputs have tokens, so these were joined with spaces.")
    specimen = _untokenized(first) if str in kinds else odd or first
    return Texts(blocks, bounds, str not in kinds, kept_types, specimen)


def _in_blocks(records: Iterable[Record]) -> Iterator[list[Record]]:
    block, size = [], 0
    for record in records:
        block.append(record)
        size += len(as_string(record.text))
        if len(block) == _BLOCK_TEXTS or size >= _BLOCK_CHARACTERS:
            yield block
            block, size = [], 0
    if block:
        yield block


def _untokenized(record: Record) -> Record:
    return record if isinstance(record.text, str) else record._replace(text=as_string(record.text))


def _has_odd_token(record: Record) -> bool:
    return not isinstance(record.text, str) and " ".join(record.text).split() != record.text


def _widened(types: pa.Schema, block: list[Record]) -> pa.Schema:
    """The types of the kept columns, such that this block's values fit too."""
    kept = store((Record("", "", kept=record.kept) for record in block), ()).kept
    own_types = pa.schema({name: values.type for name, values in kept.items()})
    try:
        return pa.unify_schemas([types, own_types], promote_options="permissive")
    except pa.ArrowException as error:
        raise DataError(
            f"A kept column mixes kinds of value ({error}). Give every record the same kind."
        ) from error
