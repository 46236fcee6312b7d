"""A job's rows in one format, cut into shards."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import IO, Any, NamedTuple

from augment_core.epoch.batches import epoch_of
from augment_core.job.job import Job
from augment_core.writers import Format, Target


class Shard(NamedTuple):
    """A range of one epoch's rows."""

    epoch: int
    number: int
    start: int
    stop: int

    @property
    def rows(self) -> int:
        return self.stop - self.start


@dataclass
class Tally:
    """What has been written to one file."""

    counts: Counter[str] = field(default_factory=Counter)
    at_risk: Counter[str] = field(default_factory=Counter)  # cells in the format's pitfall

    def add(self, other: "Tally") -> None:
        self.counts += other.counts
        self.at_risk += other.at_risk


class Export(NamedTuple):
    job: Job
    format: Format
    target: Target
    epoch_sizes: list[int]

    def shards(self, size: int) -> list[Shard]:
        return [
            Shard(epoch, number, start, min(start + size, rows))
            for epoch, rows in enumerate(self.epoch_sizes)
            for number, start in enumerate(range(0, rows, size))
        ]

    def path_of(self, shard: Shard) -> str:
        return f"epoch-{shard.epoch:03}/shard-{shard.number:05}{self.format.suffix}"

    def chunks(self, shard: Shard, tally: Tally) -> Iterator[Any]:
        for columns, counts in epoch_of(self.job, shard.epoch).batches(shard.start, shard.stop):
            tally.counts += counts
            if self.format.pitfall:
                tally.at_risk += self.format.pitfall.cells_at_risk(columns, self.target)
            yield self.format.encode(columns, self.target)

    def write(self, shard: Shard, sink: IO[bytes]) -> Tally:
        tally = Tally()
        self.format.write(sink, self.chunks(shard, tally), self.target)
        return tally

    def notices(self, tally: Tally) -> list[str]:
        pitfall = self.format.pitfall
        return pitfall.notices(tally.at_risk, tally.counts["rows"]) if pitfall else []
