"""--chunk: cutting long documents into examples. Put end to end, they are the document again."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np

from augment_core.base.errors import Option, plural
from augment_core.corpus.store import Corpus
from augment_core.readers.model import Record, Report
from augment_core.resources.protection import WordFinder
from augment_core.resources.splitter import load_splitter
from augment_core.resources.tokenizer import TokenCounter, load_tokenizer
from augment_core.rows.example import Example, covered
from augment_core.settings import Settings
from augment_core.text.units import Text
from augment_core.text.words import count_words, word_edges

Fits = Callable[[Text], bool]


def in_chunks(corpus: Corpus, settings: Settings, report: Report) -> Corpus:
    fits = _fits_within(settings)
    protected = WordFinder(settings.protect)
    edges = [_chunk_edges(example, fits, protected, settings) for example in corpus]
    counts = np.array([len(own) - 1 for own in edges])
    chunks = corpus.remade(_records(corpus, edges), np.repeat(np.arange(len(corpus)), counts))
    if (counts > 1).any():
        cut, made = np.count_nonzero(counts > 1), counts[counts > 1].sum()
        report.notify(
            f"Cut {plural(int(cut), 'text')} into {made:,} chunks, with ids such as ID:1."
        )
    if too_long := sum(not fits(example.text) for example in chunks):
        report.notify(
            Option("--chunk", settings.chunk),
            " is too short for one entity or word in "
            f"{plural(too_long, 'chunk')}. It was left whole.",
        )
    return chunks


def _fits_within(settings: Settings) -> Fits:
    assert settings.chunk
    room = settings.chunk
    size: Callable[[Text], int] = count_words
    if settings.tokenizer:
        tokenizer = load_tokenizer(settings.tokenizer)
        size, room = TokenCounter(tokenizer), room - tokenizer.num_special_tokens_to_add(False)
    return lambda text: size(text) <= room


def _chunk_edges(
    example: Example, fits: Fits, protected: WordFinder, settings: Settings
) -> list[int]:
    """Where each chunk starts, and where the last ends. Whitespace stays with the word before."""
    text = example.text
    if fits(text):
        return [0, len(text)]
    is_uncuttable = covered(len(text), [*example.spans, *protected.ranges(example)], interior=True)
    breaks = load_splitter(settings.lang, settings.spacy_model).breaks(text)
    sentence_starts = [start for start in breaks if not is_uncuttable[start]]
    word_starts = [start for start in word_edges(text)[2::2] if not is_uncuttable[start]]
    cuts = sorted({*word_starts, *sentence_starts, len(text)})

    edges = [0]
    while (start := edges[-1]) < len(text):
        end = _farthest_cut(text, start, cuts, fits)
        before = bisect_right(sentence_starts, end)
        if end < len(text) and before and (last := sentence_starts[before - 1]) > start:
            end = last if fits(text[start:last]) else end
        edges.append(end)
    return edges


def _farthest_cut(text: Text, start: int, cuts: list[int], fits: Fits) -> int:
    """The last cut up to which the text fits, or else the very next one."""
    good = bisect_right(cuts, start)
    # Doubling the step keeps the cost in proportion to the chunk, and not to the document.
    step = 1
    while good + step < len(cuts) and fits(text[start : cuts[good + step]]):
        good, step = good + step, 2 * step
    bad = min(good + step, len(cuts))
    while bad - good > 1:
        middle = (good + bad) // 2
        good, bad = (middle, bad) if fits(text[start : cuts[middle]]) else (good, middle)
    return cuts[good]


def _records(corpus: Corpus, edges: list[list[int]]) -> Iterator[Record]:
    taken = {corpus.ids.string(position) for position in range(len(corpus))}
    for position, own_edges in enumerate(edges):
        record = corpus.record(position)
        if len(own_edges) == 2:
            yield record
            continue
        spans = record.spans
        for number, (start, end) in enumerate(pairwise(own_edges), 1):
            name = f"{record.id}:{number}"
            while name in taken:
                name += "'"
            taken.add(name)
            within = spans[bisect_left(spans, (start,)) : bisect_left(spans, (end,))]
            yield record._replace(
                id=name,
                text=record.text[start:end],
                spans=[(first - start, last - start, label) for first, last, label in within],
                cells={column: cells[start:end] for column, cells in record.cells.items()},
            )
