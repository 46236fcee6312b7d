"""What offsets count. Tools count UTF-16 units, bytes or tokens where we count characters."""

from collections import Counter
from collections.abc import Sequence

from augment_core.base.errors import Message, Option, excerpt, plural
from augment_core.readers.model import BadRecordError, Report
from augment_core.readers.options import OFFSET_UNITS, ReadOptions
from augment_core.readers.shapes.ruler import Ruler
from augment_core.readers.shapes.unit_evidence import OTHER_UNITS, UnitEvidence
from augment_core.text.units import Range
from augment_core.text.words import cuts_word

_REPAIR = Option("--repair-offsets", True)
_MOVE = Message(_REPAIR, " moves each to the nearest occurrence")
MEND_ENDS = Message(_REPAIR, " mends the ends")


class Offsets:
    """Places one file's labels in their texts, and gathers what shows the unit of its offsets."""

    def __init__(self, options: ReadOptions, report: Report, *, trusted: bool = False) -> None:
        self.unit = options.offsets or "chars"
        self.repairs = options.repair_offsets
        self._report = report
        self._evidence = None if options.offsets or trusted else UnitEvidence()
        self._may_cut_words = trusted or options.offsets == "chars"
        self._ruler = Ruler("")
        self._misplaced = self._spans = self._cutting = 0
        self._explained: Counter[str] = Counter()  # the misplaced phrases that a unit would place

    def ruler(self, text: str, tokens: Sequence[str] | None = None) -> Ruler:
        """Questions on one text come in a row, and share its ruler."""
        if tokens or text != self._ruler.text:
            self._ruler = Ruler(text, tokens)
        return self._ruler

    def phrase(self, text: str, phrase: str, start: int | None) -> Range:
        """Where a labelled phrase stands. A wrong offset is an error, or repaired and counted."""
        at = start
        if start is not None and self.unit != "chars":
            at = self.ruler(text).start(start, self.unit)
        if at is not None and at >= 0 and text.startswith(phrase, at):
            return at, at + len(phrase)
        if phrase not in text:
            raise BadRecordError(f"{excerpt(phrase)} does not occur in the text")
        hint = _MOVE
        if start is None or start < 0:
            fault = f"{excerpt(phrase)} has no offset"
            if (right := text.find(phrase)) != text.rfind(phrase):
                raise BadRecordError(f"{fault}, and occurs more than once")
        else:
            at = start if at is None else at
            found = excerpt(text[at : at + len(phrase)])
            fault = f"wrong offset: {excerpt(phrase)} is not at {start}, where {found} is"
            right = _nearest(text, phrase, at)
            if other := self._in_other_unit(text, phrase, start):
                unit, right = other
                fault += f". It is there if offsets count {OFFSET_UNITS[unit]}"
                hint = _convert(unit)
        if not self.repairs:
            raise BadRecordError(fault, hint)
        self._report.repaired += 1
        return right, right + len(phrase)

    def mend_end(self, ruler: Ruler, start: int, end: int, phrase: str) -> None:
        """For a phrase that starts where its span does, and does not end with it."""
        if self.repairs:
            self._report.repaired += 1
            return
        fault = f"wrong offset: {excerpt(phrase)} does not end at {end}"
        for unit in OTHER_UNITS:
            if ruler.range(start, end, unit) == (start, start + len(phrase)):
                fault += f". It does if offsets count {OFFSET_UNITS[unit]}"
                raise BadRecordError(fault, _convert(unit))
        raise BadRecordError(fault, MEND_ENDS)

    def span(self, ruler: Ruler, start: int, end: int) -> Range:
        """A span that has no quoted text to check it by. Only the edges of words can."""
        if self._evidence:
            self._evidence.add(ruler, start, end)
        if (found := ruler.range(start, end, self.unit)) is None:
            counting = "" if self.unit == "chars" else f", counting {OFFSET_UNITS[self.unit]}"
            length = plural(len(ruler.text), "character")
            raise BadRecordError(f"wrong offset: {start} to {end} is no span of {length}{counting}")
        self._spans += 1
        if any(cuts_word(ruler.text, edge) for edge in found):
            self._cutting += 1
        return found

    def conclude(self) -> None:
        if self._evidence:
            self._evidence.conclude(self._report)
        if self._cutting * 2 > self._spans and not self._may_cut_words:
            self._report.note(
                f"{self._cutting:,} of {plural(self._spans, 'span')} cut a word. Look at them with "
                "textmosaic preview; ",
                Option("--offsets"),
                " says what the offsets count.",
            )

    def _in_other_unit(self, text: str, phrase: str, start: int) -> tuple[str, int] | None:
        """A unit that places this phrase and at least half of the misplaced ones before it."""
        self._misplaced += 1
        ruler, places = self.ruler(text), {}
        for unit in OTHER_UNITS if self.unit == "chars" else ("chars",):
            if (at := ruler.start(start, unit)) is not None and text.startswith(phrase, at):
                self._explained[unit] += 1
                places[unit] = at
        best = max(places, key=self._explained.__getitem__, default=None)
        if best is None or self._explained[best] * 2 < self._misplaced:
            return None
        return best, places[best]


def _convert(unit: str) -> Message:
    return Message(Option("--offsets", unit), " converts them, and so does ", _REPAIR)


def _nearest(text: str, phrase: str, start: int) -> int:
    start = min(start, len(text))
    around = text.rfind(phrase, 0, start + len(phrase)), text.find(phrase, start)
    return min((abs(at - start), at) for at in around if at >= 0)[1]
