"""MRQA's answers. A span includes its end, and outranks the text that stands beside it."""

import re
import string
import unicodedata
from collections.abc import Iterator
from typing import Any

from augment_core.base.errors import excerpt
from augment_core.readers import values
from augment_core.readers.model import BadRecordError, Report
from augment_core.readers.shapes.offsets import MEND_ENDS, Offsets
from augment_core.text.units import Range

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
_ARTICLES = re.compile(r"\b(a|an|the)\b")
_WORDS = re.compile(r"\w+")


def accepted(row: dict[str, Any]) -> list[str]:
    """The strings that the official scorer takes. They need not occur in the context."""
    listed = values.items(values.field(row, "answers"), "answers")
    return [values.string(answer, "answers") for answer in listed]


def ranges(detected: Any, context: str, offsets: Offsets, report: Report) -> Iterator[Range]:
    ruler = offsets.ruler(context)
    for text, start, last in _detected(detected):
        span = ruler.range(start, last + 1, offsets.unit)
        if span and _spelt_alike(context[span[0] : span[1]], text):
            yield span
        elif span and _is_other_wording(context, *span, text):
            report.tally("answer", "took {} from the span, where the listed text has other words.")
            yield span
        else:
            if start >= 0 and context.startswith(text, start) and not offsets.repairs:
                raise BadRecordError(
                    f"wrong offset: the span of {excerpt(text)} should end at its last character, "
                    f"{start + len(text) - 1}, not at {last}",
                    MEND_ENDS,
                )
            yield offsets.phrase(context, text, start)


def _detected(detected: Any) -> Iterator[tuple[str, int, int]]:
    """Each occurrence's text, and its first and last character."""
    if isinstance(detected, dict):  # the Hub's copy, with parallel lists
        detected = [
            {"text": text, "char_spans": values.zipped(spans, "start", "end")}
            for text, spans in values.zipped(detected, "text", "char_spans")
        ]
    if not values.items(detected, "detected_answers"):
        raise BadRecordError("'detected_answers' is empty, and MRQA has no unanswerable questions")
    for answer in detected:
        text = values.answer_text(values.field(answer, "text"))
        spans = values.items(values.field(answer, "char_spans"), "char_spans")
        for span in spans or [None]:
            if len(values.items(span, "char_spans")) != 2:
                raise BadRecordError("each of 'char_spans' should be a start and an end")
            start, last = (values.integer(edge, "char_spans") for edge in span)
            yield text, start, last


def _spelt_alike(found: str, text: str) -> bool:
    """Whether two strings differ only in case, accents, blanks, punctuation or articles."""
    return found == text or not _spellings(found).isdisjoint(_spellings(text))


def _spellings(text: str) -> set[str]:
    plain = unicodedata.normalize("NFKD", text.casefold()).translate(_NO_PUNCTUATION)
    forms = (plain, _ARTICLES.sub("", plain))
    return {"".join(filter(str.isalnum, form)) for form in forms} - {""}


def _is_other_wording(context: str, start: int, end: int, text: str) -> bool:
    """Whether a span that differs from its text was meant so, and has not just slipped."""
    if not values.on_word_edges(context, start, end):
        return False
    words = set(_WORDS.findall(context[start:end].casefold()))
    return not words.isdisjoint(_WORDS.findall(text.casefold())) or text not in context
