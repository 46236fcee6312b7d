"""Rows before and after, as stretches of text that say where they came from."""

from collections.abc import Collection, Iterator
from itertools import groupby
from typing import Any, NamedTuple

from augment_core.epoch.batches import Epoch
from augment_core.job.job import Job
from augment_core.rows.example import Example
from augment_core.text.units import as_string


class Stretch(NamedTuple):
    text: str
    source: int | None  # which of the row's sources; None for new text
    removed: bool = False
    label: str | None = None  # an entity's type; empty for an answer or an untyped entity


class View(NamedTuple):
    row: dict[str, Any]  # as `augment` writes it, but for the columns that are only carried along
    before: list[list[Stretch]]  # one for each of the row's source_ids
    after: list[Stretch]
    unchanged: bool
    label_column: str | None  # where the label belongs to the whole text, and is no span


def views(job: Job, epoch_number: int, count: int) -> Iterator[View]:
    """The epoch's first rows. The job must trace origins."""
    epoch = Epoch(job, epoch_number)
    for row, made in zip(epoch.dicts(0, count), epoch.examples(0, count), strict=True):
        assert made.origins is not None
        used = set(made.origins)
        before = [job.originals.example(position) for position in made.sources]
        unchanged = [(one.text, one.companion) for one in before] == [(made.text, made.companion)]
        if job.task.protect == "first":  # a partner's answer is no label of this row
            before[1:] = [example._replace(spans=()) for example in before[1:]]
        yield View(
            _own_columns(row, job),
            [_stretches(example, made.sources, used, job) for example in before],
            _stretches(made, made.sources, used, job),
            unchanged,
            job.task.schema.label_role if job.task.protect == "nothing" else None,
        )


def _own_columns(row: dict[str, Any], job: Job) -> dict[str, Any]:
    form, names = job.corpus.class_form, job.task.types(job.corpus)
    own = {"label": form.names_in(row)} if form.kind == "columns" else {n: row[n] for n in names}
    return own | {"id": row["id"], "source_ids": row["source_ids"]}


def _stretches(
    example: Example, sources: tuple[int, ...], used: Collection[Any], job: Job
) -> list[Stretch]:
    text, origins = example.text, example.origins or []
    span_at: list[Any] = [None] * len(text)
    for span in job.task.protected(example):
        span_at[span[0] : span[1]] = [span] * (span[1] - span[0])

    def describe(at: int) -> tuple[int | None, bool, Any]:
        origin = origins[at]
        return origin and sources.index(origin[0]), origin not in used, span_at[at]

    stretches, end = [], 0
    for (source, removed, span), run in groupby(range(len(text)), describe):
        start, end = end, end + len(list(run))
        if start and not isinstance(text, str):
            stretches.append(Stretch(" ", None))
        label = span and (span[2] if isinstance(span[2], str) else "")
        stretches.append(Stretch(as_string(text[start:end]), source, removed, label))
    return stretches
