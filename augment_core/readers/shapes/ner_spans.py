"""NER rows with spans over a text: doccano, Prodigy, Label Studio, spaCy, Rasa and our own."""

from collections.abc import Iterator
from typing import Any

from augment_core.base.errors import excerpt
from augment_core.readers import values
from augment_core.readers.model import BadRecordError, Record, Report, Shape
from augment_core.readers.shapes.offsets import Offsets
from augment_core.readers.shapes.reading import Reading
from augment_core.readers.shapes.ruler import Ruler
from augment_core.text.units import Range

_LABEL_KEYS = ("label", "labels", "type", "entity_type", "entity_group", "tag", "entity")
_EDGE_KEYS = {
    "start": ("start_offset", "start", "start_char", "startOffset", "begin"),
    "end": ("end_offset", "end", "end_char", "endOffset"),
}


def shape(
    reading: Reading, columns: dict[str, str], tokens: str | None, *, may_lack_spans: bool
) -> Shape:
    """`tokens` names the column, if any, whose tokens the offsets might count."""
    offsets = Offsets(reading.options, reading.report, trusted=reading.is_our_own)

    def parse(row: dict[str, Any]) -> Record:
        text = values.text(row, columns["text"])
        ruler = offsets.ruler(text, _token_texts(row.get(tokens)) if tokens else None)
        spans = []
        if row.get(columns["spans"]) is not None or not may_lack_spans:
            for item in listed_spans(row, columns["spans"], reading.report):
                start, end = _place(item, ruler, offsets)
                spans += [(start, end, label) for label in labels_of(item)]
        return Record(values.optional_name(row, columns["id"]) or None, text, sorted(spans))

    return Shape("character spans", parse, columns, conclude=offsets.conclude)


def listed_spans(row: dict[str, Any], column: str, report: Report) -> Iterator[dict[str, Any]]:
    """Each span as an object, less those that the annotator turned down."""
    listed = values.field(row, column)
    if isinstance(listed, dict) and "entities" in listed:  # spaCy's annotations, in one column
        listed = listed["entities"]
    if isinstance(listed, str | int):
        raise BadRecordError(
            f"{column!r} should be a list of spans, not {excerpt(listed)}",
            "for one label per text, use --task classification",
        )
    for item in values.items(listed, column):
        if isinstance(item, list | tuple) and len(item) == 3:
            item = dict(zip(("start", "end", "label"), item, strict=True))
        if not isinstance(item, dict):
            raise BadRecordError(
                f"a span should be a start, an end and a label, not {excerpt(item)}"
            )
        if item.get("answer") in ("reject", "ignore"):
            report.tally("span", "left out {} that the annotator rejected or ignored.")
        else:
            yield item


def edges_of(item: dict[str, Any]) -> Range:
    start, end = (
        values.integer(values.field(item, next((key for key in keys if key in item), edge)), edge)
        for edge, keys in _EDGE_KEYS.items()
    )
    return start, end


def labels_of(item: dict[str, Any]) -> list[str]:
    key = next((key for key in _LABEL_KEYS if key in item), "label")
    labels = values.field(item, key)
    listed = labels if isinstance(labels, list) and labels else [labels]
    return [values.name_of(label, key) for label in listed]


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
