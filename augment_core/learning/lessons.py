"""A job's rows as the lessons of each training step."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from augment_core.epoch.batches import epoch_of
from augment_core.job.job import Job
from augment_core.models.heads.spec import Lesson
from augment_core.rows.example import Example


class Course(NamedTuple):
    steps: int
    steps_per_epoch: int
    batches: Callable[[], Iterator[list[Lesson]]]  # the same ones each time


def lessons_of(job: Job, rows: Sequence[Example]) -> list[Lesson]:
    labels_of, corpus = job.task.labels_of, job.corpus
    return [
        Lesson(row.text, row.spans, row.companion, tuple(labels_of(corpus, row.sources[0])))
        for row in rows
    ]


def course_of(job: Job, batch_size: int) -> Course:
    """A recipe that adds rows, such as double, gets larger batches and not more of them."""
    examples = len(job.corpus)
    firsts = range(0, examples, batch_size)

    def batches() -> Iterator[list[Lesson]]:
        for number in range(job.settings.epochs):
            epoch = epoch_of(job, number)
            for first in firsts:
                start = first * len(epoch) // examples
                stop = min(examples, first + batch_size) * len(epoch) // examples
                yield lessons_of(job, epoch.examples(start, stop))

    return Course(job.settings.epochs * len(firsts), len(firsts), batches)
