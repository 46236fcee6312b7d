"""An epoch's rows, by column, in batches of bounded size."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import orjson
import pyarrow as pa

from augment_core.base import arrays
from augment_core.base.ragged import Indices, bounds_of
from augment_core.corpus.store import Corpus
from augment_core.epoch.chain import last_stage
from augment_core.job.job import Job
from augment_core.readers.model import CONFIDENCE, MODEL_LABELLED
from augment_core.rows.example import (
    LONG_ORIGINAL,
    MODEL_WRITTEN,
    RISKY_PARTNER,
    TOO_LONG,
    TRIMMED,
    Example,
)
from augment_core.rows.rows import Rows
from augment_core.tasks.spec import Columns, as_dicts

# An Arrow file shows where its batches end. A folder with a damaged manifest is known by its
# bytes, so these sizes are those of the releases.
BATCH_ROWS = 1024
_FEWEST_BATCH_ROWS = 8  # even of the longest rows, far below Arrow's 2 GB of text in one array
_BATCH_BYTES = 4_000_000
MOST_MADE_TOGETHER = 4  # batches
_MARKS = {
    "risky_partners": RISKY_PARTNER,
    "trimmed": TRIMMED,
    "too_long": TOO_LONG,
    "long_originals": LONG_ORIGINAL,
}
COUNTS = ("rows", "unchanged", *_MARKS)


class Batch(NamedTuple):
    columns: Columns
    counts: Counter[str]


class Epoch:
    def __init__(self, job: Job, number: int) -> None:
        self.job, self.number = job, number
        self._stage = last_stage(job, number)
        assert self._stage.order is not None
        self._order = self._stage.order
        self._first_rows = bounds_of(np.bincount(self._stage.positions))  # of each example

    def __len__(self) -> int:
        return len(self._order)

    def batches(self, start: int = 0, stop: int | None = None) -> Iterator[Batch]:
        return self._batches(self._order[start:stop])

    def batch_sizes(self, start: int, stop: int) -> list[int]:
        return list(map(len, self._in_batches(self._order[start:stop])))

    def dicts(self, start: int = 0, stop: int | None = None) -> Iterator[dict[str, Any]]:
        return (row for batch in self.batches(start, stop) for row in as_dicts(batch.columns))

    def dicts_at(self, indices: Sequence[int]) -> list[dict[str, Any]]:
        batches = self._batches(self._order[list(indices)])
        return [row for batch in batches for row in as_dicts(batch.columns)]

    def examples(self, start: int = 0, stop: int | None = None) -> list[Example]:
        parts = map(self._stage.rows, self._in_batches(self._order[start:stop]))
        return [example for rows in parts for example in rows.examples()]

    def example(self, index: int) -> Example:
        return self.examples(index, index + 1)[0]

    def _in_batches(self, numbers: Indices) -> Iterator[Indices]:
        while len(numbers):
            sizes = self.job.likely_sizes(self._stage.positions[numbers[:BATCH_ROWS]])
            count = max(_FEWEST_BATCH_ROWS, int(np.searchsorted(sizes.cumsum(), _BATCH_BYTES)))
            yield numbers[:count]
            numbers = numbers[count:]

    def _batches(self, numbers: Indices) -> Iterator[Batch]:
        """Short rows are made for several batches together, which takes fewer NumPy calls."""
        batches = self._in_batches(numbers)
        for first in batches:
            more = MOST_MADE_TOGETHER - 1 if len(first) == BATCH_ROWS else 0
            together = [first, *islice(batches, more)]
            rows, start = self._stage.rows(np.concatenate(together)), 0
            for own in together:
                yield self._batch(own, rows[start : start + len(own)])
                start += len(own)

    def _batch(self, numbers: Indices, rows: Rows) -> Batch:
        job, corpus = self.job, self.job.corpus
        positions = self._stage.positions[numbers]
        copies = numbers - self._first_rows[positions]
        source_ids = corpus.ids.take(rows.sources.flat()[1])
        unchanged = corpus.unchanged(rows)
        columns = {
            **job.task.columns(corpus, rows, unchanged),
            "id": job.row_ids.of(positions, copies),
            "source_ids": arrays.of_lists(rows.sources.sizes, source_ids),
            "epoch": arrays.of_numbers(np.full(len(rows), self.number, np.int32)),
            **_model_column(job, rows),
            **job.task.carried_columns(corpus, rows, unchanged),
            **corpus.kept_at(positions),
            **_marks_of_sources(corpus, rows),
        }
        return Batch(columns, _counts(rows, int(np.count_nonzero(unchanged))))


def _model_column(job: Job, rows: Rows) -> Columns:
    if not job.recipe.uses_model:
        return {}
    return {"model_written": pa.array((rows.marks & MODEL_WRITTEN) > 0)}


def _marks_of_sources(corpus: Corpus, rows: Rows) -> Columns:
    """A row is model-labelled if any of its sources is, and as sure as the least sure of them."""
    if MODEL_LABELLED not in corpus.kept:
        return {}
    sources, firsts = rows.sources.flat()[1], bounds_of(rows.sources.sizes)[:-1]
    flags = corpus.kept[MODEL_LABELLED].take(sources).fill_null(False)
    marks = {MODEL_LABELLED: pa.array(np.logical_or.reduceat(np.asarray(flags), firsts))}
    if CONFIDENCE in corpus.kept and corpus.kept[CONFIDENCE].type == pa.float64():
        least = np.fmin.reduceat(np.asarray(corpus.kept[CONFIDENCE].take(sources)), firsts)
        marks[CONFIDENCE] = pa.array(least, mask=np.isnan(least))
    return marks


def _counts(rows: Rows, unchanged: int) -> Counter[str]:
    marked = {name: int(np.count_nonzero(rows.marks & bit)) for name, bit in _MARKS.items()}
    return Counter(rows=len(rows), unchanged=unchanged, **marked)


_latest: Epoch | None = None


def epoch_of(job: Job, number: int) -> Epoch:
    """An epoch, reusing this process's last one: its shards mostly come one after another."""
    global _latest
    if _latest is None or _latest.job is not job or _latest.number != number:
        _latest = None  # so that two are never in memory at once
        _latest = Epoch(job, number)
    return _latest


def epoch_size(job: Job, number: int) -> int:
    repeats = any(step.method.kind == "repeat" for step in job.recipe.steps)
    return len(Epoch(job, number)) if repeats else len(job.row_ids)


def schema_of(job: Job) -> pa.Schema:
    corpus = job.corpus
    types = {
        **job.task.types(corpus),
        "id": pa.string(),
        "source_ids": pa.list_(pa.string()),
        "epoch": pa.int32(),
        **({"model_written": pa.bool_()} if job.recipe.uses_model else {}),
        **job.task.carried_types(corpus),
        **{name: values.type for name, values in corpus.kept.items()},
    }
    features: dict[str, Any] = {}
    for column, names in corpus.class_labels.items():
        feature = {"names": names, "_type": "ClassLabel"}
        is_list = pa.types.is_list(types[column])
        features[column] = {"feature": feature, "_type": "List"} if is_list else feature
    metadata = {"huggingface": orjson.dumps({"info": {"features": features}})}
    return pa.schema(types, metadata if features else None)
