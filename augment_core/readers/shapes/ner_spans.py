"""NER rows with spans: over a text, as in doccano, Prodigy and spaCy, or over a list of tokens."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from augment_core.base.errors import DataError, Message, Option, excerpt, plural
from augment_core.readers import values
from augment_core.readers.columns import column_option, find_name
from augment_core.readers.model import TURNED_DOWN, BadRecordError, Record, Shape
from augment_core.readers.shapes.ner_tokens import tokens_of
from augment_core.readers.shapes.offsets import Offsets
from augment_core.readers.shapes.reading import Reading
from augment_core.readers.shapes.ruler import Ruler
from augment_core.text.tags import Scheme, count_evidence, encode
from augment_core.text.units import Range, Span, as_characters, overlap

# The keys under which a span may have each of its parts, best first.
USUAL_KEYS = {
    "start": ("start_offset", "start", "start_char", "startOffset", "begin"),
    "end": ("end_offset", "end", "end_char", "endOffset"),
    "label": ("label", "labels", "type", "entity_type", "entity_group", "tag", "entity"),
}
NO_TYPE = "(no type)"  # stands in for the empty type of bare B and I tags, where one is needed
GLINER_COLUMNS = ("tokenized_text", "ner")
KEY_ROLES = ("span_start", "span_end", "span_label", "span_range")  # for --column to name others


def character_shape(
    reading: Reading, columns: dict[str, str], tokens: str | None, *, may_lack_spans: bool
) -> Shape:
    """`tokens` names the column, if any, whose tokens the offsets might count."""
    offsets = Offsets(reading.options, reading.report, trusted=reading.is_our_own)

    def parse(row: dict[str, Any]) -> Record:
        text = values.text(row, columns["text"])
        ruler = offsets.ruler(text, _token_texts(row.get(tokens)) if tokens else None)
        spans = []
        if row.get(columns["spans"]) is not None or not may_lack_spans:
            for item in listed_spans(row, columns["spans"], reading):
                start, end = _place(item, ruler, offsets)
                spans += [(start, end, label) for label in labels_of(item)]
        return Record(values.optional_name(row, columns["id"]) or None, text, sorted(spans))

    return Shape("character spans", parse, columns, conclude=offsets.conclude)


def token_shape(reading: Reading, tokens: str, column: str, id_column: str) -> Shape:
    """For spans that are indices into a list of tokens, as GLiNER and SpERT have them."""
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
            return overlap(read(row)[1])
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


def listed_spans(row: dict[str, Any], column: str, reading: Reading) -> Iterator[dict[str, Any]]:
    """Each span as an object, less those that the annotator turned down."""
    listed = values.field(row, column)
    if isinstance(listed, dict) and "entities" in listed:  # spaCy's annotations, in one column
        listed = listed["entities"]
    if isinstance(listed, str | int):
        raise BadRecordError(
            f"{column!r} should be a list of spans, not {excerpt(listed)}",
            Message("for one label per text, use ", Option("--task", "classification")),
        )
    for item in values.items(listed, column):
        if isinstance(item, list | tuple) and len(item) == 3:
            item = dict(zip(("start", "end", "label"), item, strict=True))
        elif not isinstance(item, dict):
            raise BadRecordError(
                f"a span should be a start, an end and a label, not {excerpt(item)}"
            )
        elif reading.options.span_keys:
            item = _under_usual_keys(item, reading.options.span_keys)
        if item.get("answer") in TURNED_DOWN:
            reading.report.tally("span", "left out {} that the annotator rejected or ignored.")
        else:
            yield item


def _under_usual_keys(item: dict[str, Any], chosen: Mapping[str, str]) -> dict[str, Any]:
    """The span with the user's keys in place of whatever usual ones it has for the same parts."""
    keys = {role: find_name(item, key) or key for role, key in chosen.items()}
    parts = {role.removeprefix("span_"): values.field(item, key) for role, key in keys.items()}
    if "range" in parts:
        if not values.is_pair(pair := parts.pop("range")):
            raise values.wrong(keys["span_range"], pair, "a start and an end")
        parts["start"], parts["end"] = pair
    replaced = {*keys.values(), *(key for part in parts for key in USUAL_KEYS[part])}
    return {key: value for key, value in item.items() if key not in replaced} | parts


def edges_of(item: dict[str, Any]) -> Range:
    start, end = (
        values.integer(values.field(item, _key_of(edge, item)), edge) for edge in ("start", "end")
    )
    return start, end


def labels_of(item: dict[str, Any]) -> list[str]:
    key = _key_of("label", item)
    labels = values.field(item, key)
    listed = labels if isinstance(labels, list) and labels else [labels]
    return ["" if label == NO_TYPE else values.name_of(label, key) for label in listed]


def _key_of(part: str, item: dict[str, Any]) -> str:
    for key in USUAL_KEYS[part]:
        if key in item:
            return key
    advice = column_option(f"span_{part}", "KEY")
    if part != "label" and (pairs := [key for key in item if values.is_pair(item[key])]):
        advice = column_option("span_range", pairs[0])
    elif part == "start" and item.keys().isdisjoint(USUAL_KEYS["end"]):
        advice = Option("--column", {"span_start": "KEY", "span_end": "KEY"})
    raise BadRecordError(
        f"{part!r} is missing from a span, whose keys are: {', '.join(map(excerpt, item))}",
        Message("name a span's keys with ", advice),
    )


def _token_texts(tokens: Any) -> list[str] | None:
    if not isinstance(tokens, list):
        return None
    texts = [token.get("text") if isinstance(token, dict) else token for token in tokens]
    return [text for text in texts if isinstance(text, str)]


def _place(item: dict[str, Any], ruler: Ruler, offsets: Offsets) -> Range:
    start, end = edges_of(item)
    text, quoted = ruler.text, item.get("text")
    if not isinstance(quoted, str) or not quoted:
        return offsets.span(ruler, start, end)
    found = ruler.range(start, end, offsets.unit)
    if found and values.is_quote_of(quoted, text[found[0] : found[1]]):
        return found
    if offsets.unit == "chars" and start >= 0 and text.startswith(quoted, start):
        offsets.mend_end(ruler, start, end, quoted)
    return offsets.phrase(text, quoted, start)
