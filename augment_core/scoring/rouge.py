"""ROUGE from rouge-score, set up as the transformers summarization script does."""

from collections.abc import Callable
from itertools import pairwise

from augment_core.resources.splitter import load_splitter
from augment_core.text.words import bare_words

ROUGES = ("rouge1", "rouge2", "rougeL", "rougeLsum")


class _AnyScript:
    """rouge-score's own tokenizer keeps only a to z, and gives two equal Russian texts 0."""

    def tokenize(self, text: str) -> list[str]:
        return [text[start:end].lower() for start, end in bare_words(text)]


def rouge_measure(references: list[str], lang: str) -> Callable[[str, str], tuple[float, ...]]:
    from rouge_score.rouge_scorer import RougeScorer

    letters = [char for text in references[:1000] for char in text if char.isalpha()]
    is_english = lang == "en" and sum(map(str.isascii, letters)) >= 0.95 * len(letters)
    scorer = RougeScorer(ROUGES, use_stemmer=True, tokenizer=None if is_english else _AnyScript())
    splitter = load_splitter(lang, None)

    def by_lines(text: str) -> str:
        cuts = [0, *splitter.breaks(text), len(text)]
        return "\n".join(text[start:end] for start, end in pairwise(cuts))

    def measure(reference: str, summary: str) -> tuple[float, ...]:
        scores = scorer.score(by_lines(reference), by_lines(summary))
        return tuple(float(scores[name].fmeasure) for name in ROUGES)

    return measure
