"""An epoch's rows, by column, in batches of bounded size."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import orjson
import pyarrow as pa

from augment_core.epoch.stage import Rendered
from augment_core.epoch.stages import build_stages
from augment_core.example import RISKY_PARTNER, TOO_LONG, TRIMMED, Example
from augment_core.job import Job
from augment_core.ragged import Indices
from augment_core.tasks import ner
from augment_core.tasks.spec import Columns, as_dicts

BATCH_ROWS = 1024
# Far below Arrow's 2 GB of text in one array, even at four bytes a character.
_BATCH_CHARACTERS = 16_000_000
_MARKS = {"risky_partners": RISKY_PARTNER, "trimmed": TRIMMED, "too_long": TOO_LONG}
COUNTS = ("rows", "unchanged", *_MARKS)


class Batch(NamedTuple):
    columns: Columns
    counts: Counter[str]


class Epoch:
    def __init__(self, job: Job, number: int) -> None:
        self.job, self.number = job, number
        stage = build_stages(job, number)
        assert stage.order is not None
        self._row, self._owners, self._order = stage.row, stage.owners, stage.order
        self._rows_at_once = stage.rows_at_once

    def __len__(self) -> int:
        return len(self._order)

    def example(self, index: int) -> Example:
        return self._row(int(self._order[index]))

    def batches(self, start: int = 0, stop: int | None = None) -> Iterator[Batch]:
        slots = self._order[start:stop]
        while len(slots):
            rendered = (self._rows_at_once or self._row_by_row)(slots[:BATCH_ROWS])
            done, slots = np.split(slots, [len(rendered.marks)])
            yield Batch(self._columns(rendered, done), _counts(rendered))

    def dicts(self, start: int = 0, stop: int | None = None) -> Iterator[dict[str, Any]]:
        return chain.from_iterable(as_dicts(batch.columns) for batch in self.batches(start, stop))

    def _row_by_row(self, slots: Indices) -> Rendered:
        """The slots' rows, or as many as a batch can hold."""
        corpus = self.job.corpus
        rows, size = [], 0
        for row in map(self._row, slots.tolist()):
            rows.append(row)
            text = row.text
            size += len(row.summary) + (len(text) if type(text) is str else sum(map(len, text)))
            if size > _BATCH_CHARACTERS:
                break
        sources = [row.sources for row in rows]
        return Rendered(
            self.job.task.columns(corpus, rows, self._owners[slots[: len(rows)]]),
            ner.token_columns(corpus, rows),
            np.fromiter(chain.from_iterable(sources), np.intp),
            np.fromiter(map(len, sources), np.intp),
            [row.marks for row in rows],
            sum(map(corpus.is_unchanged, rows)),
        )

    def _columns(self, rendered: Rendered, slots: Indices) -> Columns:
        corpus = self.job.corpus
        positions = self._owners[slots]
        copies: Any = 0
        if len(self._owners) > len(corpus):
            copies = slots - np.searchsorted(self._owners, positions)
        bounds = np.concatenate([[0], rendered.source_counts.cumsum()]).astype(np.int32)
        return {
            **rendered.columns,
            "id": self.job.row_ids.take(copies * len(corpus) + positions),
            "source_ids": pa.ListArray.from_arrays(bounds, corpus.ids.take(rendered.sources)),
            "epoch": pa.array(np.full(len(slots), self.number, np.int32)),
            **rendered.token_columns,
            **{name: values.take(positions) for name, values in corpus.kept.items()},
        }


def _counts(rendered: Rendered) -> Counter[str]:
    counts = Counter(rows=len(rendered.marks), unchanged=rendered.unchanged)
    for marks in filter(None, rendered.marks):
        counts.update(name for name, bit in _MARKS.items() if marks & bit)
    return counts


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
        **ner.token_column_types(corpus),
        **{name: values.type for name, values in corpus.kept.items()},
    }
    features: dict[str, Any] = {}
    for column, names in corpus.class_labels.items():
        feature = {"names": names, "_type": "ClassLabel"}
        is_list = pa.types.is_list(types[column])
        features[column] = {"feature": feature, "_type": "List"} if is_list else feature
    metadata = {"huggingface": orjson.dumps({"info": {"features": features}})}
    return pa.schema(types, metadata if features else None)
