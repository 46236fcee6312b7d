"""Plans, and the renderer that turns one into an example. All offsets move here."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import chain
from operator import itemgetter
from typing import Any, Literal

from augment_core.example import Example, Origin, Span, Text
from augment_core.words import is_word_edge

Kept = tuple[Example, int, int]  # a range of some example's text
Piece = Kept | str  # a string is new text; among tokens, it is split at whitespace
Plan = Sequence[Piece]
Edit = tuple[int, int, Plan]  # a range, and what takes its place

# Which spans a plan must preserve. Under "all" and "count", other examples bring theirs along.
Protect = Literal["nothing", "first", "all", "count"]

_SPACE = re.compile(r"\s*")
_RANGE = itemgetter(0, 1)


class Break(str):
    """New text after which a sentence starts."""

    __slots__ = ()


class BrokenPlanError(AssertionError):
    """A method cut or lost a span that its task protects. Always a bug."""


def whole(example: Example) -> Kept:
    return example, 0, len(example.text)


def edited(example: Example, edits: Iterable[Edit], start: int = 0, end: int | None = None) -> Plan:
    """The plan that applies edits, which must not overlap, and keeps the rest."""
    plan: list[Piece] = []
    for edit_start, edit_end, pieces in sorted(edits, key=_RANGE):
        if start < edit_start:
            plan.append((example, start, edit_start))
        plan += pieces
        start = edit_end
    plan.append((example, start, len(example.text) if end is None else end))
    return plan


def entity(own: Example, plan: Plan, label: str) -> Kept:
    """A piece that holds all of `plan` as one entity."""
    made = render(own, plan, "nothing")
    return whole(made._replace(spans=[(0, len(made.text), label)]))


def render(own: Example, plan: Plan, protect: Protect, with_breaks: bool = False) -> Example:
    """Join a plan's pieces. A span comes along if it lies whole within a kept range.

    Sentence breaks come along only `with_breaks`, for a later step that needs them.
    """
    from_tokens = not isinstance(own.text, str)
    shared = protect == "all" or protect == "count"
    parts: list[Any] = []
    spans: list[Span] = []
    sources, marks = own.sources, own.marks
    length = own_spans = 0
    for piece in plan:
        if isinstance(piece, str):
            part: Text = piece.split() if from_tokens else piece
        else:
            source, start, end = piece
            part = source.text[start:end]
            if source is own:
                own_spans += _carry_spans(piece, length, spans, shared)
            else:
                if shared:
                    _carry_spans(piece, length, spans, shared)
                marks |= source.marks
                sources += source.sources
        parts.append(part)
        length += len(part)

    if len(spans) > 1:
        spans.sort()
    if _lost_a_span(own, spans, own_spans, protect):
        raise BrokenPlanError(f"a plan lost a protected span of example {own.sources[0]}")
    text = list(chain.from_iterable(parts)) if from_tokens else "".join(parts)
    if isinstance(text, str) and (glued := _glued_edges(own, plan, parts, text, spans, protect)):
        return render(own, _with_spaces(plan, parts, glued), protect, with_breaks)
    return Example(
        text,
        spans,
        sources if len(sources) == len(set(sources)) else tuple(dict.fromkeys(sources)),
        marks,
        own.summary,
        _carry_breaks(plan, parts, text) if with_breaks else None,
        None,
        None if own.origins is None else _carry_origins(plan, parts),
    )


def _glued_edges(
    own: Example, plan: Plan, parts: list[Text], text: str, spans: list[Span], protect: Protect
) -> set[int]:
    """The offsets at which a label stood at a word's edge, and now stands inside a word."""
    if protect == "count":
        return {
            new[side]
            for old, new in zip(own.spans, spans, strict=True)
            for side in (0, 1)
            if not is_word_edge(text, new[side]) and is_word_edge(str(own.text), old[side])
        }
    glued, offset = set(), 0
    for piece, part in zip(plan, parts, strict=True):
        if not isinstance(piece, str) and (piece[0] is own or protect == "all"):
            source, start, end = piece
            for edge, now in ((start, offset), (end, offset + len(part))):
                if not is_word_edge(text, now) and is_word_edge(str(source.text), edge):
                    within = (span for span in source.spans if start <= span[0] and span[1] <= end)
                    if any(edge in span[:2] for span in within):
                        glued.add(now)
        offset += len(part)
    return glued


def _with_spaces(plan: Plan, parts: list[Text], offsets: set[int]) -> Plan:
    spaced: list[Piece] = []
    offset = 0
    for piece, part in zip(plan, parts, strict=True):
        if part and offset in offsets:
            spaced.append(" ")
        spaced.append(piece)
        offset += len(part)
    return spaced


def _carry_spans(piece: Kept, offset: int, carried: list[Span], required: bool) -> int:
    source, start, end = piece
    spans, shift, count = source.spans, offset - start, 0
    for index in range(bisect_left(spans, (start,)) if start else 0, len(spans)):
        span_start, span_end, label = spans[index]
        if span_start >= end:
            break
        if span_end <= end:
            carried.append((span_start + shift, span_end + shift, label))
            count += 1
        elif required:
            raise BrokenPlanError(f"a plan cut a span of example {source.sources[0]}")
    return count


def _lost_a_span(own: Example, spans: list[Span], own_spans: int, protect: Protect) -> bool:
    if protect == "count":
        return len(spans) != len(own.spans)
    if own_spans == len(own.spans) or protect == "nothing":
        return False
    return protect == "all" or all(rank != 0 for _, _, rank in spans)


def _carry_breaks(plan: Plan, parts: list[Text], text: Text) -> list[int]:
    # A break travels with the unit before it, so editing a sentence's first word leaves it be.
    cuts: list[int] = []
    length = 0
    for piece, part in zip(plan, parts, strict=True):
        if isinstance(piece, Break):
            cuts.append(length + len(part))
        elif not isinstance(piece, str) and (breaks := piece[0].breaks):
            _, start, end = piece
            within = breaks[bisect_right(breaks, start) : bisect_right(breaks, end)]
            cuts += [cut + length - start for cut in within]
        length += len(part)
    first = 0
    if isinstance(text, str):
        first = skip_space(text, 0)
        cuts = [skip_space(text, cut) if text[cut : cut + 1].isspace() else cut for cut in cuts]
    return [cut for cut in dict.fromkeys(cuts) if first < cut < length]


def _carry_origins(plan: Plan, parts: list[Text]) -> list[Origin]:
    origins: list[Origin] = []
    for piece, part in zip(plan, parts, strict=True):
        if isinstance(piece, str) or piece[0].origins is None:
            origins += [None] * len(part)
        else:
            origins += piece[0].origins[piece[1] : piece[2]]
    return origins


def skip_space(text: str, offset: int) -> int:
    """The first offset from `offset` on that does not hold whitespace."""
    match = _SPACE.match(text, offset)
    assert match
    return match.end()
