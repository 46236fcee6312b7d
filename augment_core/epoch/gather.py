"""A batch renderer for concat and mosaic on QA, the commonest large jobs.

Their plans only keep one range of each text, so Arrow can cut and join them and no text passes
through Python. The rows equal those of `plan.render`, and a test holds the two together.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from augment_core.corpus.blobs import Blobs
from augment_core.draws import BatchDraws
from augment_core.epoch.joining import Joiner
from augment_core.epoch.stage import Rendered
from augment_core.job import Job
from augment_core.ragged import Indices
from augment_core.recipe import Step
from augment_core.resources.answers import AnswerIndex
from augment_core.tasks import qa

# With a batch's 1,024 rows, far below Arrow's 2 GB. Longer rows cost mostly copying anyway.
_LONGEST_ROW = 64_000


def can_gather(step: Step, job: Job) -> bool:
    return (
        job.answers is not None
        and step.method.name in ("concat", "mosaic")
        and step.options["p"] == 1
        and job.answers.lengths.max() * step.options["tiles"] <= _LONGEST_ROW
    )


def gather(joiner: Joiner, step: Step, job: Job, positions: Indices) -> Rendered:
    corpus, index, separator = job.corpus, job.answers, job.task.separator
    assert index is not None
    words = corpus.words if step.method.name == "mosaic" else None
    seats, draws, marks = joiner.seating(positions)
    crops = [_crop(index.cores, column, draws) for column in seats.T] if words else []
    sizes = (seats >= 0).sum(axis=1)
    bounds, lead = _bounds(sizes), draws.below(sizes)
    # From here on, an array has an entry for each tile, row after row, or for each row.
    row = np.arange(len(sizes)).repeat(sizes)
    seat = (np.arange(len(row)) - bounds[row] + lead[row]) % sizes[row]
    tiles = seats[row, seat]
    own = tiles == positions.repeat(sizes)

    numbers = index.text_of[tiles]
    texts, lengths = corpus.texts.take(numbers), index.lengths[numbers]
    starts, ends = np.zeros_like(lengths), lengths
    if words:
        first_words, last_words = np.array(crops)[seat, :, row].T
        starts, ends = _characters(words, numbers, first_words, last_words, lengths)
        texts = _cut(texts, lengths, starts, ends)
    contexts = pc.binary_join(pa.ListArray.from_arrays(bounds, texts), separator)

    offsets = _bounds(ends - starts + len(separator))[:-1]
    answers = _moved(index, positions, starts[own], ends[own], offsets[own] - offsets[bounds[:-1]])
    own_first = np.lexsort((~own, row))
    unchanged = (sizes == 1) & (ends - starts == lengths)[own]
    columns = qa.columns_of(corpus, contexts, answers, positions)
    return Rendered(columns, {}, tiles[own_first], sizes, marks, int(unchanged.sum()))


def _crop(cores: Indices, tiles: Indices, draws: BatchDraws) -> tuple[Indices, Indices]:
    """The first and last word of one tile in each row, drawn as `mosaic` draws them."""
    first, last, count = cores[tiles].T
    seated, unanswerable = tiles >= 0, first < 0
    first, last = np.where(unanswerable, draws.below(count, seated & unanswerable), (first, last))
    return draws.below(first + 1, seated), last + draws.below(count - last, seated)


def _characters(
    words: Blobs, numbers: Indices, first: Indices, last: Indices, lengths: Indices
) -> tuple[Indices, Indices]:
    """Word ranges as offsets. The outermost words own the whitespace beyond them."""
    edges, begin, end = words.integers(numbers)
    first_edge, last_edge = begin + 2 * first, begin + 2 * last + 1
    starts = np.where(first > 0, edges[first_edge], 0)
    return starts, np.where(last_edge + 1 < end, edges[last_edge], lengths)


def _cut(texts: pa.Array, lengths: Indices, starts: Indices, ends: Indices) -> pa.Array:
    """One range of characters from each text."""
    buffer = texts.buffers()[2]
    cuts = (np.stack([starts, ends], axis=1) + _bounds(lengths)[:-1, None]).ravel()
    # In UTF-8, a cut lies one byte later for each continuation byte before it.
    extra = np.flatnonzero(np.frombuffer(buffer, np.int8) < -64)
    cuts += np.searchsorted(extra - np.arange(len(extra)), cuts, side="right")
    pieces = pa.StringArray.from_buffers(len(cuts) - 1, pa.py_buffer(cuts.astype(np.int32)), buffer)
    return pieces.take(np.arange(0, len(cuts), 2))


def _moved(
    index: AnswerIndex, positions: Indices, starts: Indices, ends: Indices, offsets: Indices
) -> pa.Array:
    """The answers that lie whole within each row's range, which now stands at an offset."""
    texts, places = index.column.take(positions).flatten()
    row = pc.list_parent_indices(texts).to_numpy()
    at = places.values.to_numpy()
    kept = (starts[row] <= at) & (at + pc.utf8_length(texts.values).to_numpy() <= ends[row])
    bounds = _bounds(np.bincount(row[kept], minlength=len(positions)))
    columns = texts.values.filter(kept), (at - starts[row] + offsets[row])[kept].astype(np.int32)
    lists = [pa.ListArray.from_arrays(bounds, column) for column in columns]
    return pa.StructArray.from_arrays(lists, fields=list(qa.ANSWERS))


def _bounds(sizes: Indices) -> Indices:
    return np.concatenate([[0], sizes.cumsum()])
