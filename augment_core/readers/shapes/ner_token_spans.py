"""NER rows whose spans are indices into a list of tokens, as GLiNER and SpERT have them."""

from contextlib import suppress
from itertools import pairwise
from typing import Any

from augment_core.base.errors import DataError, Option, plural
from augment_core.readers import values
from augment_core.readers.model import BadRecordError, Record, Shape
from augment_core.readers.shapes.ner_spans import edges_of, labels_of, listed_spans
from augment_core.readers.shapes.ner_tokens import tokens_of
from augment_core.readers.shapes.reading import Reading
from augment_core.text.tags import Scheme, count_evidence, encode
from augment_core.text.units import Span, as_characters

GLINER_COLUMNS = ("tokenized_text", "ner")


def shape(reading: Reading, tokens: str, column: str, id_column: str) -> Shape:
    report = reading.report
    includes_end = _includes_end(reading, tokens, column)

    def read(row: dict[str, Any]) -> tuple[list[str], list[Span]]:
        words, spans = tokens_of(row, tokens), []
        for item in listed_spans(row, column, reading):
            start, given_end = edges_of(item)
            end = given_end + 1 if includes_end else given_end
            if not 0 <= start < end <= len(words):
                length = plural(len(words), "token")
                raise BadRecordError(f"wrong offset: {start} to {given_end} is no span of {length}")
            spans += [(start, end, label) for label in labels_of(item)]
        return words, sorted(spans)

    def overlaps(row: dict[str, Any]) -> bool:
        with suppress(BadRecordError), reading.report.uncounted():
            return any(one[1] > after[0] for one, after in pairwise(read(row)[1]))
        return False

    def parse_as_tags(row: dict[str, Any]) -> Record:
        words, spans = read(row)
        tags = encode(len(words), spans, Scheme())
        count_evidence(tags, spans, report.files[-1].evidence)
        return Record(reading.id_of(row, id_column), words, spans, cells={"ner_tags": tags})

    def parse_as_text(row: dict[str, Any]) -> Record:
        text, spans = as_characters(*read(row))
        return Record(reading.id_of(row, id_column), values.text({tokens: text}, tokens), spans)

    name = f"token spans, end {'included' if includes_end else 'excluded'}"
    if any(map(overlaps, reading.whole())):
        report.note("some entities overlap, which tags cannot show, so rows have text and spans.")
        return Shape(name, parse_as_text, {"id": id_column, "spans": column, "text": tokens})
    return Shape(name, parse_as_tags, {"id": id_column, "ner_tags": column, "tokens": tokens})


def _includes_end(reading: Reading, tokens: str, column: str) -> bool:
    """By the flag, by a span that only one reading allows, or by whose layout it is."""
    unit = reading.options.offsets
    if unit == "tokens-inclusive":
        return True
    if unit not in (None, "tokens"):
        raise DataError(
            "it has tokens and no text, so ", Option("--offsets", unit), " has nothing to count."
        )
    spans = only_included = only_excluded = 0
    is_spert = False
    for row in reading.whole():
        with suppress(BadRecordError), reading.report.uncounted():
            for item in listed_spans(row, column, reading):
                start, end = edges_of(item)
                spans += 1
                is_spert = "type" in item and column == "entities"
                if start == end:
                    only_included += 1
                elif end == len(values.items(row.get(tokens), tokens)):
                    only_excluded += 1
    if only_included != only_excluded:
        return only_included > only_excluded
    if (tokens, column) == GLINER_COLUMNS:
        return True
    if is_spert or unit or not spans:
        return False
    raise DataError(
        f"the spans in {column!r} count tokens, and nothing shows whether they include their end. "
        "Give ",
        Option("--offsets", "tokens"),
        " if they do not, or ",
        Option("--offsets", "tokens-inclusive"),
        " if they do.",
    )
