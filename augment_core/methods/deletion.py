"""Which whitespace goes with a deleted word or sentence."""

from collections.abc import Sequence

from augment_core.rows.example import covered, skip_space
from augment_core.rows.plan import Edit
from augment_core.text.units import Range, Span, Text


def deletions(
    text: Text, ranges: list[Range], protected: Sequence[Span], *, keep_lines: bool = True
) -> list[Edit]:
    """Edits that remove ranges, given in order, each with one gap of whitespace beside it."""
    if not isinstance(text, str):
        return [(start, end, ()) for start, end in ranges]
    guarded = covered(len(text), protected)
    # Neighbours go as one run, so that they do not both claim the gap between them.
    runs: list[Range] = []
    for start, end in ranges:
        if runs and skip_space(text, (last_end := runs[-1][1])) >= start:
            is_free = guarded.find(1, last_end, start) < 0
            if is_free and not _line_breaks(text[last_end:start]):
                start = runs.pop()[0]
        runs.append((start, end))
    return [_with_gap(text, start, end, guarded, keep_lines) for start, end in runs]


def _with_gap(text: str, start: int, end: int, guarded: bytearray, keep_lines: bool) -> Edit:
    before, after = start, skip_space(text, end)
    while before and text[before - 1].isspace():
        before -= 1
    # The gap with the fewest line breaks goes, then one that is not empty, then the later one.
    best, chosen = None, (start, end)
    for gap_start, gap_end in ((end, after), (before, start)):
        if gap_end == 0 or gap_start == len(text) or guarded.find(1, gap_start, gap_end) >= 0:
            continue
        lines = _line_breaks(text[gap_start:gap_end])
        rank = (lines, gap_start == gap_end)
        if not (lines and keep_lines) and (best is None or rank < best):
            best, chosen = rank, (min(start, gap_start), max(end, gap_end))
    return *chosen, ()


def _line_breaks(gap: str) -> int:
    return 0 if gap == " " else len(f"{gap}.".splitlines()) - 1
