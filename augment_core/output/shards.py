"""Rows in a format, and making one shard of them. The pool, ranks and Ray call `make_shard`."""

import hashlib
import io
from collections import Counter
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, NamedTuple

import orjson

from augment_core.base import manifest
from augment_core.base.files import atomic_file, write_atomically
from augment_core.base.pool import parallel_map
from augment_core.base.progress import UNWATCHED, Progress
from augment_core.output.source import RowSource, Shard
from augment_core.writers import Format, Target

Receipt = dict[str, Any]  # a shard's entry in the manifest


@dataclass
class Tally:
    """What has been written to one file."""

    counts: Counter[str] = field(default_factory=Counter)
    at_risk: Counter[str] = field(default_factory=Counter)  # cells in the format's pitfall

    def add(self, other: "Tally") -> None:
        self.counts += other.counts
        self.at_risk += other.at_risk


class Export(NamedTuple):
    source: RowSource
    format: Format
    target: Target
    workers_per_shard: int = 1

    def path_of(self, shard: Shard) -> str:
        return f"epoch-{shard.epoch:03}/shard-{shard.number:05}{self.format.suffix}"

    def chunks(
        self, shard: Shard, tally: Tally, progress: Progress = UNWATCHED
    ) -> Generator[Any, None, None]:
        for columns, counts in self.source.batches(shard.epoch, shard.start, shard.stop):
            tally.counts += counts
            progress.advance(counts["rows"] + counts["left_out"])
            if not counts["rows"]:
                continue
            if self.format.pitfall:
                tally.at_risk += self.format.pitfall.cells_at_risk(columns, self.target)
            yield self.format.encode(columns, self.target)

    def chunks_of_all(
        self, parts: list[Shard], workers: int, tally: Tally, progress: Progress
    ) -> Generator[Any, None, None]:
        """The chunks of many ranges in order, each range made by one of the workers."""
        with closing(parallel_map(_encode, self, parts, workers)) as encoded:
            for part, (chunks, own_tally) in zip(parts, encoded, strict=True):
                yield from chunks
                tally.add(own_tally)
                progress.advance(part.rows)

    def write(self, shard: Shard, sink: IO[bytes], progress: Progress = UNWATCHED) -> Tally:
        tally, workers = Tally(), self.workers_per_shard
        if workers > 1 and len(pieces := self.source.pieces(shard)) > 1:
            chunks = self.chunks_of_all(pieces, workers, tally, progress)
        else:
            chunks = self.chunks(shard, tally, progress)
        with closing(chunks):
            self.format.write(sink, chunks, self.target)
        return tally

    def notices(self, tally: Tally) -> list[str]:
        pitfall = self.format.pitfall
        return pitfall.notices(tally.at_risk, tally.counts["rows"]) if pitfall else []


def _encode(export: Export, part: Shard) -> tuple[list[Any], Tally]:
    tally = Tally()
    return list(export.chunks(part, tally)), tally


class ShardStore(NamedTuple):
    """The shards of an unfinished run, each with a receipt once it is whole."""

    folder: Path
    scratch: Path  # on the folder's file system
    receipts: Path

    def save_receipt(self, receipt: Receipt) -> None:
        write_atomically(self._receipt_file(receipt["path"]), [orjson.dumps(receipt)], self.scratch)

    def receipt(self, path: str) -> Receipt | None:
        try:
            receipt: Receipt = orjson.loads(self._receipt_file(path).read_bytes())
            return receipt if (self.folder / path).stat().st_size == receipt["bytes"] else None
        except (FileNotFoundError, ValueError):
            return None

    def verify(self, path: str) -> bool:
        """Whether the shard has its receipt's hash. If not, the receipt is withdrawn."""
        receipt = self.receipt(path)
        if receipt and manifest.is_intact(self.folder, receipt):
            return True
        self._receipt_file(path).unlink(missing_ok=True)
        return False

    def _receipt_file(self, path: str) -> Path:
        return self.receipts / path.replace("/", ".")


def make_shard(
    run: tuple[Export, ShardStore], shard: Shard, progress: Progress = UNWATCHED
) -> Receipt:
    export, store = run
    path = export.path_of(shard)
    (store.folder / path).parent.mkdir(exist_ok=True)
    with atomic_file(store.folder / path, store.scratch) as file:
        sink = _HashingSink(file)
        tally = export.write(shard, sink, progress)  # type: ignore[arg-type]
    receipt = {
        "path": path,
        "epoch": shard.epoch,
        "bytes": sink.tell(),
        "sha256": sink.digest.hexdigest(),
        **{name: tally.counts[name] for name in export.source.counted},
        "notices": export.notices(tally),
    }
    store.save_receipt(receipt)
    return receipt


class _HashingSink(io.RawIOBase):
    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._size = file, 0
        self.digest = hashlib.sha256()

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self.digest.update(data)
        written = self._file.write(data)
        self._size += written
        return written

    def tell(self) -> int:
        return self._size
