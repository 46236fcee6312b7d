"""A QA corpus's answers, laid out once so that joining need not open every example."""

from array import array
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from augment_core.corpus.blobs import Blobs, BlobWriter
from augment_core.corpus.store import Corpus
from augment_core.methods.mosaic import protected_words
from augment_core.partners import folded_answers
from augment_core.pool import parallel_map, workers_for
from augment_core.ragged import Indices
from augment_core.tasks import qa

_BETWEEN = b"\xff"  # a byte that UTF-8 never uses
_EXAMPLES_PER_TASK = 2000


class AnswerIndex(NamedTuple):
    # By distinct text:
    folded_texts: Blobs
    lengths: Indices
    # By position:
    text_of: Indices
    folded_answers: Blobs
    column: pa.Array  # the output's `answers`, for the examples as they stand
    cores: Indices  # for crops: the answer's first and last word, or -1, and the count of words

    def quick_test(self, positions: Indices) -> Callable[[int, int], bool]:
        """Clears most pairs of these positions. The partner rules judge the rest."""
        numbers = self.text_of[positions]
        texts, answers = self.folded_texts.copies(numbers), self.folded_answers.copies(positions)
        rows = zip(numbers.tolist(), texts, answers, strict=True)
        facts = dict(zip(positions.tolist(), rows, strict=True))

        def surely_apart(one: int, other: int) -> bool:
            number, text, answers = facts[one]
            other_number, other_text, other_answers = facts[other]
            # An unanswerable question has the empty answer, which every text holds.
            for answer in answers.split(_BETWEEN):
                if other_text.find(answer) >= 0:
                    return False
            for answer in other_answers.split(_BETWEEN):
                if text.find(answer) >= 0:
                    return False
            return bool(number != other_number)

        return surely_apart


def index_answers(corpus: Corpus, workers: int | None) -> AnswerIndex:
    texts, answers = BlobWriter(), BlobWriter()
    lengths = np.empty(len(corpus.texts), np.intp)
    for number in range(len(lengths)):
        text = corpus.texts.string(number)
        lengths[number] = len(text)
        texts.add(text.lower().encode())

    positions, size = range(len(corpus)), _EXAMPLES_PER_TASK
    tasks = [positions[start : start + size] for start in positions[::size]]
    columns, cores = [], array("i")
    for part in parallel_map(_index, corpus, tasks, workers_for(workers, corpus.texts.size)):
        columns.append(part.column)
        cores += part.cores
        for blob in part.folded_answers:
            answers.add(blob)
    return AnswerIndex(
        texts.finish(),
        lengths,
        np.asarray(corpus.text_of),
        answers.finish(),
        pa.concat_arrays(columns),
        np.asarray(cores).reshape(-1, 3),
    )


class _Part(NamedTuple):
    folded_answers: list[bytes]
    column: pa.Array
    cores: "array[int]"


def _index(corpus: Corpus, positions: range) -> _Part:
    cells, cores = [], array("i")
    for example in map(corpus.__getitem__, positions):
        cells.append(qa.answers_of(example))
        if edges := example.words:
            cores.extend((*(protected_words(example, edges, qa.TASK) or (-1, -1)), len(edges) // 2))
    blobs = [_BETWEEN.join(map(str.encode, folded_answers(cell["text"]))) for cell in cells]
    return _Part(blobs, pa.array(cells, qa.ANSWERS), cores)
