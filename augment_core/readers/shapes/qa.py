"""QA rows: SQuAD, MRQA, Haystack, flat Hugging Face rows and HotpotQA."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from augment_core.base.errors import DataError, Option, excerpt
from augment_core.readers import cells, values
from augment_core.readers.columns import find_name, resolve
from augment_core.readers.model import BadRecordError, Record, Report, Row, Shape
from augment_core.readers.options import ReadOptions, Schema
from augment_core.readers.shapes import hotpot, mrqa
from augment_core.readers.shapes.offsets import Offsets
from augment_core.readers.shapes.reading import Reading
from augment_core.text.units import Range, Span

# Columns that repeat what the others say, so that nothing is lost with them.
_UNDERSTOOD = (
    "is_impossible",
    "context_tokens",
    "question_tokens",
    "supporting_facts",
    "answers",
    "id",
)
_MRQA_ANSWERS = "detected_answers"
_PARTS = {"paragraphs": "paragraph", "qas": "question"}
# A cell that holds answers as JSON, unlike an answer such as "[old style] 6 May".
_OPENS_ANSWERS = re.compile(r"""\{\s*["']|\[\s*["'{\]]""")


def nests_questions(row: dict[str, Any], schema: Schema) -> bool:
    return "qas" in row or "paragraphs" in row


def flatten(rows: Iterator[Row], options: ReadOptions, report: Report) -> Iterator[Row]:
    """One row per question, holding its article's and its paragraph's fields too."""
    for row in rows:
        if isinstance(row.value, dict) and nests_questions(row.value, options.schema):
            report.files[-1].is_nested = True
            for paragraph in _unnest(row, "paragraphs", report):
                yield from _unnest(paragraph, "qas", report)
        else:
            yield row


def _unnest(row: Row, key: str, report: Report) -> Iterator[Row]:
    place, value, fault, _ = row
    if fault or not isinstance(value, dict) or key not in value:
        yield row
    elif not isinstance(value[key], list):
        yield Row(place, value, f"{key!r} should be a list")
    else:
        if not value[key]:
            report.tally("text", f"left out {{}} with no {_PARTS[key]}.")
        shared = {name: item for name, item in value.items() if name not in (key, "id")}
        for number, inner in enumerate(value[key], 1):
            merged = {**shared, **inner} if isinstance(inner, dict) else inner
            yield Row(f"{place}, {_PARTS[key]} {number}", merged)


def shape(reading: Reading) -> Shape:
    columns = _columns(reading)
    has_paragraphs = isinstance(reading.head[0].get(columns["context"]), dict | list)
    # HotpotQA's test set has no supporting facts, which only training needs.
    has_facts = "supporting_facts" in reading.names or reading.options.answers != "located"
    if has_paragraphs and has_facts:
        return _hotpot_shape(reading, columns)
    if reading.options.paragraphs == "supporting":
        asked = Option("--paragraphs", "supporting")
        reading.report.note(asked, " is not used, since it is not HotpotQA.")
    return _span_shape(reading, columns)


def _hotpot_shape(reading: Reading, columns: dict[str, str]) -> Shape:
    context, answers, needs = columns["context"], columns["answers"], reading.options.answers
    as_in_mrqa = reading.options.paragraphs == "supporting"

    def parse(row: dict[str, Any]) -> Record:
        own_id, fields = _id_and_fields(row, columns)
        if as_in_mrqa:
            row = hotpot.without_distractors(row, context)
        text = hotpot.context(row, context)
        if needs == "ignored":
            return Record(own_id, text, (), fields, {"answers": []})
        answer = values.text(row, answers)
        if needs == "located" or as_in_mrqa:
            hotpot.check_is_span(answer)
        if needs == "listed":
            return Record(own_id, text, (), fields, {"answers": [answer]})
        return Record(own_id, text, [(*hotpot.locate(row, context, answer), 0)], fields)

    return Shape("HotpotQA", parse, columns, _UNDERSTOOD)


def _span_shape(reading: Reading, columns: dict[str, str]) -> Shape:
    """For rows whose context is one text, and whose answers have offsets in it."""
    names, options, report = reading.names, reading.options, reading.report
    context, answers = columns["context"], columns["answers"]
    start_column = find_name(names, "answer_start") or find_name(names, "start") or "answer_start"
    offsets, is_mrqa = Offsets(options, report), answers == _MRQA_ANSWERS
    text = ""  # the last context, which is checked once: it may have thousands of questions

    def accepted(row: dict[str, Any]) -> list[str]:
        if is_mrqa:
            return mrqa.accepted(row)
        return [answer for answer, _ in _answers(row, answers, start_column, "")]

    def located(row: dict[str, Any]) -> list[Range]:
        if is_mrqa:
            return list(mrqa.ranges(values.field(row, answers), text, offsets, report))
        found = _answers(row, answers, start_column, text)
        return [offsets.phrase(text, answer, start) for answer, start in found]

    def parse(row: dict[str, Any]) -> Record:
        nonlocal text
        own_id, fields = _id_and_fields(row, columns)
        if not text or row.get(context) != text:
            text = values.text(row, context)
        if options.answers != "located":
            listed = accepted(row) if options.answers == "listed" else []
            return Record(own_id, text, (), fields, {"answers": listed})
        if offsets.unit == "chars" and (span := _usual_answer(row.get(answers), text)):
            return Record(own_id, text, [span], fields)
        spans = sorted((start, end, rank) for rank, (start, end) in enumerate(located(row)))
        if is_mrqa and options.keep_layout and row.get("answers") is not None:
            return Record(own_id, text, spans, fields, {"accepted_answers": mrqa.accepted(row)})
        return Record(own_id, text, spans, fields)

    name = "MRQA" if is_mrqa else "SQuAD" if report.files[-1].is_nested else "flat QA"
    return Shape(name, parse, columns, (*_UNDERSTOOD, start_column))


def _id_and_fields(
    row: dict[str, Any], columns: dict[str, str]
) -> tuple[str | None, tuple[str, str]]:
    fields = values.text(row, columns["question"]), values.optional_name(row, columns["title"])
    return values.optional_name(row, columns["id"]) or None, fields


def _columns(reading: Reading) -> dict[str, str]:
    names, options = dict(reading.names), reading.options
    if options.answers == "ignored":
        names["answers"] = None
    if options.input_format == "squad":
        names.pop(_MRQA_ANSWERS, None)
    if options.input_format == "mrqa" and _MRQA_ANSWERS not in names:
        raise DataError(
            f"it has no {_MRQA_ANSWERS!r}, so it is not MRQA. Check ", Option("--input-format"), "."
        )
    if "_task_hash" in names and "spans" in names:  # Prodigy's `answer` is its verdict
        options = replace(options, columns={"answers": "spans", **options.columns})
    return resolve(options, names)


def _usual_answer(value: Any, context: str) -> Span | None:
    """One answer, in its place, as `datasets` has it. Most rows of a large file need no more."""
    if type(value) is not dict:
        return None
    texts, starts = value.get("text"), value.get("answer_start")
    if type(texts) is not list or type(starts) is not list or not len(texts) == len(starts) == 1:
        return None
    text, start = texts[0], starts[0]
    if type(text) is not str or type(start) is not int or not text or start < 0:
        return None
    return (start, start + len(text), 0) if context.startswith(text, start) else None


def _answers(
    row: dict[str, Any], column: str, start_column: str, context: str
) -> list[tuple[str, int | None]]:
    """Each answer's text and claimed start."""
    if row.get("is_impossible") is True and not row.get(column):
        return []
    value = values.field(row, column)
    if isinstance(value, str) and start_column not in row and _OPENS_ANSWERS.match(value):
        if (decoded := cells.structure(value)) is None:
            raise BadRecordError(f"{column!r} is not valid JSON: {excerpt(value)}")
        value = decoded
    if isinstance(value, dict):
        texts, starts = values.field(value, "text"), value.get("answer_start")
        if not isinstance(texts, list):
            texts, starts = [texts], [starts]
        starts = [None] * len(texts) if starts is None else values.items(starts, "answer_start")
        if len(texts) != len(starts):
            raise BadRecordError(
                f"{len(texts)} answer texts but {len(starts)} values of answer_start"
            )
    elif isinstance(value, list):
        pairs = [_listed_answer(item, context) for item in value]
        texts, starts = [text for text, _ in pairs], [start for _, start in pairs]
    else:
        texts, starts = [value], [row.get(start_column)]
    if texts == [""] and (row.get("is_impossible") is True or starts in ([-1], ["-1"])):
        return []
    return [
        (values.answer_text(text), _start(start)) for text, start in zip(texts, starts, strict=True)
    ]


def _listed_answer(item: Any, context: str) -> tuple[Any, Any]:
    if isinstance(item, str):
        return item, None
    if not isinstance(item, dict) or "answer_start" in item or "start" not in item:
        return values.field(item, "text"), item.get("answer_start")
    # A span as annotation tools write it. Prodigy quotes no text, and Label Studio quotes loosely.
    start, quoted = values.integer(item["start"], "start"), item.get("text")
    found = context[start : values.integer(item.get("end", start), "end")]
    if quoted is None or (isinstance(quoted, str) and values.is_quote_of(quoted, found)):
        return found, start
    return quoted, start


def _start(value: Any) -> int | None:
    if type(value) is int:
        return value
    return None if value in (None, "") else values.integer(value, "answer_start")
