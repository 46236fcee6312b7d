"""The texts to label, set aside on disk in blocks, so that memory does not grow with them.

A model always predicts a whole block. Its batches are then the same however the rows are shared
out, and so is the rounding in its arithmetic.
"""

import mmap
import pickle
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import pyarrow as pa

from augment_core.base.errors import DataError
from augment_core.corpus.blobs import Blobs, BlobWriter
from augment_core.corpus.store import store
from augment_core.readers import note_renamed_ids, raise_problems
from augment_core.readers.containers.conll import DOCUMENT_MARK
from augment_core.readers.model import Record, Report
from augment_core.readers.options import ReadOptions
from augment_core.readers.unlabelled import read_texts
from augment_core.text.units import Text, as_string

_BLOCK_TEXTS = 1000
_BLOCK_CHARACTERS = 100_000


class Texts(NamedTuple):
    blocks: Blobs
    bounds: list[int]  # the position of each block's first text, and then the number of texts
    are_tokens: bool
    kept_types: pa.Schema
    # For a format to check: the first text, and the first with each of `_oddities`.
    specimens: list[Record]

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
    first, odd = None, dict[str, Record]()
    for block in _in_blocks(read_texts(inputs, options, report)):
        writer.add(pickle.dumps(block))
        bounds.append(bounds[-1] + len(block))
        kinds.update(type(record.text) for record in block)
        first = first or block[0]
        for record in block if options.schema.has_tokens else ():
            for oddity in _oddities(record.text):
                odd.setdefault(oddity, record)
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
    note_renamed_ids(report)
    specimens = [_untokenized(one) if str in kinds else one for one in (first, *odd.values())]
    return Texts(blocks, bounds, str not in kinds, kept_types, specimens)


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


def _oddities(text: Text) -> Iterator[str]:
    """What a format for entities may refuse: a document mark, and each way for a token to hold
    white space or nothing."""
    if DOCUMENT_MARK in (string := as_string(text)):
        yield DOCUMENT_MARK
    if not isinstance(text, str) and string.split() != text:
        yield from (re.sub(r"\S+", "x", token) for token in text)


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
