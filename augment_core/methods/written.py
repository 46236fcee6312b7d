"""Methods whose text a chat model wrote. Each only draws among candidates that were checked."""

from collections.abc import Sequence

import numpy as np

from augment_core.base.ragged import Indices
from augment_core.methods.options import StepOption, whole_number
from augment_core.methods.spec import Context, Method
from augment_core.methods.xeda import insertion
from augment_core.resources.sentences import Sentences
from augment_core.resources.written.candidates import NewQuestions, NewSentences, Rewrites
from augment_core.resources.written.checks import holds
from augment_core.resources.written.questions import Question
from augment_core.rows.draws import Draws
from augment_core.rows.example import MODEL_WRITTEN, Example, sentences, trimmed
from augment_core.rows.plan import Break, Kept, Piece, Plan, edited, whole
from augment_core.tasks import Task
from augment_core.text.units import Text, as_string

MODEL = StepOption(str, bool, "a model's Hub name or folder", is_input=True)
_OPTIONS = {"k": whole_number(1, 100), "check": MODEL}


def rewrite(
    example: Example, draws: Draws, context: Context, *, k: int = 4, check: str = ""
) -> Plan | Example | None:
    """Paraphrase the text with `--llm`. In QA, paraphrase the question."""
    original = context.corpus[example.sources[0]]
    if (example.text, example.companion) != (original.text, original.companion):
        return None  # an earlier rewrite or ask has taken the place of what the model saw
    if not (candidates := context[Rewrites].of(example)):
        return None
    chosen = draws.pick(candidates)
    if isinstance(chosen, Question):
        return _asking(example, chosen)
    pieces: list[Piece] = [
        part if isinstance(part, str) else (example, *part) for part in chosen.parts
    ]
    return edited(example, [(*chosen.passage, [*pieces, Break(), _marked(example, "")])])


def ask(context: Context, *, k: int = 4, check: str = "") -> Indices:
    """Add a row with a new question about the same context, written by `--llm`."""
    return np.full(len(context.corpus), 2)


def _new_question(
    example: Example, draws: Draws, context: Context, *, k: int, check: str
) -> Example | None:
    candidates = context[NewQuestions].of(example)
    return _asking(example, draws.pick(candidates)) if candidates else None


def gri(
    example: Example, draws: Draws, context: Context, *, alpha: float = 0.5, k: int = 4
) -> Plan | None:
    """With chance alpha, insert a sentence written by `--llm`."""
    if not draws.chance(alpha) or not (candidates := _sentences_for(example, context)):
        return None
    at = draws.pick(draws.pick(context.sentences(example)))
    piece = _marked(example, draws.pick(candidates))
    return edited(example, [insertion(example, at, piece, context)])


def grs(
    example: Example, draws: Draws, context: Context, *, alpha: float = 0.5, k: int = 4
) -> Plan | None:
    """With chance alpha, replace an unprotected sentence with one written by `--llm`."""
    if not draws.chance(alpha):
        return None
    free = sentences(example, without=context.protected(example))
    # With its only sentence gone, nothing of the example would be left to back its label.
    if not free or free[0] == (0, len(example.text)):
        return None
    if not (candidates := _sentences_for(example, context)):
        return None
    start, end = trimmed(example, *draws.pick(free))
    return edited(example, [(start, end, (_marked(example, draws.pick(candidates)), Break()))])


def _sentences_for(example: Example, context: Context) -> Sequence[str]:
    """An earlier step may have given the row labels that the candidates were not checked for."""
    labelled = [as_string(example.text[start:end]) for start, end, _ in example.spans]
    candidates = context[NewSentences].of(example)
    return [new for new in candidates if not any(holds(new, one) for one in labelled)]


def _asking(example: Example, question: Question) -> Example:
    spans = example.spans if question.answer is None else [(*question.answer, 0)]
    return example._replace(
        spans=spans, companion=question.text, marks=example.marks | MODEL_WRITTEN
    )


def _marked(example: Example, text: str) -> Kept:
    """New text that marks its row as model-written."""
    units: Text = text if isinstance(example.text, str) else text.split()
    return whole(Example(units, (), (), MODEL_WRITTEN))


def _needs_questions(task: Task) -> str | None:
    return None if task.has_question else "it writes questions, which only qa has"


METHODS = (
    Method(
        "rewrite",
        rewrite,
        "writes",
        (Rewrites,),
        options=_OPTIONS,
        uses_model=True,
        reads_input=True,
    ),
    Method(
        "ask",
        ask,
        "writes",
        (NewQuestions,),
        "repeat",
        _OPTIONS,
        refuses=_needs_questions,
        uses_model=True,
        reads_input=True,
        edit_copies=_new_question,
    ),
    Method("gri", gri, "writes", (NewSentences, Sentences), options=_OPTIONS, uses_model=True),
    Method("grs", grs, "alters", (NewSentences, Sentences), options=_OPTIONS, uses_model=True),
)
