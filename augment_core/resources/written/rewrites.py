"""A text in other words, around the strings that it must keep."""

from functools import partial
from itertools import pairwise
from typing import NamedTuple

from augment_core.models.chat.spec import Reply
from augment_core.resources import prompts
from augment_core.resources.spelling import Spelling
from augment_core.resources.written.checks import (
    RejectedError,
    check_wording,
    holds,
    names_in,
    text_of,
)
from augment_core.resources.written.locate import Part, Protected, rest_of
from augment_core.resources.written.proposals import Proposal, Proposer, check_kept
from augment_core.rows.example import Example
from augment_core.rows.plan import Break
from augment_core.text.units import Range, as_string

_PASSAGE = 1500  # characters
# The least share of its source's words. A shorter document may not back its summary.
_LEAST_OF_TEXT, _LEAST_OF_DOCUMENT = 0.4, 0.7


class Rewrite(NamedTuple):
    passage: Range
    parts: tuple[Part, ...]  # what takes its place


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
        written: list[Part] = []
        for part in parts:
            written += _by_sentence(proposer, part) if isinstance(part, str) else [part]
        return Rewrite(passage, tuple(written))

    prompt = prompts.REWRITE_DOCUMENT if is_document else prompts.REWRITE
    words = proposer.protected_words(example)
    proposals, failure = [], None
    for sample, passage in enumerate(proposer.passages(example, _PASSAGE)):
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
