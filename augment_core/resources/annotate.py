"""Word edges and sentence breaks, found once for each distinct text."""

from array import array
from collections.abc import Callable, Sequence
from functools import partial

from augment_core.corpus.blobs import Blobs, BlobWriter
from augment_core.corpus.store import Corpus
from augment_core.example import Text
from augment_core.pool import parallel_map, workers_for
from augment_core.resources.splitter import load_splitter
from augment_core.settings import Settings
from augment_core.words import word_edges

Find = Callable[[Text], Sequence[int]]
_TEXTS_PER_TASK = 500
_MODEL_COST = 100  # how much slower a trained pipeline is than rules, roughly


def find_words(corpus: Corpus, workers: int | None) -> Blobs:
    return _annotate(word_edges, corpus, workers_for(workers, corpus.texts.size))


def find_breaks(corpus: Corpus, settings: Settings, workers: int | None) -> Blobs:
    work = corpus.texts.size * (_MODEL_COST if settings.spacy_model else 2)
    find = partial(_breaks, settings.lang, settings.spacy_model)
    return _annotate(find, corpus, workers_for(workers, work))


def _breaks(lang: str, model: str | None, text: Text) -> list[int]:
    return load_splitter(lang, model).breaks(text)


def _annotate(find: Find, corpus: Corpus, workers: int) -> Blobs:
    numbers = range(len(corpus.texts))
    tasks = [numbers[start : start + _TEXTS_PER_TASK] for start in numbers[::_TEXTS_PER_TASK]]
    writer = BlobWriter()
    for blobs in parallel_map(_offsets, (find, corpus), tasks, workers):
        for blob in blobs:
            writer.add(blob)
    return writer.finish()


def _offsets(shared: tuple[Find, Corpus], numbers: range) -> list[bytes]:
    find, corpus = shared
    return [array("i", find(corpus.text(number))).tobytes() for number in numbers]
