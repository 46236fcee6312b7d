"""NER rows with character spans: doccano, Prodigy, Label Studio and our own."""

from collections.abc import Collection, Iterator
from typing import Any

from augment_core.errors import excerpt
from augment_core.example import Span
from augment_core.readers import values
from augment_core.readers.columns import resolve
from augment_core.readers.model import (
    BadRecordError,
    Record,
    Report,
    Row,
    Shape,
    UnusableRecordError,
)
from augment_core.readers.options import ReadOptions

_PRODIGY_MARKS = {"_input_hash", "_task_hash", "_view_id"}


def recognises(names: Collection[str], head: list[Row], options: ReadOptions) -> bool:
    """Whether rows that also list tokens keep their labels as spans, as Prodigy's do."""
    tokens = head[0].value.get("tokens")
    described = isinstance(tokens, list) and any(isinstance(token, dict) for token in tokens[:1])
    return "tokens" not in options.columns and (described or not _PRODIGY_MARKS.isdisjoint(names))


def shape(names: Collection[str], head: list[Row], options: ReadOptions, report: Report) -> Shape:
    is_prodigy = not _PRODIGY_MARKS.isdisjoint(names) or ("answer" in names and "tokens" in names)
    is_studio = isinstance(head[0].value.get("data"), dict)
    if is_studio:
        names = [*head[0].value["data"], *(name for name in names if name != "data")]
        task_key = "completions" if "completions" in names else "annotations"
        chosen = {"spans": task_key, **options.columns}
    else:
        names = [*dict.fromkeys([*names, "spans"])] if is_prodigy else names
        chosen = dict(options.columns)
    columns = resolve("ner", [name for name in names if name != "tokens"], chosen)
    repairs = report if options.repair_offsets else None

    def parse(row: dict[str, Any]) -> Record:
        if row.get("answer") in ("reject", "ignore"):
            raise UnusableRecordError(f"its annotator's answer was {row['answer']!r}")
        text = values.text(values.field(row, "data") if is_studio else row, columns["text"])
        if is_studio:
            listed = _studio_results(values.field(row, columns["spans"]), report)
        elif is_prodigy and row.get(columns["spans"]) is None:
            listed = []  # Prodigy leaves the key out
        else:
            listed = values.field(row, columns["spans"])
        if isinstance(listed, str | int):
            raise BadRecordError(
                f"{columns['spans']!r} should be a list of spans, not {excerpt(listed)}",
                "for one label per text, use --task classification",
            )
        items = values.items(listed, columns["spans"])
        spans = sorted(span for item in items for span in _spans(item, text, repairs))
        return Record(values.optional_name(row, columns["id"]) or None, text, spans)

    name = "Label Studio" if is_studio else "Prodigy" if is_prodigy else "character spans"
    return Shape(name, parse, columns, ("data", "answer") if is_studio or is_prodigy else ())


def _studio_results(annotations: Any, report: Report) -> list[Any]:
    done = [
        values.items(values.field(annotation, "result"), "result")
        for annotation in values.items(annotations, "annotations")
        if not (isinstance(annotation, dict) and annotation.get("was_cancelled"))
    ]
    if not done:
        raise UnusableRecordError("it has no finished annotation")
    if len(done) > 1:
        report.notify(
            f"{report.files[-1].name}: where a text has several annotations, the first is used."
        )
    # Relations, choices and comments stand in the same list as spans.
    return [
        values.field(result, "value")
        for result in done[0]
        if not isinstance(result, dict) or result.get("type", "labels") == "labels"
    ]


def _spans(item: Any, text: str, repairs: Report | None) -> Iterator[Span]:
    if isinstance(item, list | tuple) and len(item) == 3:
        item = dict(zip(("start", "end", "label"), item, strict=True))
    if not isinstance(item, dict):
        raise BadRecordError(f"a span should be a start, an end and a label, not {excerpt(item)}")
    start, end = (
        values.integer(values.field(item, f"{key}_offset" if f"{key}_offset" in item else key), key)
        for key in ("start", "end")
    )
    if isinstance(quoted := item.get("text"), str) and not _quotes(quoted, text[start:end]):
        if text.startswith(quoted, max(start, 0)) and repairs is None:
            raise BadRecordError(
                f"wrong offset: {excerpt(quoted)} does not end at {end}",
                "--repair-offsets mends the ends",
            )
        start, end = values.locate(text, quoted, start, repairs)
    if not 0 <= start < end <= len(text):
        raise BadRecordError(f"wrong offset: {start} to {end} is no span of {len(text)} characters")
    key = next((key for key in ("label", "labels", "type") if key in item), "label")
    labels = values.field(item, key)
    for label in labels if isinstance(labels, list) and labels else [labels]:
        yield start, end, values.name_of(label, key)


def _quotes(quoted: str, found: str) -> bool:
    # Label Studio trims what it quotes, and writes a line break as the two characters \n.
    return not quoted or found.strip() in (quoted.strip(), quoted.replace("\\n", "\n").strip())
