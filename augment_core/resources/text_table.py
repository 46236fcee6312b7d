"""Resources that hold a list of integers for each distinct text, such as its word edges."""

from collections.abc import Callable, Sequence
from itertools import chain

import numpy as np

from augment_core.base.pool import parallel_map, workers_for
from augment_core.base.ragged import Ragged
from augment_core.corpus.blobs import write_blobs
from augment_core.corpus.store import Corpus
from augment_core.resources.spec import Resource, Supplies
from augment_core.rows.example import EDITED, Example
from augment_core.rows.rows import Rows
from augment_core.text.units import Text

Find = Callable[[Sequence[Text]], Ragged]

_TEXTS_PER_TASK = 500


class TextTable(Resource):
    """`find` runs once on the corpus's texts, and again only on texts that a step has edited."""

    def __init__(self, supplies: Supplies, find: Find, cost: float = 1) -> None:
        """`cost` is the time that `find` takes, as a multiple of reading the texts."""
        corpus = supplies.corpus
        workers = workers_for(supplies.workers, int(corpus.texts.size * cost))
        tasks = corpus.text_runs(_TEXTS_PER_TASK)
        found = parallel_map(_found, (find, corpus), tasks, workers)
        self._find = find
        self.by_text = write_blobs(chain.from_iterable(found)).as_integers()

    def of_rows(self, rows: Rows) -> Ragged:
        is_edited = rows.text_numbers == EDITED
        prepared = self.by_text[rows.text_numbers]
        if not is_edited.any():
            return prepared
        return prepared.replaced(is_edited, self._find(rows.texts[is_edited].tolist()))

    def size_for(self, example: Example) -> int:
        """The length of the list that `of` gives."""
        if example.text_number == EDITED:
            return len(self.of(example))
        return len(self.by_text.one(example.text_number))

    def of(self, example: Example) -> list[int]:
        if example.text_number == EDITED:
            found: list[int] = self._find([example.text]).one(0).tolist()
        else:
            found = self.by_text.one(example.text_number).tolist()
        return found


def _found(shared: tuple[Find, Corpus], numbers: range) -> list[bytes]:
    find, corpus = shared
    lists = find([corpus.text(number) for number in numbers])
    return [lists.one(index).astype(np.intc).tobytes() for index in range(len(lists))]
