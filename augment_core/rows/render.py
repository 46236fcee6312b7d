"""The renderer: it joins the pieces of a batch of plans. All offsets move here."""

from itertools import chain, pairwise
from typing import Literal

import numpy as np

from augment_core.base.errors import DataError, Option
from augment_core.base.ragged import Indices, Mask, Ragged, bounds_of, expand_ranges
from augment_core.rows.example import EDITED, LONGEST_ROW, skip_space
from augment_core.rows.plan import ENDS_SENTENCE, PLAIN, Pieces, Plans, new_text
from augment_core.rows.rows import END, LABEL, START, Objects, Rows, objects
from augment_core.text.words import is_word_edge

# Which of its row's spans a plan must preserve: none, the first answer, all of them, or their
# count. Under "all" and "count", the text of other examples brings its spans along.
Protect = Literal["nothing", "first", "all", "count"]


class BrokenPlanError(AssertionError):
    """A method cut or lost a span that its task protects. Always a bug."""


def too_long(what: str) -> DataError:
    return DataError(
        f"{what} past the limit of {LONGEST_ROW:,} characters or tokens. "
        "Use fewer tiles or steps, or give ",
        Option("--max-length"),
        ".",
    )


def render(plans: Plans, protect: Protect, *, with_breaks: bool = False) -> Rows:
    """One row for each plan. A span comes along if it lies whole within a piece.

    Sentence breaks come along only `with_breaks`, for a later step that needs them.
    """
    layout = _Layout(plans)
    texts = _texts(layout)
    spans, source_spans = _spans(layout, protect)
    if glued := _glued_pieces(layout, texts, spans, source_spans):
        return render(_with_spaces(plans, glued), protect, with_breaks=with_breaks)
    sources, marks = _sources_and_marks(layout)
    return Rows(
        texts,
        spans,
        sources,
        marks,
        plans.source_rows.companions[plans.own],
        np.full(layout.count, EDITED),
        _breaks(layout, texts) if with_breaks else None,
        _origins(layout),
        plans.source_rows.labels,
    )


def render_texts(plans: Plans) -> Objects:
    """The plans' texts alone, to measure them."""
    return _texts(_Layout(plans))


class _Layout:
    """Where each piece lands."""

    def __init__(self, plans: Plans) -> None:
        self.plans, self.pieces, self.source_rows = plans, plans.pieces, plans.source_rows
        self.count = len(plans.own)
        pieces = plans.pieces
        self.first_pieces = bounds_of(np.bincount(pieces.plan, minlength=self.count))
        # Where each piece and each row would start, if all the rows were one text.
        self.piece_bounds = bounds_of(pieces.end - pieces.start)
        self.row_bounds = self.piece_bounds[self.first_pieces]
        self.lengths = np.diff(self.row_bounds)
        # What to add to an offset in a piece's source, to get the offset in its row.
        self.shifts = self.piece_bounds[:-1] - self.row_bounds[pieces.plan] - pieces.start
        self.is_own = pieces.source == plans.own[pieces.plan]
        self.in_entity = pieces.role >= 0
        if self.lengths.max(initial=0) > LONGEST_ROW:
            raise too_long("The recipe makes a row")


def _texts(layout: _Layout) -> Objects:
    bounds = layout.first_pieces
    if (shared := layout.plans.shared_texts) is None:
        return _joined(layout, bounds[:-1], bounds[1:])
    _, distinct, places = np.unique(shared, return_index=True, return_inverse=True)
    return _joined(layout, bounds[distinct], bounds[distinct + 1])[places]


def _joined(layout: _Layout, firsts: Indices, after_lasts: Indices) -> Objects:
    """The text of each of these runs of pieces."""
    pieces, (_, chosen) = layout.pieces, expand_ranges(firsts, after_lasts)
    texts = layout.source_rows.texts[pieces.source[chosen]].tolist()
    ranges = zip(texts, pieces.start[chosen].tolist(), pieces.end[chosen].tolist(), strict=True)
    parts = [text[start:end] for text, start, end in ranges]
    bounds = bounds_of(after_lasts - firsts).tolist()
    by_row = [parts[first:last] for first, last in pairwise(bounds)]
    if layout.source_rows.holds_strings:
        return objects(map("".join, by_row))
    return objects(map(list, map(chain.from_iterable, by_row)))


def _spans(layout: _Layout, protect: Protect) -> tuple[Ragged, Indices]:
    """The rows' spans, and for each the span that it stands for: its source, start and end."""
    pieces, own = layout.pieces, layout.plans.own
    piece, found = _spans_within_pieces(layout, shared=protect in ("all", "count"))
    row, spans = pieces.plan[piece], found.copy()
    spans[:, :LABEL] += layout.shifts[piece, None]
    source_spans = np.column_stack([pieces.source[piece], found[:, :LABEL]])

    own_spans = layout.source_rows.spans[own]
    if protect == "count":
        entity_rows, entities = _entities(layout)
        row, spans = np.concatenate([row, entity_rows]), np.concatenate([spans, entities])
        order = np.lexsort((spans[:, LABEL], spans[:, END], spans[:, START], row))
        row, spans = row[order], spans[order]
        numbers, before = own_spans.flat()
        source_spans = np.column_stack([own[numbers], before[:, :LABEL]])
        is_lost = np.bincount(row, minlength=layout.count) != own_spans.sizes
    elif protect == "all":
        is_lost = np.bincount(row[layout.is_own[piece]], minlength=layout.count) != own_spans.sizes
    elif protect == "first":
        firsts = np.bincount(row[spans[:, LABEL] == 0], minlength=layout.count)
        is_lost = (firsts == 0) & (own_spans.sizes > 0)
    else:
        is_lost = np.zeros(layout.count, bool)
    if is_lost.any():
        position = layout.source_rows[own[is_lost]].positions[0]
        raise BrokenPlanError(f"a plan lost a protected span of example {position}")
    return Ragged.from_flat(row, spans, layout.count), source_spans


def _spans_within_pieces(layout: _Layout, *, shared: bool) -> tuple[Indices, Indices]:
    """Each span that comes along: its piece, and the span as its source has it."""
    pieces = layout.pieces
    carriers = np.flatnonzero((layout.is_own | shared) & ~layout.in_entity)
    spans = layout.source_rows.spans[pieces.source[carriers]]
    starts = spans.column(START)
    first, last = (starts.bisect(edge[carriers], "left") for edge in (pieces.start, pieces.end))
    numbers, found = spans.between(first, last).flat()
    piece = carriers[numbers]
    is_whole = found[:, END] <= pieces.end[piece]
    if shared and not is_whole.all():
        position = layout.source_rows[pieces.source[piece[~is_whole]]].positions[0]
        raise BrokenPlanError(f"a plan cut a span of example {position}")
    return piece[is_whole], found[is_whole]


def _entities(layout: _Layout) -> tuple[Indices, Indices]:
    """The row and the span of each `Entity`."""
    pieces, parts = layout.pieces, np.flatnonzero(layout.in_entity)
    _, firsts, counts = np.unique(pieces.role[parts], return_index=True, return_counts=True)
    first, last = parts[firsts], parts[firsts + counts - 1]
    numbers = {label: number for number, label in enumerate(layout.source_rows.labels)}
    labels = np.array([numbers[label] for label in layout.plans.entity_labels], np.intp)
    starts = pieces.start[first] + layout.shifts[first]
    ends = pieces.end[last] + layout.shifts[last]
    return pieces.plan[first], np.column_stack([starts, ends, labels])


def _glued_pieces(
    layout: _Layout, texts: Objects, spans: Ragged, source_spans: Indices
) -> list[int]:
    """The pieces before which a label's edge was a word's edge, and would now lie inside one."""
    if not layout.source_rows.holds_strings:
        return []
    row, flat = spans.flat()
    glued = set()
    for side in (START, END):
        offsets = flat[:, side]
        places = layout.row_bounds[row] + offsets
        piece = np.searchsorted(layout.piece_bounds, places, side="right") - 1
        at_seam = (layout.piece_bounds[piece] == places) & (offsets > 0)
        for index in np.flatnonzero(at_seam).tolist():
            if not is_word_edge(texts[row[index]], offsets[index]):
                source, *edges = source_spans[index]
                if is_word_edge(layout.source_rows.texts[source], edges[side]):
                    glued.add(int(piece[index]))
    return sorted(glued)


def _with_spaces(plans: Plans, before: list[int]) -> Plans:
    source_rows, pieces = plans.source_rows, plans.pieces
    space: list[Indices | int] = [pieces.plan[before], len(source_rows), 0, 1, PLAIN]
    columns = (np.insert(column, before, new) for column, new in zip(pieces, space, strict=True))
    with_space = source_rows.with_examples([new_text(source_rows, " ")])
    return Plans(with_space, plans.own, Pieces(*columns), plans.entity_labels)


def _sources_and_marks(layout: _Layout) -> tuple[Ragged, Indices]:
    """The row's own come first, and then those of the other examples that gave it text."""
    pieces, source_rows = layout.pieces, layout.source_rows
    own_sources, marks = source_rows.sources[layout.plans.own], source_rows.marks[layout.plans.own]
    gives = (source_rows.sources.sizes > 0) | (source_rows.marks > 0)
    borrowed: Mask = ~layout.is_own & gives[pieces.source]
    if not borrowed.any():
        return own_sources, marks
    rows, others = pieces.plan[borrowed], pieces.source[borrowed]
    np.bitwise_or.at(marks, rows, source_rows.marks[others])

    own_rows, own_positions = own_sources.flat()
    numbers, other_positions = source_rows.sources[others].flat()
    row = np.concatenate([own_rows, rows[numbers]])
    positions = np.concatenate([own_positions, other_positions])
    _, firsts = np.unique(row * (positions.max() + 1) + positions, return_index=True)
    firsts = firsts[np.lexsort((firsts, row[firsts]))]
    return Ragged.from_flat(row[firsts], positions[firsts], layout.count), marks


def _breaks(layout: _Layout, texts: Objects) -> Ragged:
    # A break travels with the unit before it, so editing a sentence's first word leaves it be.
    pieces = layout.pieces
    assert layout.source_rows.breaks is not None
    carriers = np.flatnonzero(~layout.in_entity)
    breaks = layout.source_rows.breaks[pieces.source[carriers]]
    first, last = (breaks.bisect(edge[carriers], "right") for edge in (pieces.start, pieces.end))
    numbers, found = breaks.between(first, last).flat()
    enders = np.flatnonzero(pieces.role == ENDS_SENTENCE)
    piece = np.concatenate([carriers[numbers], enders])
    offsets = np.concatenate([found, pieces.end[enders]]) + layout.shifts[piece]
    row = pieces.plan[piece]

    text_starts = np.zeros(layout.count, np.intp)
    if layout.source_rows.holds_strings:  # a sentence starts after the whitespace before it
        offsets = np.fromiter(map(skip_space, texts[row], offsets.tolist()), np.intp)
        text_starts = np.fromiter(map(skip_space, texts, text_starts.tolist()), np.intp)
    inside = (text_starts[row] < offsets) & (offsets < layout.lengths[row])
    row, offsets = row[inside], offsets[inside]
    _, distinct = np.unique(layout.row_bounds[row] + offsets, return_index=True)
    return Ragged.from_flat(row[distinct], offsets[distinct], layout.count)


def _origins(layout: _Layout) -> Ragged | None:
    pieces, origins = layout.pieces, layout.source_rows.origins
    if origins is None:
        return None
    _, values = origins[pieces.source].between(pieces.start, pieces.end).flat()
    return Ragged.from_sizes(values, layout.lengths)
