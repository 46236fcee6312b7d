"""Telling from the edges of words that a file's spans count something other than characters.

A span may be meant to cut a word, and one span may fit another unit by chance. So the whole file
decides. Strong evidence stops the run, and weaker evidence gives a notice.
"""

import re
from dataclasses import dataclass

from augment_core.base.errors import DataError, Message, Option, excerpt, plural
from augment_core.readers import values
from augment_core.readers.model import Report
from augment_core.readers.options import OFFSET_UNITS
from augment_core.readers.shapes.ruler import Ruler
from augment_core.text.units import Range
from augment_core.text.words import cuts_word

OTHER_UNITS = ("utf16", "bytes", "lf", "crlf", "tokens", "tokens-inclusive")
_MANY = 5  # spans, which do not all fit by chance
_NEARBY = 200  # characters
_RULED_OUT = 50  # spans more against a unit than for it
# Control and invisible characters, among which the edges of words mean little.
_ODD = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\u200b\u2028\ufeff]")


@dataclass
class _Case:
    """What the spans so far say of one unit."""

    unit: str
    mended: int = 0  # spans that fit in this unit, and not as characters
    proofs: int = 0  # those of them that leave no room for doubt
    misfits: int = 0  # spans that do not fit in this unit
    misplaced: int = 0  # those of them that it moved
    example: str = ""

    @property
    def counts_tokens(self) -> bool:
        return self.unit.startswith("tokens")

    @property
    def is_lost(self) -> bool:
        # Any small numbers could be tokens, so one span that cannot be is enough.
        return self.misplaced > (0 if self.counts_tokens else self.mended + _RULED_OUT)


class UnitEvidence:
    def __init__(self) -> None:
        self._cases = [_Case(unit) for unit in OTHER_UNITS]
        self._spans = 0
        self._has_tokens = False

    def add(self, ruler: Ruler, start: int, end: int) -> None:
        self._spans += 1
        self._has_tokens = self._has_tokens or ruler.has_tokens
        on_word_edges = values.on_word_edges(ruler.text, start, end)
        for case in self._cases:
            if case.is_lost:
                continue
            other = ruler.range(start, end, case.unit)
            if other == (start, end) and on_word_edges:
                continue
            if other is None or not values.on_word_edges(ruler.text, *other):
                case.misfits += 1
                if other != (start, end):
                    case.misplaced += 1
            elif not (ruler.is_on_tokens(start, end) if case.counts_tokens else on_word_edges):
                _count_mended(case, ruler, start, end, other)

    def conclude(self, report: Report) -> None:
        """Stop if another unit is all but sure. No span can then be trusted, or skipped."""
        if sure := [case for case in self._cases if self._is_sure(case)]:
            best = max(sure, key=lambda case: case.mended)
            rivals = [case for case in sure if case.counts_tokens] if best.counts_tokens else [best]
            raise DataError(
                f"its offsets seem to count {OFFSET_UNITS[best.unit]}: {best.example}. "
                f"{plural(best.mended, 'span')} would fit only that way. Give ",
                Message(" or ").join(Option("--offsets", case.unit) for case in rivals),
                " to convert them, or ",
                Option("--offsets", "chars"),
                " to take them as they are.",
            )
        if possible := [case for case in self._cases if self._is_possible(case)]:
            best = max(possible, key=lambda case: case.mended)
            report.note(
                f"{plural(best.mended, 'span')} would fit better if offsets counted "
                f"{OFFSET_UNITS[best.unit]}: {best.example}. If they do, give ",
                Option("--offsets", best.unit),
                ".",
            )

    def _is_possible(self, case: _Case) -> bool:
        if case.counts_tokens:
            return not case.is_lost and case.mended * 2 > self._spans
        return case.mended > 0

    def _is_sure(self, case: _Case) -> bool:
        if not self._is_possible(case):
            return False
        if case.counts_tokens and not self._has_tokens:
            return case.proofs >= _MANY
        is_plain = case.proofs > 0 and not case.misfits
        return is_plain or (case.proofs >= _MANY and case.mended > 2 * case.misplaced)


def _count_mended(case: _Case, ruler: Ruler, start: int, end: int, other: Range) -> None:
    text = ruler.text
    taken, meant = text[start:end], text[other[0] : other[1]]
    if end <= len(text) and taken.strip() == meant:
        return  # only a blank at its edge, as a hasty annotator leaves
    case.mended += 1
    case.example = case.example or (
        f"{start} to {end} is {excerpt(taken)}, and would be {excerpt(meant)}"
    )
    cannot_be_characters = end > len(text) or (case.counts_tokens and ruler.has_tokens)
    is_cut = cuts_word(text, start) or cuts_word(text, end)
    is_plain_text = not _ODD.search(text, max(0, start - _NEARBY), end)
    if cannot_be_characters or (is_cut and is_plain_text and _stands_alone(text, *other)):
        case.proofs += 1


def _stands_alone(text: str, start: int, end: int) -> bool:
    """Whether a range opens and closes with a letter or digit, between blanks or plain marks."""
    before, after = text[start - 1 : start] if start else "", text[end : end + 1]
    is_parted = (not before.strip() or before in '("“#@') and (
        not after.strip() or after in ".,;:!?)\"”'’"
    )
    return is_parted and text[start].isalnum() and text[end - 1].isalnum()
