"""xEDA: masking, deleting, inserting and swapping whole sentences."""

import numpy as np

from augment_core.methods.deletion import deletions
from augment_core.methods.spec import Context, Method
from augment_core.methods.unprotected import free_sentences
from augment_core.resources.partners import Partners
from augment_core.resources.sentences import Sentences
from augment_core.resources.tokenizer import MaskToken
from augment_core.resources.words import EditableWords
from augment_core.rows.draws import BatchDraws, Draws
from augment_core.rows.example import Example, sentences, trimmed
from augment_core.rows.plan import (
    Break,
    Edit,
    Kept,
    Plan,
    Plans,
    collect,
    edited,
    replace_ranges,
    whole,
)
from augment_core.rows.rows import END, START, Rows
from augment_core.text.units import Range


def masking(
    rows: Rows, draws: BatchDraws, context: Context, *, alpha: float = 1.0, token: str = ""
) -> Plans:
    """In each unprotected sentence, with chance alpha, mask a random number of the last words."""
    row, ranges = free_sentences(rows, context.protected_in(rows)).flat()
    words = context[EditableWords].within(rows, row, ranges)

    counts = words.sizes
    spared = counts.copy()  # how many words of each sentence stay
    for turn, turn_draws in draws.in_turns(row):
        masks = turn_draws.chance(alpha) & (counts[turn] > 0)
        spared[turn[masks]] = turn_draws[masks].below(counts[turn[masks]]) + 1

    sentence, masked = words.between(spared, counts).flat()
    return replace_ranges(rows, row[sentence], masked, context[MaskToken].text)


def xrd(rows: Rows, draws: BatchDraws, context: Context, *, alpha: float = 0.5) -> Plans:
    """With chance alpha, delete one unprotected sentence."""
    free = free_sentences(rows, context.protected_in(rows))
    chosen = np.flatnonzero(draws.chance(alpha) & (free.sizes > 0))
    first = free[chosen].item(0)
    leaves_text = first[:, END] - first[:, START] < rows.lengths[chosen]
    chosen = chosen[leaves_text]
    doomed = free[chosen].item(draws[chosen].below(free.sizes[chosen])).tolist()

    def without(example: Example, sentence: Range) -> Plan:
        ranges, protected = [trimmed(example, *sentence)], context.protected(example)
        return edited(example, deletions(example.text, ranges, protected, keep_lines=False))

    examples = rows[chosen].examples()
    return collect(rows, chosen, examples, list(map(without, examples, doomed)))


def xri(
    example: Example,
    draws: Draws,
    context: Context,
    *,
    alpha: float = 0.5,
    n: int = 3,
    partners: str = "careful",
) -> Plan | None:
    """Insert sentences from other texts. The average number inserted is `n * alpha`."""

    def a_sentence(other: Example) -> Kept:
        return other, *trimmed(other, *draws.pick(sentences(other)))

    taken: tuple[Kept, ...] = ()
    edits: list[Edit] = []
    for _ in range(n):
        if draws.chance(alpha) and (
            piece := context[Partners].borrow(
                example, draws, a_sentence, careful=partners == "careful", besides=taken
            )
        ):
            taken += (piece,)
            at = draws.pick(draws.pick(context.sentences(example)))  # a sentence's start or end
            edits.append(insertion(example, at, piece, context))
    return edited(example, edits) if edits else None


def simple_xri(
    example: Example,
    draws: Draws,
    context: Context,
    *,
    alpha: float = 0.5,
    partners: str = "careful",
) -> Plan | None:
    """With chance alpha, add a partner's whole text before or after the example."""
    if not draws.chance(alpha):
        return None
    piece = context[Partners].borrow(example, draws, whole, careful=partners == "careful")
    if piece is None:
        return None
    return edited(example, [insertion(example, draws.pick((0, len(example.text))), piece, context)])


def xrs(example: Example, draws: Draws, context: Context, *, alpha: float = 0.5) -> Plan | None:
    """With chance alpha, swap two sentences."""
    if not draws.chance(alpha) or len(ranges := context.sentences(example)) < 2:
        return None
    one, other = (trimmed(example, *sentence) for sentence in draws.sample(ranges, 2))
    return edited(
        example,
        [(*one, ((example, *other), Break())), (*other, ((example, *one), Break()))],
    )


def insertion(example: Example, at: int, piece: Kept, context: Context) -> Edit:
    if at == len(example.text):
        return at, at, (Break(context.task.separator), piece)
    starts_line = at == 0 or example.text[at - 1] == "\n"
    return at, at, (piece, Break(context.task.separator if starts_line else " "))


METHODS = (
    Method("masking", masking, "alters", (Sentences, EditableWords, MaskToken), kind="batch edit"),
    Method("xrd", xrd, "alters", (Sentences,), kind="batch edit"),
    Method("xri", xri, "borrows", (Sentences, Partners)),
    Method("simple-xri", simple_xri, "borrows", (Partners,)),
    Method("xrs", xrs, "alters", (Sentences,)),
)
