"""Repeating the examples of rare classes or entity types."""

from collections import Counter, defaultdict
from itertools import cycle

import numpy as np

from augment_core.base.errors import DataError, Option
from augment_core.base.ragged import Indices
from augment_core.methods.spec import Context, Method
from augment_core.resources.spec import Resource, Supplies
from augment_core.rows.draws import permutation
from augment_core.tasks import Task

_MOST_ADDED_ROWS = 10_000_000


class Balance(Resource):
    """How many rows each example must become, for every label to match the commonest."""

    def __init__(self, supplies: Supplies) -> None:
        corpus = supplies.corpus
        labels = [supplies.task.labels_of(corpus, position) for position in range(len(corpus))]
        # The seed decides which examples get one more copy, where they cannot all get as many.
        holders: dict[str, list[int]] = defaultdict(list)
        for position in permutation(len(corpus), supplies.settings.seed, "balance").tolist():
            for label in labels[position]:
                holders[label].append(position)
        rows_each = 2 if supplies.settings.keep_original else 1
        counts = Counter({label: rows_each * len(holders[label]) for label in holders})
        largest = max(counts.values(), default=0)
        if largest * len(counts) - counts.total() > _MOST_ADDED_ROWS:
            raise DataError(
                f"balance would add more than the limit of {_MOST_ADDED_ROWS:,} rows to an epoch. "
                "Cut down the largest first, with ",
                Option("--per-label"),
                ".",
            )

        self.copies = np.ones(len(corpus), np.intp)
        for label in sorted(counts, key=lambda label: (counts[label], label)):
            turns = cycle(holders[label])
            while counts[label] < largest:
                position = next(turns)
                self.copies[position] += 1
                counts.update(labels[position])


def balance(context: Context) -> Indices:
    """Repeat examples until each class or entity type is as common as the commonest."""
    return context[Balance].copies


def _needs_labels(task: Task) -> str | None:
    return None if task.label_noun else "it evens out classes or entity types, and there are none"


METHODS = (Method("balance", balance, None, (Balance,), kind="repeat", refuses=_needs_labels),)
