"""Which whitespace goes with a deleted word or sentence."""

from augment_core.example import Text, skip_space
from augment_core.plan import Edit


def deletion(text: Text, start: int, end: int, guarded: bytearray, *, keep_lines: bool) -> Edit:
    """An edit that removes the range and one gap beside it, sparing line breaks if it can."""
    if not isinstance(text, str):
        return start, end, ()
    before, after = start, skip_space(text, end)
    while before and text[before - 1].isspace():
        before -= 1
    gaps = [
        (lines, gap_start == gap_end, -gap_start, gap_end)
        for gap_start, gap_end in ((before, start), (end, after))
        if gap_end > 0 and gap_start < len(text) and guarded.find(1, gap_start, gap_end) < 0
        if not (lines := _line_breaks(text[gap_start:gap_end])) or not keep_lines
    ]
    if not gaps:
        return start, end, ()
    _, _, negated_start, gap_end = min(gaps)
    return min(start, -negated_start), max(end, gap_end), ()


def _line_breaks(gap: str) -> int:
    return 0 if gap == " " else len(f"{gap}.".splitlines()) - 1
