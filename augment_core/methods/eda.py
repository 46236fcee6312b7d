"""EDA's four word operations, kept away from protected spans."""

from augment_core.draws import Draws
from augment_core.example import Example, Range, covered
from augment_core.methods.deletion import deletions
from augment_core.methods.free_words import free_words
from augment_core.methods.spec import Context, Method
from augment_core.plan import Edit, Plan, edited
from augment_core.resources.synonyms import Synonyms, draw_synonym
from augment_core.resources.words import EditableWords, Words


def sr(
    example: Example, draws: Draws, context: Context, *, alpha: float = 0.1, synonyms: str = ""
) -> Plan | None:
    """Replace a share alpha of the words with synonyms."""
    free, count = _words_and_edits(example, context, alpha)
    choices = context[Synonyms].for_words(example, free)
    edits = [(*word, (draw_synonym(entry, draws),)) for word, entry in draws.sample(choices, count)]
    return edited(example, edits) if edits else None


def ri(
    example: Example, draws: Draws, context: Context, *, alpha: float = 0.1, synonyms: str = ""
) -> Plan | None:
    """Insert synonyms of the text's own words at random places, alpha for each word."""
    free, count = _words_and_edits(example, context, alpha)
    choices = context[Synonyms].for_words(example, free, in_place=False)
    if not choices or not count:
        return None
    edges = context[Words].of(example)
    inside = covered(len(example.text), context.protected(example), interior=True)
    places = [at for at in (*edges[::2], edges[-1]) if not inside[at]]
    edits: list[Edit] = []
    for _ in range(count if places else 0):
        at = draws.pick(places)
        synonym = draw_synonym(draws.pick(choices)[1], draws)
        edits.append((at, at, (f" {synonym}" if at == edges[-1] else f"{synonym} ",)))
    return edited(example, edits)


def rs(example: Example, draws: Draws, context: Context, *, alpha: float = 0.1) -> Plan | None:
    """Swap two random words, alpha times for each word."""
    free, count = _words_and_edits(example, context, alpha)
    if len(free) < 2 or not count:
        return None
    moved: dict[Range, Range] = {}
    for _ in range(count):
        index = draws.below(len(free))
        one, other = free[index], free[index - 1 - draws.below(len(free) - 1)]
        moved[one], moved[other] = moved.get(other, other), moved.get(one, one)
    return edited(example, [(*place, ((example, *word),)) for place, word in moved.items()])


def rd(example: Example, draws: Draws, context: Context, *, alpha: float = 0.1) -> Plan | None:
    """Delete each word with chance alpha."""
    protected = context.protected(example)
    free, total = free_words(example, context)
    doomed = [word for word in free if draws.chance(alpha)]
    if doomed and not protected and len(doomed) == total:
        doomed.pop(draws.below(len(doomed)))
    edits = deletions(example.text, doomed, protected)
    return edited(example, edits) if edits else None


def eda(
    example: Example, draws: Draws, context: Context, *, alpha: float = 0.1, synonyms: str = ""
) -> Plan | None:
    """Apply one of sr, ri, rs and rd, chosen afresh for each row."""
    if draws.chance(0.5) and context[Synonyms].serves(example):
        return draws.pick((sr, ri))(example, draws, context, alpha=alpha, synonyms=synonyms)
    return draws.pick((rs, rd))(example, draws, context, alpha=alpha)


def _words_and_edits(example: Example, context: Context, alpha: float) -> tuple[list[Range], int]:
    """The words outside protected spans, and EDA's number of edits for this text."""
    free, total = free_words(example, context)
    return free, max(1, int(alpha * total)) if alpha else 0


METHODS = (
    Method("sr", sr, "alters", (EditableWords, Synonyms)),
    Method("ri", ri, "alters", (Words, EditableWords, Synonyms)),
    Method("rs", rs, "alters", (EditableWords,)),
    Method("rd", rd, "alters", (EditableWords,)),
    Method("eda", eda, "alters", (Words, EditableWords, Synonyms)),
)
