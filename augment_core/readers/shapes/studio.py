"""Label Studio's exports for every task: the full JSON, and the flat JSON-MIN and CSV."""

import re
from contextlib import suppress
from functools import partial
from typing import Any

from augment_core.base.errors import DataError, Option, excerpt
from augment_core.readers import cells, values
from augment_core.readers.columns import (
    STUDIO_MARK,
    chosen_column,
    column_option,
    find_name,
    folded,
    listing,
    usual_column,
)
from augment_core.readers.model import (
    MODEL_LABELLED,
    MODEL_MARKS,
    BadRecordError,
    UnusableRecordError,
)
from augment_core.readers.shapes.reading import Reading
from augment_core.readers.shapes.studio_results import (
    Control,
    Result,
    is_task,
    results_of,
    unread_type,
)

# Where a task was imported as a file, the export has its address in place of its text.
_UPLOAD = re.compile(
    r"((https?://[^/\s]+)?/(data/(upload|local-files)|storage-data)/|upload/\d+/"
    r"|(s3|gs|azure-blob)://)[^\n]+|https?://\S+\.txt"
)
_BOOKKEEPING = {"id", "annotator", STUDIO_MARK, "created_at", "updated_at", "lead_time"}


def adapt(reading: Reading, control: Control) -> None:
    """If the file is such an export, flatten its rows."""
    if any(map(is_task, reading.head)):
        reading.tool = "Label Studio"
        _adapt_tasks(reading, control)
    elif is_flat_export(reading):
        reading.tool = "Label Studio"
        _adapt_flat_rows(reading, control)


def is_flat_export(reading: Reading) -> bool:
    names = set(map(folded, reading.names))
    return STUDIO_MARK in names or {"annotator", "lead_time"} <= names


def _adapt_tasks(reading: Reading, control: Control) -> None:
    options, report = reading.options, reading.report
    text_role, label_role = options.schema.text_role, options.schema.label_role
    results = [result for task in reading.whole() for result in _results_if_any(task)]
    taken = [result for result in results if control.takes(result)]
    if results and not taken:
        kinds = ", ".join(sorted({repr(result.kind) for result in results}))
        raise DataError(
            f"this Label Studio export has results of type {kinds}, and none for {options.task}. "
            "Check ",
            Option("--task"),
            ".",
        )
    fields = [name for row in reading.head if is_task(row) for name in row["data"]]
    if MODEL_LABELLED in fields:
        reading.ignore_columns_not_in({*fields, *(result.control for result in taken)})
    field = _text_field(reading, text_role, taken)
    column = reading.options.columns.get(label_role, "annotations")
    name = None if control.marks_spans else _control_name(reading, label_role, taken)

    def flatten(task: Any) -> dict[str, Any]:
        _text(values.field(task, "data"), field)
        found = []
        for result in results_of(task, report):
            if result.is_region and result.field not in ("", field):
                report.tally("span", f"left out {{}} on the field {result.field!r}.")
            elif control.takes(result) and name in (None, result.control):
                found.append(result)
            else:
                named = f" from {result.control!r}" if result.control else ""
                report.tally("result", f"passed over {{}} of type {result.kind!r}{named}.")
        labels = control.labels(found, report)
        # Label Studio numbers its tasks anew, so those that we wrote go by the id that they had.
        own_id = task["data"].get("id") if MODEL_LABELLED in task["data"] else task.get("id")
        return {**_as_annotated({**task, **task["data"]}), "id": own_id, column: labels}

    reading.understood.update(("data", "annotations", "completions", "predictions"))
    reading.adapt(flatten, {text_role: field, label_role: column})


def _as_annotated(row: dict[str, Any]) -> dict[str, Any]:
    """Our marks spoke of the prediction, and an annotation is a person's."""
    if MODEL_LABELLED not in row:
        return row
    return {name: cell for name, cell in row.items() if name not in MODEL_MARKS}


def _results_if_any(task: dict[str, Any]) -> list[Result]:
    with suppress(BadRecordError):
        return list(results_of(task, None))
    return []


def _text_field(reading: Reading, role: str, results: list[Result]) -> str:
    rows = [row["data"] for row in reading.head if isinstance(row.get("data"), dict)]
    fields: dict[str, None] = {
        name: None for row in rows for name, text in row.items() if isinstance(text, str)
    }
    if chosen := reading.options.columns.get(role):
        return chosen_column(role, chosen, fields)
    labelled = [name for name in fields if any(result.field == name for result in results)]
    candidates = labelled or list(fields)
    if len(candidates) == 1:
        return candidates[0]
    if field := usual_column(reading.options.schema, role, candidates):
        return field
    raise DataError(
        f"this Label Studio export has several texts in each task. {listing(candidates)} "
        "Choose one with ",
        column_option(role),
        ".",
    )


def _control_name(reading: Reading, role: str, results: list[Result]) -> str | None:
    controls = dict.fromkeys(result.control for result in results)
    chosen = reading.options.columns.get(role)
    if control := chosen and find_name(controls, chosen):
        return control
    # A list such as A,B,C is meant for a table beside the export, with a column for each class.
    if len(controls) > 1 or (chosen and controls and "," not in chosen):
        raise DataError(
            f"in this Label Studio export, the {role} could come from "
            f"{' or '.join(map(repr, controls))}. Choose with ",
            column_option(role),
            ".",
        )
    return None


def _text(row: Any, field: str) -> str:
    text = values.text(row, field)
    if _UPLOAD.fullmatch(text):
        raise BadRecordError(
            f"{field!r} holds the address of an uploaded file, not its text: {excerpt(text)}",
            "put each file's text in the export, or import texts into Label Studio as JSON or CSV",
        )
    return text


def _adapt_flat_rows(reading: Reading, control: Control) -> None:
    """Such a row has a column for each control, but only if the annotator used that control."""
    schema, chosen = reading.options.schema, reading.options.columns
    text_role, label_role = schema.text_role, schema.label_role
    samples = {name: cell for row in reading.whole() for name, cell in row.items() if cell != ""}
    names = [name for name in {**reading.names, **samples} if folded(name) not in _BOOKKEEPING]
    field, column = (
        find_name(names, chosen[role]) if role in chosen else usual_column(schema, role, names)
        for role in (text_role, label_role)
    )
    # A control may have any name. Spans show which it is, and so does being the only column left.
    rest = [name for name in names if name != field]
    if control.marks_spans:
        rest = [name for name in rest if _holds_spans(samples.get(name))]
    if label_role not in chosen and len(rest) == 1:
        column = rest[0]
    mark = find_name(reading.names, STUDIO_MARK) or find_name(reading.names, "annotator")
    if field and column and mark:
        flatten = partial(_flat_row, control, field, column, mark)
        reading.adapt(flatten, {text_role: field, label_role: column})


def _holds_spans(cell: Any) -> bool:
    spans = cells.structure(cell) or cell
    return isinstance(spans, list) and any(isinstance(span, dict) for span in spans)


def _flat_row(control: Control, field: str, column: str, mark: str, row: Any) -> dict[str, Any]:
    """`mark` names a column that is filled once the text is annotated."""
    _text(row, field)
    given = row.get(column)
    if given in (None, ""):
        if row.get(mark) in (None, ""):
            raise UnusableRecordError("it has no finished annotation")
        given = []
    elif (decoded := cells.structure(given)) is not None:
        given = decoded
    for span in given if isinstance(given, list) else ():
        kinds = [key for key in span if key.endswith("labels")] if isinstance(span, dict) else []
        if kinds and "labels" not in kinds:
            raise unread_type(kinds[0])
    return {**_as_annotated(row), column: control.of_cell(given)}
