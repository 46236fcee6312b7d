"""New sentences that fit a text, and that no label would have to cover."""

from functools import partial

from augment_core.models.chat.spec import Reply
from augment_core.resources import prompts
from augment_core.resources.written.checks import RejectedError, check_script, holds, text_of
from augment_core.resources.written.proposals import Proposal, Proposer
from augment_core.rows.example import Example
from augment_core.text.units import as_string
from augment_core.text.words import count_words

_PASSAGE = 500  # characters
_MAX_TOKENS = 120
_LONGEST = 60  # words


def propose_sentences(proposer: Proposer, example: Example, *, is_tagged: bool) -> list[Proposal]:
    spelling = proposer.spelling
    whole = spelling.plain(example.text)

    def accept(source: str, reply: Reply) -> str:
        text = text_of(reply, source)
        check_script(text, source)
        if "\n" in text or count_words(text) > _LONGEST:
            raise RejectedError("more than was asked for")
        if holds(whole, text) or holds(text, source):
            raise RejectedError("copies its source")
        if any(holds(text, labelled) for labelled in proposer.labelled(example)):
            raise RejectedError("doubled a protected string")
        # Among tags, even one of the text's own names might be an entity without its label.
        proposer.guard.check(text, "" if is_tagged else whole)
        return as_string(spelling.units(spelling.cased(text)))

    proposals = []
    for sample, passage in enumerate(proposer.passages(example, _PASSAGE)):
        source = proposer.readable(example, passage)
        request = prompts.SENTENCE.request(prompts.about(source), sample, _MAX_TOKENS)
        proposals.append(Proposal(request, partial(accept, source)))
    return proposals
