"""EDA's four word operations, kept away from protected spans."""

from augment_core.methods.deletion import deletions
from augment_core.methods.spec import Context, Method
from augment_core.methods.unprotected import free_words
from augment_core.resources.synonyms import Synonyms
from augment_core.resources.words import EditableWords, Words
from augment_core.rows.draws import Draws
from augment_core.rows.example import Example, covered
from augment_core.rows.plan import Edit, Plan, edited
from augment_core.text.units import Range


def sr(
    example: Example, draws: Draws, context: Context, *, alpha: float = 0.1, synonyms: str = ""
) -> Plan | None:
    """Replace some words with synonyms: at alpha=0.1, one word in ten."""
    table = context[Synonyms]
    if not table.serves(example):
        return None
    words = table.replaceable(example, free_words(example, context, Synonyms))
    chosen = draws.sample(words, _edit_count(example, context, alpha))
    edits = [(*word, (draws.pick(table.in_place_of(example, word)),)) for word in chosen]
    return edited(example, edits) if edits else None


def ri(
    example: Example, draws: Draws, context: Context, *, alpha: float = 0.1, synonyms: str = ""
) -> Plan | None:
    """Insert synonyms at random places: at alpha=0.1, one for every ten words."""
    table, count = context[Synonyms], _edit_count(example, context, alpha)
    if not table.serves(example) or not count:
        return None
    if not (words := free_words(example, context, Synonyms)):
        return None
    edges = context[Words].of(example)
    inside = covered(len(example.text), context.protected(example), interior=True)
    places = [at for at in (*edges[::2], edges[-1]) if not inside[at]]
    edits: list[Edit] = []
    for _ in range(count if places else 0):
        at = draws.pick(places)
        synonym = draws.pick(table.of_word(example, draws.pick(words)))
        edits.append((at, at, (f" {synonym}" if at == edges[-1] else f"{synonym} ",)))
    return edited(example, edits)


def rs(example: Example, draws: Draws, context: Context, *, alpha: float = 0.1) -> Plan | None:
    """Swap random pairs of words: at alpha=0.1, one pair for every ten words."""
    free, count = free_words(example, context), _edit_count(example, context, alpha)
    if len(free) < 2 or not count:
        return None
    moved: dict[Range, Range] = {}
    for _ in range(count):
        index = draws.below(len(free))
        back = 1 + draws.below(len(free) - 1)  # to any other word, going round past the start
        one, other = free[index], free[index - back]
        moved[one], moved[other] = moved.get(other, other), moved.get(one, one)
    return edited(example, [(*place, ((example, *word),)) for place, word in moved.items()])


def rd(example: Example, draws: Draws, context: Context, *, alpha: float = 0.1) -> Plan | None:
    """Delete each word with chance alpha."""
    protected = context.protected(example)
    doomed = draws.choose_each(free_words(example, context), alpha)
    if doomed and not protected and len(doomed) == _word_count(example, context):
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


def _edit_count(example: Example, context: Context, alpha: float) -> int:
    """EDA's number of edits for this text."""
    return max(1, int(alpha * _word_count(example, context))) if alpha else 0


def _word_count(example: Example, context: Context) -> int:
    return context[EditableWords].size_for(example) // 2


METHODS = (
    Method("sr", sr, "alters", (EditableWords, Synonyms)),
    Method("ri", ri, "alters", (Words, EditableWords, Synonyms)),
    Method("rs", rs, "alters", (EditableWords,)),
    Method("rd", rd, "alters", (EditableWords,)),
    Method("eda", eda, "alters", (Words, EditableWords, Synonyms)),
)
