"""The seeded subsets that --sample and --per-label ask for."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from augment_core.base.errors import DataError, Option, first_few
from augment_core.base.ragged import Indices
from augment_core.corpus.store import Corpus
from augment_core.readers.model import Report
from augment_core.rows.draws import permutation
from augment_core.settings import Settings
from augment_core.tasks import TASKS, Task

_LABELS_NAMED = 12


def take_sample(corpus: Corpus, settings: Settings, report: Report) -> Corpus:
    """A seeded subset in input order. With one seed, a smaller sample lies within a larger."""
    task = TASKS[settings.task]
    size = settings.sample_size(len(corpus))
    if size > len(corpus):
        report.notify(
            Option("--sample", size),
            f" is more than the {len(corpus):,} examples, so all are used.",
        )
    if size >= len(corpus) and not settings.per_label:
        return corpus
    shuffled = permutation(len(corpus), settings.seed, "sample")
    if settings.per_label:
        chosen = _first_of_each_label(corpus, task, shuffled, settings.per_label, report)
    else:
        chosen = shuffled[:size]
        _note_lost_labels(corpus, task, chosen, report)
    return corpus.select(np.sort(chosen))


def _first_of_each_label(
    corpus: Corpus, task: Task, shuffled: Indices, wanted: int, report: Report
) -> Indices:
    """Each example is taken if one of its labels is still short, so others may get more."""
    taken: Counter[str] = Counter()
    chosen = []
    for position in shuffled.tolist():
        labels = task.labels_of(corpus, position)
        if any(taken[label] < wanted for label in labels):
            taken.update(labels)
            chosen.append(position)
    if not chosen:
        raise DataError(Option("--per-label"), f" finds no {task.label_noun} in the input.")
    if short := [label for label, count in taken.items() if count < wanted]:
        report.notify(
            f"There are fewer than {wanted} examples of {_listed(short)}, so all of them are used."
        )
    return np.array(chosen)


def _note_lost_labels(corpus: Corpus, task: Task, chosen: Indices, report: Report) -> None:
    if task.label_noun is None:
        return

    def labels_in(positions: Iterable[int]) -> set[str]:
        return {label for position in positions for label in task.labels_of(corpus, position)}

    if lost := labels_in(range(len(corpus))) - labels_in(chosen.tolist()):
        report.notify(
            f"The sample has no example of {_listed(lost)}. ",
            Option("--per-label"),
            f" takes some of each {task.label_noun}.",
        )


def _listed(labels: Iterable[str]) -> str:
    return first_few(list(map(repr, sorted(labels))), most=_LABELS_NAMED)
