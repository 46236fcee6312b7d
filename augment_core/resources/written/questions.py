"""QA: a question in other words, and new questions on a context."""

import re
from functools import partial
from typing import NamedTuple

from augment_core.models.chat.spec import Reply
from augment_core.resources import prompts
from augment_core.resources.written.checks import (
    RejectedError,
    check_script,
    check_wording,
    folded,
    holds,
    names_in,
)
from augment_core.resources.written.locate import whole_matches
from augment_core.resources.written.proposals import (
    LONGEST_SHOWN,
    NOTHING_TO_SHOW,
    Proposal,
    Proposer,
    check_kept,
)
from augment_core.resources.written.replies import text_of
from augment_core.rows.example import Example
from augment_core.text.units import Range, as_string
from augment_core.text.words import count_words

_PASSAGE = 500  # characters; short ones spread the questions over a context
_MAX_TOKENS = 160
_LONGEST_ANSWER = 15  # words
_HEADED_LINE = re.compile(r"(?i)\W{0,3}(q|a)(?:uestion|nswer)?\W{0,2}[:：]\**\s*(.+)")
_QUESTION_MARKS = ("?", "？", "؟", ";")


class Question(NamedTuple):
    text: str
    answer: Range | None  # in the context; None keeps the example's own answers


def propose_wordings(proposer: Proposer, example: Example) -> list[Proposal]:
    question = example.companion.strip()
    protected = Example(question, (), ())
    words = [question[start:end] for start, end in proposer.protected_words(protected)]

    def accept(reply: Reply) -> Question:
        text = text_of(reply, question).removeprefix("Question:").strip()
        check_wording(text, question, least=0.4)
        if question.endswith(_QUESTION_MARKS) and not text.endswith(_QUESTION_MARKS):
            raise RejectedError("not a question")
        if not all(holds(text, word) for word in words):
            raise RejectedError("lost or altered a protected string")
        check_kept(text, [word for word, opens in names_in(question) if not opens])
        answers = proposer.labelled(example)
        if any(holds(text, answer) and not holds(question, answer) for answer in answers):
            raise RejectedError("gives the answer away")
        proposer.guard.check(text, question)
        proposer.relevance.check(text, question)
        return Question(text.lower() if question.islower() else text, None)

    if not folded(question) or len(question) > LONGEST_SHOWN:
        raise RejectedError(NOTHING_TO_SHOW)
    message, room = prompts.about(question, words), prompts.room_for(question)
    return [
        Proposal(prompts.REWRITE_QUESTION.request(message, sample, room), accept)
        for sample in range(proposer.count)
    ]


def propose_questions(proposer: Proposer, example: Example) -> list[Proposal]:
    """The example's own question enters the seeds, so those that share a context get others."""
    context, own = as_string(example.text), example.companion

    def accept(source: str, reply: Reply) -> Question:
        question, answer = _question_and_answer(text_of(reply, source))
        if folded(question) == folded(own):
            raise RejectedError("copies its source")
        if not folded(answer) or count_words(answer) > _LONGEST_ANSWER:
            raise RejectedError("no short answer")
        # Models give an answer a capital. The label is the context's own text.
        places = whole_matches(re.compile(re.escape(answer), re.IGNORECASE), context)
        if not places:
            raise RejectedError("answer not in the context")
        if len(places) > 1:
            raise RejectedError("answer twice in the context")
        if holds(question, answer):
            raise RejectedError("gives the answer away")
        check_script(question, source)
        proposer.guard.check(question, context)
        return Question(proposer.spelling.cased(question), places[0])

    proposals = []
    for sample, passage in enumerate(proposer.passages(example, _PASSAGE, own)):
        source = proposer.readable(example, passage)
        request = prompts.ASK.request(prompts.about(source), (own, sample), _MAX_TOKENS)
        proposals.append(Proposal(request, partial(accept, source)))
    return proposals


def _question_and_answer(text: str) -> tuple[str, str]:
    """From two headed lines, in either order."""
    lines = [_HEADED_LINE.fullmatch(line.strip()) for line in text.split("\n") if line.strip()]
    parts = {line[1].lower(): line[2] for line in lines if line}
    if not (len(lines) == len(parts) == 2 and parts["q"].endswith(_QUESTION_MARKS)):
        raise RejectedError("not a question with an answer")
    return parts["q"], parts["a"].strip(' .。"“”*')
