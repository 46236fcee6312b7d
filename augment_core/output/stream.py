"""Writing all epochs as one stream, to stdout or to a single file."""

import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import IO, Any

import numpy as np
from xopen import xopen

from augment_core.base.pool import parallel_map
from augment_core.base.progress import Progress
from augment_core.output.destination import Outcome, Output
from augment_core.output.export import Export, Shard, Tally
from augment_core.output.single_file import open_output
from augment_core.readers.model import Report

# A part is what a worker sends at once, and several wait in memory for their turn.
_PART_ROWS = 1024
_PART_BYTES = 2**24


def write_stream(
    export: Export, output: Output, workers: int, report: Report, progress: Progress
) -> Outcome:
    parts = export.shards(_rows_in_a_part(export))
    total = Tally()

    def chunks(encoded: Iterator[tuple[list[Any], Tally]]) -> Iterator[Any]:
        progress.start(sum(export.epoch_sizes))
        for made, tally in encoded:
            yield from made
            total.add(tally)
            progress.advance(tally.counts["rows"])

    with _open(output) as sink, closing(parallel_map(_encode, export, parts, workers)) as encoded:
        export.format.write(sink, chunks(encoded), export.target)
    for notice in export.notices(total):
        report.notify(notice)
    return Outcome(total.counts)


def _rows_in_a_part(export: Export) -> int:
    if export.format.shares_text:
        return _PART_ROWS
    row_bytes = export.job.likely_sizes(np.arange(len(export.job.corpus))).mean()
    return max(1, min(_PART_ROWS, int(_PART_BYTES / max(1, row_bytes))))


def _encode(export: Export, part: Shard) -> tuple[list[Any], Tally]:
    tally = Tally()
    return list(export.chunks(part, tally)), tally


@contextmanager
def _open(output: Output) -> Iterator[IO[bytes]]:
    if output.path is None:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    with open_output(output.path, overwrite=output.overwrite) as file:
        if output.compression is None:
            yield file
            return
        with xopen(file, "wb", threads=0, format=output.compression) as compressed:
            yield compressed
