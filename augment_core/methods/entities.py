"""The NER operations of Dai and Adel (2020), and mention replacement from lists of names."""

from augment_core.methods.options import INPUT_FILE, StepOption, one_of, whole_number
from augment_core.methods.spec import Context, Method
from augment_core.methods.written import MODEL
from augment_core.resources.inventory import Mentions, Tokens
from augment_core.resources.names.tables import GrownNames, ListedNames, NameLists
from augment_core.resources.protection import Protection
from augment_core.resources.words import Words
from augment_core.rows.draws import Draws
from augment_core.rows.example import Example, Segment, covered, segments
from augment_core.rows.plan import Edit, Entity, Kept, Plan, edited
from augment_core.text.units import Range, as_string
from augment_core.text.words import words_in


def mention_replace(
    example: Example,
    draws: Draws,
    context: Context,
    *,
    alpha: float = 0.3,
    names: str = "",
    types: str = "",
    same: str = "",
) -> Plan | None:
    """Replace entities with others of the same type. Each is replaced with chance alpha."""
    alike = same == "yes" if same else bool(names)
    return _replace_mentions(example, draws, context, context[ListedNames], alpha, alike=alike)


def new_names(
    example: Example,
    draws: Draws,
    context: Context,
    *,
    alpha: float = 0.5,
    k: int = 100,
    model: str = "",
    types: str = "",
    same: str = "yes",
    save: str = "",
) -> Plan | None:
    """Like `mention-replace`, with up to k new names for each type from a language model."""
    lists = context[GrownNames]
    return _replace_mentions(example, draws, context, lists, alpha, alike=same == "yes")


def _replace_mentions(
    example: Example, draws: Draws, context: Context, lists: NameLists, alpha: float, *, alike: bool
) -> Plan | None:
    """With `alike`, a mention that comes again is given what it got the first time."""
    if not example.spans:
        return None
    drawn: dict[tuple[str, str], str | Kept | None] = {}
    pinned = _pinned(example, context)
    edits: list[Edit] = []
    for entity in segments(example, only_entities=True):
        start, end, label = entity
        if label is None or label not in lists.types or _overlaps((start, end), pinned):
            continue
        key = (label, as_string(example.text[start:end]).casefold()) if alike else (label, "")
        if not alike or key not in drawn:
            drawn[key] = None
            if draws.chance(alpha):
                name = lists.draw(example, entity, draws)
                drawn[key] = name or context[Mentions].other(example, entity, draws)
        if new := drawn[key]:
            piece = lists.written(new, example, entity) if isinstance(new, str) else new
            edits.append((start, end, (piece,)))
    return edited(example, edits) if edits else None


def token_replace(
    example: Example, draws: Draws, context: Context, *, alpha: float = 0.3
) -> Plan | None:
    """Replace tokens with others that have the same tag. Each is replaced with chance alpha."""
    edges, pinned = context[Words].of(example), _pinned(example, context)
    edits: list[Edit] = []
    for segment in segments(example):
        swaps: list[Edit] = [
            (*token, (other,))
            for token, tag in context[Tokens].replaceable(example, segment, edges)
            if not _overlaps(token, pinned)
            and draws.chance(alpha)
            and (other := context[Tokens].other(example, token, tag, draws))
        ]
        edits += _within(example, segment, swaps)
    return edited(example, edits) if edits else None


def segment_shuffle(
    example: Example, draws: Draws, context: Context, *, alpha: float = 0.3
) -> Plan | None:
    """Shuffle the words within some entities, and within some untagged stretches of text."""
    edges, pinned = context[Words].of(example), _pinned(example, context)
    edits: list[Edit] = []
    for segment in segments(example):
        if not draws.chance(alpha):
            continue
        tokens = [token for token in words_in(edges, *segment[:2]) if not _overlaps(token, pinned)]
        if len(tokens) > 1:
            moves = zip(tokens, draws.sample(tokens, len(tokens)), strict=True)
            edits += _within(example, segment, [(*to, ((example, *at),)) for to, at in moves])
    return edited(example, edits) if edits else None


def _pinned(example: Example, context: Context) -> bytearray:
    """A 1 for each character or token of a protected word. Empty if there is none."""
    ranges = context[Protection].ranges(example)
    return covered(len(example.text), ranges) if ranges else bytearray()


def _overlaps(part: Range, pinned: bytearray) -> bool:
    return 1 in pinned[part[0] : part[1]]


def _within(example: Example, segment: Segment, edits: list[Edit]) -> list[Edit]:
    """Edits inside a segment, wrapped so that an entity stays one entity."""
    start, end, label = segment
    if label is None or not edits:
        return edits
    return [(start, end, (Entity(edited(example, edits, start, end), label),))]


_NAME_OPTIONS = {
    "names": INPUT_FILE,
    "types": StepOption(str, bool, "entity types, such as PER|LOC"),
    "same": one_of("yes", "no"),
    "k": whole_number(1, 1000),
    "model": MODEL,
    "save": StepOption(str, bool, "the name of a file", decides_rows=False),
}
METHODS = (
    Method(
        "mention-replace",
        mention_replace,
        "edits entities",
        (Mentions, ListedNames),
        options=_NAME_OPTIONS,
    ),
    Method(
        "new-names",
        new_names,
        "edits entities",
        (Mentions, GrownNames),
        options=_NAME_OPTIONS,
        uses_model=True,
    ),
    Method("token-replace", token_replace, "edits entities", (Words, Tokens)),
    Method("segment-shuffle", segment_shuffle, "edits entities", (Words,)),
)
