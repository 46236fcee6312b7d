"""The NER operations of Dai and Adel (2020)."""

from augment_core.draws import Draws
from augment_core.example import Example, Segment, segments
from augment_core.methods.spec import Context, Method
from augment_core.plan import Edit, Entity, Plan, edited
from augment_core.resources.inventory import Mentions, Tokens
from augment_core.resources.words import Words
from augment_core.words import words_in


def mention_replace(
    example: Example, draws: Draws, context: Context, *, alpha: float = 0.3
) -> Plan | None:
    """With chance alpha, each entity becomes another mention of its type from the data."""
    edits = [
        (segment.start, segment.end, (mention,))
        for segment in segments(example)
        if segment.label is not None
        and draws.chance(alpha)
        and (mention := context[Mentions].other(example, segment, draws))
    ]
    return edited(example, edits) if edits else None


def token_replace(
    example: Example, draws: Draws, context: Context, *, alpha: float = 0.3
) -> Plan | None:
    """With chance alpha, each token becomes another with the same tag from the data."""
    edges = context[Words].of(example)
    edits: list[Edit] = []
    for segment in segments(example):
        swaps: list[Edit] = [
            (*token, (other,))
            for token, tag in context[Tokens].replaceable(example, segment, edges)
            if draws.chance(alpha) and (other := context[Tokens].other(example, token, tag, draws))
        ]
        edits += _within(example, segment, swaps)
    return edited(example, edits) if edits else None


def segment_shuffle(
    example: Example, draws: Draws, context: Context, *, alpha: float = 0.3
) -> Plan | None:
    """With chance alpha, shuffle the tokens of each entity, and of each run between entities."""
    edges = context[Words].of(example)
    edits: list[Edit] = []
    for segment in segments(example):
        if draws.chance(alpha) and len(tokens := words_in(edges, *segment[:2])) > 1:
            moves = zip(tokens, draws.sample(tokens, len(tokens)), strict=True)
            edits += _within(example, segment, [(*to, ((example, *at),)) for to, at in moves])
    return edited(example, edits) if edits else None


def _within(example: Example, segment: Segment, edits: list[Edit]) -> list[Edit]:
    """Edits inside a segment, wrapped so that an entity stays one entity."""
    start, end, label = segment
    if label is None or not edits:
        return edits
    return [(start, end, (Entity(edited(example, edits, start, end), label),))]


METHODS = (
    Method("mention-replace", mention_replace, "edits entities", (Mentions,)),
    Method("token-replace", token_replace, "edits entities", (Words, Tokens)),
    Method("segment-shuffle", segment_shuffle, "edits entities", (Words,)),
)
