"""The labelled set that predictions are scored against."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import orjson

from augment_core.base.errors import DataError, plural
from augment_core.readers import read_records, refuse_bad_input
from augment_core.readers.class_form import NO_LABEL
from augment_core.readers.model import MODEL_LABELLED, Report
from augment_core.readers.options import ReadOptions
from augment_core.tasks import TASKS
from augment_core.tasks.metrics.spec import Gold, Item

__all__ = ["Gold", "Item", "gold_as_jsonl", "load_gold", "rows_of"]


def load_gold(
    inputs: Iterable[Any], options: ReadOptions, report: Report, *, labelled: bool = True
) -> Gold:
    options = replace(options, answers="listed" if labelled else "ignored")
    task = TASKS[options.task]
    items, model_labelled = [], 0
    for record in read_records(inputs, options, report):
        question = record.fields[0] if task.has_question else ""
        items.append(Item(str(record.id), record.text, task.reference_of(record), question))
        model_labelled += bool(record.kept.get(MODEL_LABELLED))
    refuse_bad_input(report, options, len(items))
    file = report.files[0]
    # `datasets` hides a test set's classes behind -1. Beside other numbers, -1 may be a class.
    if all(item.reference == str(NO_LABEL) for item in items):
        raise DataError(f"{file.name} has no labels: each is {NO_LABEL}. Score on another split.")
    if left := len(report.problems) + len(report.unusable):
        report.notify(f"{file.name}: left out {plural(left, 'record')} that cannot be scored.")
    if model_labelled:
        report.notify(
            f"{file.name} is taken for the right labels, but a model labelled "
            f"{plural(model_labelled, 'row')} of it."
        )
    if report.renamed:
        report.notify(
            f"{file.name}: {plural(report.renamed, 'repeated id')} now end in #2, #3 and so on."
        )
    return Gold(options.task, items, file.class_names, file.class_form)


def rows_of(gold: Gold) -> list[dict[str, Any]]:
    """Each item as a row: its texts, then its labels, and last its id."""
    row_of = TASKS[gold.task].metric.row_of
    return [{**row_of(item, gold), "id": item.id} for item in gold.items]


def gold_as_jsonl(gold: Gold) -> bytes:
    """A file that `score` reads. Trial folders compare these bytes, so they must never change."""
    return b"".join(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE) for row in rows_of(gold))
