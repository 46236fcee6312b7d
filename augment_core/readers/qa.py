"""QA rows: SQuAD, MRQA, Haystack, flat Hugging Face rows and HotpotQA."""

from collections.abc import Collection, Iterator
from typing import Any

import orjson

from augment_core.errors import excerpt, plural
from augment_core.example import Range
from augment_core.readers import hotpot, values
from augment_core.readers.columns import find_name, resolve
from augment_core.readers.model import BadRecordError, Record, Report, Row, Shape, Source
from augment_core.readers.options import ReadOptions
from augment_core.scoring.qa import normalize

_UNDERSTOOD = ("is_impossible", "context_tokens", "question_tokens", "answers", "id")


def flatten(rows: Iterator[Row], report: Report) -> Iterator[Row]:
    """One row per question, holding its article's and its paragraph's fields too."""
    return _unnest(_unnest(rows, "paragraphs", "paragraph", report), "qas", "question", report)


def _unnest(rows: Iterator[Row], key: str, part: str, report: Report) -> Iterator[Row]:
    empty = 0
    for row in rows:
        place, value, fault = row
        if fault or not isinstance(value, dict) or key not in value:
            yield row
        elif not isinstance(value[key], list):
            yield Row(place, value, f"{key!r} should be a list")
        else:
            empty += not value[key]
            shared = {name: item for name, item in value.items() if name not in (key, "id")}
            for number, inner in enumerate(value[key], 1):
                merged = {**shared, **inner} if isinstance(inner, dict) else inner
                yield Row(f"{place}, {part} {number}", merged)
    if empty:
        report.notify(f"{report.files[-1].name}: left out {plural(empty, 'text')} with no {part}.")


def shape(
    names: Collection[str], head: list[Row], source: Source, options: ReadOptions, report: Report
) -> Shape:
    if options.answers == "ignored":
        names = {*names, "answers"}
    columns = resolve("qa", names, options.columns)
    question, context, answers, title, id_ = (
        columns[role] for role in ("question", "context", "answers", "title", "id")
    )
    repairs = report if options.repair_offsets else None
    start_column = find_name(names, "answer_start") or find_name(names, "start") or "answer_start"
    is_mrqa = answers == "detected_answers"
    is_hotpot = isinstance(head[0].value.get(context), dict | list) and (
        "supporting_facts" in names or options.answers != "located"
    )

    def accepted(row: dict[str, Any]) -> list[str]:
        if is_mrqa:
            listed = values.items(values.field(row, "answers"), "answers")
            return [values.string(answer, "answers") for answer in listed]
        return [answer for answer, _ in _answers(row, answers, start_column)]

    def parse(row: dict[str, Any]) -> Record:
        fields = values.text(row, question), values.optional_name(row, title)
        text = hotpot.context(row, context) if is_hotpot else values.text(row, context)
        own_id = values.optional_name(row, id_) or None
        if options.answers != "located":
            listed = accepted(row) if options.answers == "listed" else []
            return Record(own_id, text, (), fields, {"answers": listed})
        if is_hotpot:
            ranges = [hotpot.locate(row, context, values.text(row, answers))]
        elif is_mrqa:
            ranges = list(_detected(values.field(row, answers), text, repairs))
        else:
            found = _answers(row, answers, start_column)
            ranges = [values.locate(text, answer, start, repairs) for answer, start in found]
        spans = [(start, end, rank) for rank, (start, end) in enumerate(ranges)]
        spans.sort()
        return Record(own_id, text, spans, fields)

    nested = "question" in head[0].place
    name = "HotpotQA" if is_hotpot else "MRQA" if is_mrqa else "SQuAD" if nested else "flat QA"
    return Shape(name, parse, columns, (*_UNDERSTOOD, start_column, "supporting_facts"))


def _answers(row: dict[str, Any], column: str, start_column: str) -> list[tuple[str, int | None]]:
    """Each answer's text and claimed start."""
    if row.get("is_impossible") is True and not row.get(column):
        return []
    value = values.field(row, column)
    if isinstance(value, str) and start_column not in row and value.startswith(("{", "[")):
        try:
            value = orjson.loads(value)  # a table cell that holds JSON
        except orjson.JSONDecodeError:
            raise BadRecordError(f"{column!r} is not valid JSON: {excerpt(value)}") from None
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
        texts = [item if isinstance(item, str) else values.field(item, "text") for item in value]
        starts = [item.get("answer_start") if isinstance(item, dict) else None for item in value]
    else:
        texts, starts = [value], [row.get(start_column)]
    if texts == [""] and (row.get("is_impossible") is True or starts in ([-1], ["-1"])):
        return []
    return [
        (_answer_text(text), None if start in (None, "") else values.integer(start, "answer_start"))
        for text, start in zip(texts, starts, strict=True)
    ]


def _answer_text(value: Any) -> str:
    if not (text := values.name_of(value, "answer text")):
        raise BadRecordError("an answer's text is empty")
    return text


def _detected(detected: Any, context: str, repairs: Report | None) -> Iterator[Range]:
    """MRQA's spans include their end, and match their text only after normalising."""
    if isinstance(detected, dict):  # the Hub's copy, with parallel lists
        columns = (values.items(values.field(detected, key), key) for key in ("text", "char_spans"))
        detected = [
            {"text": text, "char_spans": _pairs(spans)}
            for text, spans in zip(*columns, strict=False)
        ]
    if not values.items(detected, "detected_answers"):
        raise BadRecordError("'detected_answers' is empty, and MRQA has no unanswerable questions")
    for answer in detected:
        text = _answer_text(values.field(answer, "text"))
        spans = values.items(values.field(answer, "char_spans"), "char_spans")
        for span in spans or [None]:
            if len(values.items(span, "char_spans")) != 2:
                raise BadRecordError("each of 'char_spans' should be a start and an end")
            start, last = (values.integer(edge, "char_spans") for edge in span)
            found = context[start : last + 1] if 0 <= start <= last < len(context) else None
            if found and (found == text or normalize(found) == normalize(text)):
                yield start, last + 1
            elif start >= 0 and context.startswith(text, start) and repairs is None:
                raise BadRecordError(
                    f"wrong offset: the span of {excerpt(text)} should end at its last character, "
                    f"{start + len(text) - 1}, not at {last}",
                    "--repair-offsets mends the ends",
                )
            else:
                yield values.locate(context, text, start, repairs)


def _pairs(spans: Any) -> list[tuple[Any, Any]]:
    starts, ends = (values.items(values.field(spans, key), key) for key in ("start", "end"))
    return list(zip(starts, ends, strict=False))
