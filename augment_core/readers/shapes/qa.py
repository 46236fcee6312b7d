"""QA rows: SQuAD, MRQA, Haystack, flat Hugging Face rows and HotpotQA."""

from collections.abc import Collection, Iterator
from typing import Any

import orjson

from augment_core.errors import excerpt, plural
from augment_core.readers import values
from augment_core.readers.columns import find_name, resolve
from augment_core.readers.model import BadRecordError, Record, Report, Row, Shape, Source
from augment_core.readers.options import ReadOptions
from augment_core.readers.shapes import hotpot, mrqa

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
            return mrqa.accepted(row)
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
            ranges = list(mrqa.ranges(values.field(row, answers), text, report, repairs))
        else:
            found = _answers(row, answers, start_column)
            ranges = [values.locate(text, answer, start, repairs) for answer, start in found]
        spans = [(start, end, rank) for rank, (start, end) in enumerate(ranges)]
        spans.sort()
        if is_mrqa and options.keep_layout and row.get("answers") is not None:
            return Record(own_id, text, spans, fields, {"accepted_answers": mrqa.accepted(row)})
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
        (
            values.answer_text(text),
            None if start in (None, "") else values.integer(start, "answer_start"),
        )
        for text, start in zip(texts, starts, strict=True)
    ]
