"""What the text methods share: the passages that a model is shown, and the form of a proposal."""

from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple

from augment_core.models.chat.spec import Reply, Request
from augment_core.resources.protection import Protection
from augment_core.resources.spec import Supplies
from augment_core.resources.spelling import spelling_of
from augment_core.resources.splitter import load_splitter
from augment_core.resources.synonyms import built_in_table
from augment_core.resources.written.checks import NameGuard, RejectedError, folded, holds
from augment_core.resources.written.relevance import Relevance
from augment_core.rows.draws import Draws, row_seeds
from augment_core.rows.example import Example, sentences, trimmed
from augment_core.text.language import stop_words
from augment_core.text.units import Range
from augment_core.text.words import MARKER

# Small servers have room for about 4,000 tokens in all.
LONGEST_SHOWN = 3000  # characters
NOTHING_TO_SHOW = "no words, or a sentence too long to show"


class Proposal(NamedTuple):
    request: Request
    accept: Callable[[Reply], Hashable]  # returns the candidate, or raises RejectedError


class Proposer:
    """What is known of the data, for wording requests and for judging replies."""

    def __init__(self, supplies: Supplies, count: int) -> None:
        lang = supplies.settings.lang
        self.count = count  # requests for each example
        self.spelling = spelling_of(supplies.corpus)
        self.splitter = load_splitter(lang, supplies.settings.spacy_model)
        dictionary = built_in_table() if lang == "en" else ()
        self.guard = NameGuard(supplies.corpus, self.spelling, stop_words(lang), dictionary)
        self.relevance = Relevance(lang)
        self._protection = supplies.get(Protection)

    def protected_words(self, example: Example) -> list[Range]:
        return [span[:2] for span in self._protection.ranges(example)]

    def passages(self, example: Example, size: int, *key: object) -> list[Range]:
        """For each request, whole sentences of about `size` characters. A short text is one."""
        runs: list[Range] = []
        length = 0
        for start, end in sentences(example._replace(breaks=self.splitter.breaks(example.text))):
            more = len(self.plain(example, (start, end)))
            if runs and length + more <= size:
                runs[-1], length = (runs[-1][0], end), length + more
            else:
                runs.append((start, end))
                length = more
        shown = {run: self.readable(example, run) for run in runs}
        usable = [run for run in runs if len(shown[run]) <= LONGEST_SHOWN and folded(shown[run])]
        if not usable:
            raise RejectedError(NOTHING_TO_SHOW)
        order = Draws(int(row_seeds(1, "passages", *key)[0])).sample(usable, self.count)
        return [trimmed(example, *order[sample % len(order)]) for sample in range(self.count)]

    def plain(self, example: Example, part: Range) -> str:
        return self.spelling.plain(example.text[part[0] : part[1]])

    def readable(self, example: Example, passage: Range) -> str:
        return MARKER.sub("", self.plain(example, passage)).strip()

    def labelled(self, example: Example) -> list[str]:
        """The text of each answer or entity."""
        return [self.plain(example, span[:2]) for span in example.spans]


def check_kept(text: str, names: Iterable[str]) -> None:
    if not all(holds(text, name) for name in names):
        raise RejectedError("lost a name or a number")
