"""ROUGE from rouge-score, set up as the transformers summarization script does."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

from augment_core.readers.values import as_list
from augment_core.tasks.metrics.spec import (
    Gold,
    Guess,
    Item,
    Language,
    Metric,
    Numbers,
    as_text,
    mean_scores,
)
from augment_core.text.words import bare_words

_ROUGES = ("rouge1", "rouge2", "rougeL", "rougeLsum")


class _AnyScript:
    """rouge-score's own tokenizer keeps only a to z, and gives two equal Russian texts 0."""

    def tokenize(self, text: str) -> list[str]:
        return [text[start:end].lower() for start, end in bare_words(text)]


def _measure(gold: Gold, guesses: Sequence[Guess], language: Language) -> Iterator[Numbers]:
    from rouge_score.rouge_scorer import RougeScorer

    sample = "".join(as_list(item.reference)[0] for item in gold.items[:1000])
    letters = list(filter(str.isalpha, sample))
    is_english = language.code == "en" and sum(map(str.isascii, letters)) >= 0.95 * len(letters)
    scorer = RougeScorer(_ROUGES, use_stemmer=True, tokenizer=None if is_english else _AnyScript())

    def by_lines(text: str) -> str:
        cuts = [0, *language.sentence_breaks(text), len(text)]
        return "\n".join(text[start:end] for start, end in pairwise(cuts))

    for item, (summary, _) in zip(gold.items, guesses, strict=True):
        predicted = by_lines("" if summary is None else as_text(summary))
        best = scorer.score_multi(list(map(by_lines, as_list(item.reference))), predicted)
        yield tuple(float(best[name].fmeasure) for name in _ROUGES)


def _row_of(item: Item, gold: Gold) -> dict[str, Any]:
    return {"document": item.text, "summary": item.reference}


METRIC = Metric(
    "rougeLsum", _measure, partial(mean_scores, _ROUGES), _row_of, takes_alternatives=True
)
