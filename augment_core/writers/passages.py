"""For the QA formats in which neighbouring questions share their context."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, groupby
from operator import itemgetter
from typing import Any

from augment_core.corpus.store import Corpus
from augment_core.tasks.spec import Columns, as_dicts

Rows = list[dict[str, Any]]
# A title, and a passage: its bytes, or its rows while the next batch may still add to it.
Passage = tuple[str, bytes | Rows]


def unanswerable(corpus: Corpus) -> int | None:
    """The position of the first question with no answer."""
    return next((at for at in range(len(corpus)) if not corpus.spans_of(at)), None)


def encode_passages(
    columns: Columns, shared: tuple[str, ...], encode: Callable[[Rows], bytes]
) -> list[Passage]:
    """A batch's runs of rows that agree in the `shared` columns, all but the outer two encoded."""
    runs = [list(rows) for _, rows in groupby(as_dicts(columns), itemgetter(*shared))]
    outer = (0, len(runs) - 1)
    return [
        (rows[0]["title"], rows if number in outer else encode(rows))
        for number, rows in enumerate(runs)
    ]


def finish_passages(
    batches: Iterable[list[Passage]], shared: tuple[str, ...], encode: Callable[[Rows], bytes]
) -> Iterator[tuple[str, bytes]]:
    """Every passage encoded. One that runs over several batches is joined first."""
    key = itemgetter(*shared)
    waiting: Rows = []
    for title, passage in chain.from_iterable(batches):
        if waiting and (isinstance(passage, bytes) or key(passage[0]) != key(waiting[0])):
            yield waiting[0]["title"], encode(waiting)
            waiting = []
        if isinstance(passage, bytes):
            yield title, passage
        else:
            # From a worker, each batch brings its own copy of the context. One is enough.
            context = (waiting or passage)[0]["context"]
            waiting += [row | {"context": context} for row in passage]
    if waiting:
        yield waiting[0]["title"], encode(waiting)
