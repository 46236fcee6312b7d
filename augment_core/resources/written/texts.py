"""A text in other words, around the strings that it must keep, and new sentences for it."""

from functools import partial
from itertools import pairwise
from typing import NamedTuple

from augment_core.models.chat.spec import Reply
from augment_core.resources import prompts
from augment_core.resources.spelling import Spelling
from augment_core.resources.written.checks import (
    RejectedError,
    check_script,
    check_wording,
    holds,
    names_in,
)
from augment_core.resources.written.locate import Part, Protected, rest_of
from augment_core.resources.written.proposals import Proposal, Proposer, check_kept
from augment_core.resources.written.replies import text_of
from augment_core.rows.example import Example
from augment_core.rows.plan import Break
from augment_core.text.units import Range, as_string
from augment_core.text.words import count_words

_PASSAGE_TO_REWRITE, _PASSAGE_TO_READ = 1500, 500  # characters
_SENTENCE_TOKENS = 120
_LONGEST_SENTENCE = 60  # words
# The least share of its source's words. A shorter document may not back its summary.
_LEAST_OF_TEXT, _LEAST_OF_DOCUMENT = 0.4, 0.7


class Rewrite(NamedTuple):
    passage: Range
    parts: tuple[Part, ...]  # what takes its place

    def applied_to(self, text: str) -> str:
        parts = [(0, self.passage[0]), *self.parts, (self.passage[1], len(text))]
        return "".join(part if isinstance(part, str) else text[slice(*part)] for part in parts)


def propose_rewrites(proposer: Proposer, example: Example, *, is_document: bool) -> list[Proposal]:
    spelling, guard = proposer.spelling, proposer.guard
    summary_names = [word for word, _ in names_in(example.companion) if guard.is_name(word)]

    def accept(passage: Range, protected: Protected, reply: Reply) -> Rewrite:
        source = proposer.plain(example, passage)
        text = text_of(reply, source)
        parts = protected.split(spelling.cased(text))
        check_wording(text, source, _LEAST_OF_DOCUMENT if is_document else _LEAST_OF_TEXT)
        check_kept(text, [name for name in summary_names if holds(source, name)])
        guard.check(text, source)  # as it came, since a change of case hides capitals
        guard.check(rest_of(parts), rest_of(protected.parts))
        # Some tag schemes cannot tell two entities from one, unless a token parts them.
        if _touching(spelling, parts) > _touching(spelling, protected.parts):
            raise RejectedError("ran two protected strings together")
        proposer.relevance.check(text, source)
        written: list[Part] = []
        for part in parts:
            written += _by_sentence(proposer, part) if isinstance(part, str) else [part]
        return Rewrite(passage, tuple(written))

    prompt = prompts.REWRITE_DOCUMENT if is_document else prompts.REWRITE
    words = proposer.protected_words(example)
    proposals, failure = [], None
    for sample, passage in enumerate(proposer.passages(example, _PASSAGE_TO_REWRITE)):
        try:
            protected = Protected(example, passage, words, spelling)
        except RejectedError as error:
            failure = error
            continue
        source = proposer.plain(example, passage)
        message = prompts.about(source, protected.strings)
        request = prompt.request(message, sample, prompts.room_for(source))
        proposals.append(Proposal(request, partial(accept, passage, protected)))
    if failure and not proposals:
        raise failure
    return proposals


def propose_sentences(proposer: Proposer, example: Example, *, is_tagged: bool) -> list[Proposal]:
    """New sentences that fit the text, and that no label would have to cover."""
    spelling = proposer.spelling
    whole = spelling.plain(example.text)

    def accept(source: str, reply: Reply) -> str:
        text = text_of(reply, source)
        check_script(text, source)
        if "\n" in text or count_words(text) > _LONGEST_SENTENCE:
            raise RejectedError("more than was asked for")
        if holds(whole, text) or holds(text, source):
            raise RejectedError("copies its source")
        if any(holds(text, labelled) for labelled in proposer.labelled(example)):
            raise RejectedError("doubled a protected string")
        # Among tags, even one of the text's own names might be an entity without its label.
        proposer.guard.check(text, "" if is_tagged else whole)
        return as_string(spelling.units(spelling.cased(text)))

    proposals = []
    for sample, passage in enumerate(proposer.passages(example, _PASSAGE_TO_READ)):
        source = proposer.readable(example, passage)
        request = prompts.SENTENCE.request(prompts.about(source), sample, _SENTENCE_TOKENS)
        proposals.append(Proposal(request, partial(accept, source)))
    return proposals


def _touching(spelling: Spelling, parts: list[Part]) -> int:
    between = [part for part in parts[1:-1] if isinstance(part, str)]
    return sum(1 for text in between if not spelling.units(text.strip()))


def _by_sentence(proposer: Proposer, text: str) -> list[str]:
    """New text as a plan's pieces, which tell later steps where its sentences start."""
    units = proposer.spelling.units(text)
    # A word on each side stands for the protected strings, so that a break can lie at an edge.
    padded = f"X{units}X" if isinstance(units, str) else ["X", *units, "X"]
    cuts = [0, *(offset - 1 for offset in proposer.splitter.breaks(padded))]
    ended = [Break(as_string(units[start:end])) for start, end in pairwise(cuts)]
    return [*ended, as_string(units[cuts[-1] :])]
