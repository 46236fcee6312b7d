"""Rows of two columns: a document and its summary, or a text and its label."""

import math
from collections.abc import Collection
from typing import Any

from augment_core.readers import values
from augment_core.readers.columns import resolve
from augment_core.readers.model import BadRecordError, Record, Report, Row, Shape, Source
from augment_core.readers.options import ReadOptions


def summarization_shape(
    names: Collection[str], head: list[Row], source: Source, options: ReadOptions, report: Report
) -> Shape:
    columns = resolve("summarization", names, options.columns)

    def parse(row: dict[str, Any]) -> Record:
        document, summary = (
            values.text(row, columns["document"]),
            values.text(row, columns["summary"]),
        )
        return Record(_id(row, columns["id"], source), document, fields=(summary,))

    return Shape("", parse, columns)


def classification_shape(
    names: Collection[str], head: list[Row], source: Source, options: ReadOptions, report: Report
) -> Shape:
    columns = resolve("classification", names, options.columns)
    column = columns["label"]
    class_names = report.files[-1].class_names = options.labels or source.class_labels.get(
        column, ()
    )

    def parse(row: dict[str, Any]) -> Record:
        label = values.field(row, column)
        if isinstance(label, list):
            label = [_label(item, column, class_names) for item in label]
        else:
            label = _label(label.strip() if _is_table(source) else label, column, class_names)
        text = values.text(row, columns["text"])
        return Record(_id(row, columns["id"], source), text, kept={"label": label})

    return Shape("", parse, columns)


def _is_table(source: Source) -> bool:
    return source.container in ("CSV", "TSV")


def _id(row: dict[str, Any], column: str, source: Source) -> str | None:
    own_id = values.optional_name(row, column)
    return (own_id.strip() if _is_table(source) else own_id) or None


def _label(value: Any, column: str, class_names: tuple[str, ...]) -> Any:
    if isinstance(value, list | dict):
        raise BadRecordError(f"{column!r} holds spans, not a label", "for spans, use --task ner")
    if isinstance(value, float) and not math.isfinite(value):
        raise values.wrong(column, value, "a label")
    if value == "":
        raise BadRecordError(f"{column!r} is empty")
    if not class_names:
        return values.kept(value, column)
    number = class_names.index(value) if value in class_names else values.integer(value, column)
    if not -1 <= number < len(class_names):  # datasets writes -1 for "no label"
        raise BadRecordError(f"label {number} has no name", "check --labels")
    return number
