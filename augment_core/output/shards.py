"""Making one shard. The process pool, array jobs and Ray all call `make_shard`."""

import hashlib
import io
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, NamedTuple

import orjson

from augment_core.epoch.batches import COUNTS, epoch_of, epoch_size, schema_of
from augment_core.files import atomic_file, write_atomically
from augment_core.job import Job
from augment_core.writers import Format, Target, jsonl

Receipt = dict[str, Any]  # a shard's entry in the manifest


class Shard(NamedTuple):
    epoch: int
    number: int
    start: int
    stop: int

    def path(self, file_format: Format) -> str:
        return f"epoch-{self.epoch:03}/shard-{self.number:05}{file_format.suffix}"


@dataclass
class Tally:
    """What has been written to one file."""

    counts: Counter[str] = field(default_factory=Counter)
    date_columns: set[str] | None = None  # those that hold nothing but dates

    def add(self, other: "Tally") -> None:
        self.counts += other.counts
        if self.date_columns is None:
            self.date_columns = other.date_columns
        else:
            self.date_columns = self.date_columns & (other.date_columns or set())


class ShardWork(NamedTuple):
    """What every shard of a run has in common."""

    job: Job
    format: Format
    folder: Path = Path()
    scratch: Path = Path()  # on the folder's file system
    receipts: Path = Path()

    @property
    def target(self) -> Target:
        return Target(schema_of(self.job), self.job.corpus, self.job.settings.lang)


def list_shards(job: Job, size: int) -> list[Shard]:
    shards = []
    for epoch in range(job.settings.epochs):
        rows = epoch_size(job, epoch)
        for number, start in enumerate(range(0, rows, size)):
            shards.append(Shard(epoch, number, start, min(start + size, rows)))
    return shards


def encode_shard(work: ShardWork, shard: Shard, tally: Tally) -> Iterator[Any]:
    target = work.target
    for columns, counts in epoch_of(work.job, shard.epoch).batches(shard.start, shard.stop):
        dates = jsonl.date_columns(columns) if work.format.name == "jsonl" else set()
        tally.add(Tally(counts, dates))
        yield work.format.encode(columns, target)


def make_shard(work: ShardWork, shard: Shard) -> Receipt:
    path, tally = shard.path(work.format), Tally()
    (work.folder / path).parent.mkdir(exist_ok=True)
    with atomic_file(work.folder / path, work.scratch) as file:
        sink = _HashingSink(file)
        work.format.write(sink, encode_shard(work, shard, tally), work.target)  # type: ignore[arg-type]
    receipt = {
        "path": path,
        "epoch": shard.epoch,
        "bytes": sink.tell(),
        "sha256": sink.digest.hexdigest(),
        **{name: tally.counts[name] for name in COUNTS},
        "date_columns": sorted(tally.date_columns or ()),
    }
    save_receipt(work, receipt)
    return receipt


def save_receipt(work: ShardWork, receipt: Receipt) -> None:
    write_atomically(receipt_path(work, receipt["path"]), [orjson.dumps(receipt)], work.scratch)


def receipt_path(work: ShardWork, shard_path: str) -> Path:
    return work.receipts / shard_path.replace("/", ".")


class _HashingSink(io.RawIOBase):
    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._size = file, 0
        self.digest = hashlib.sha256()

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self.digest.update(data)
        self._size += (written := self._file.write(data))
        return written

    def tell(self) -> int:
        return self._size
