"""Writing all epochs as one stream, to stdout or to a single file."""

import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import IO, Any

from filelock import FileLock, Timeout
from xopen import xopen

from augment_core.epoch.batches import BATCH_ROWS
from augment_core.errors import RunError
from augment_core.output.claim import LOCK_PATIENCE
from augment_core.output.destination import Outcome, Output, Progress, refuse_inputs
from augment_core.output.shards import Shard, ShardWork, Tally, encode_shard, list_shards
from augment_core.pool import parallel_map
from augment_core.readers.model import Report


def write_stream(
    work: ShardWork, report: Report, output: Output, workers: int, progress: Progress
) -> Outcome:
    parts = list_shards(work.job, BATCH_ROWS)
    total = Tally()

    def chunks(encoded: Iterator[tuple[list[Any], Tally]]) -> Iterator[Any]:
        progress.start(sum(part.stop - part.start for part in parts))
        for made, tally in encoded:
            yield from made
            total.add(tally)
            progress.advance(tally.counts["rows"])

    with (
        _open(output, report) as sink,
        closing(parallel_map(_encode, work, parts, workers)) as encoded,
    ):
        work.format.write(sink, chunks(encoded), work.target)
    return Outcome(total.counts, total.date_columns or set())


def _encode(work: ShardWork, part: Shard) -> tuple[list[Any], Tally]:
    tally = Tally()
    return list(encode_shard(work, part, tally)), tally


@contextmanager
def _open(output: Output, report: Report) -> Iterator[IO[bytes]]:
    if (path := output.path) is None:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    refuse_inputs([path], report)
    path.parent.mkdir(parents=True, exist_ok=True)
    # Fixed names, so that the next run clears away what a killed one left.
    partial, lock = (path.with_name(f".{path.name}.{end}") for end in ("partial", "lock"))
    try:
        held = FileLock(lock).acquire(timeout=LOCK_PATIENCE)
    except Timeout:
        raise RunError(
            f"Another run is writing {path}. Wait for it, or choose another -o."
        ) from None
    with held:
        try:
            if path.exists() and not output.overwrite:
                raise RunError(
                    f"{path} exists. Add --overwrite to replace it, or choose another -o."
                )
            with xopen(partial, "wb", threads=0, format=output.compression) as file:
                yield file
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
            lock.unlink(missing_ok=True)
