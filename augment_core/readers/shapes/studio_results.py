"""The results in a Label Studio annotation, and the labels that they give each task."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from augment_core.readers import values
from augment_core.readers.columns import find_name
from augment_core.readers.model import MODEL_LABELLED, BadRecordError, Report, UnusableRecordError


class Result(NamedTuple):
    kind: str
    control: str  # the name of the control that made it
    field: str  # of the task's data, where that is known
    value: dict[str, Any]

    @property
    def is_region(self) -> bool:
        return self.kind.endswith("labels") or "start" in self.value


class Control(NamedTuple):
    """A kind of control on the labelling page, and how a task's labels come out of it."""

    takes: Callable[[Result], bool]  # whether a result is of this kind
    labels: Callable[[list[Result], Report], Any]  # from the results of one annotation
    of_cell: Callable[[Any], Any]  # from a cell of a flat export, which is [] if empty
    marks_spans: bool = False


def results_of(task: Any, report: Report | None) -> Iterator[Result]:
    """Those of the task's first finished annotation."""
    key = _key_of_labels(task)
    done = [
        values.items(values.field(annotation, "result"), "result")
        for annotation in values.items(values.field(task, key), key)
        if not (isinstance(annotation, dict) and annotation.get("was_cancelled"))
    ]
    if not done:
        raise UnusableRecordError("it has no finished annotation")
    if len(done) > 1 and report:
        report.note("where a text has several annotations, the first is used.")
    for result in done[0]:
        if not isinstance(result, dict):
            raise values.wrong("result", result, "a list of objects")
        kind, value = str(result.get("type", "labels")).lower(), result.get("value") or {}
        if not isinstance(value, dict):
            raise values.wrong("value", value, "an object")
        field = _field_of(result.get("to_name"), value, values.field(task, "data"))
        yield Result(kind, str(result.get("from_name", "")), field, value)


def is_task(row: dict[str, Any]) -> bool:
    has_labels = not row.keys().isdisjoint(("annotations", "completions", "predictions"))
    return has_labels and isinstance(row.get("data"), dict)


def _key_of_labels(task: Any) -> str:
    """Predictions count only in a task that we wrote of a person's labels, and that says so."""
    data = values.field(task, "data")
    if "completions" in task:
        return "completions"
    if "annotations" in task or "predictions" not in task:
        return "annotations"
    if isinstance(data, dict) and data.get(MODEL_LABELLED) is False:
        return "predictions"
    raise UnusableRecordError(
        "it has only a model's prediction; annotate it in Label Studio, and read the export"
    )


def _field_of(to_name: Any, value: dict[str, Any], data: Any) -> str:
    """`to_name` names a part of the page, which is mostly named after the field that it shows."""
    if not isinstance(data, dict):
        raise values.wrong("data", data, "an object")
    named = find_name(data, str(to_name))
    start, end, quoted = (value.get(key) for key in ("start", "end", "text"))
    if type(start) is not int or type(end) is not int or not isinstance(quoted, str):
        return named or ""
    quoting = [
        name
        for name, text in data.items()
        if isinstance(text, str) and values.is_quote_of(quoted, text[start:end])
    ]
    if len(quoting) == 1 and to_name and not named:
        return str(quoting[0])
    return named or ""


def _spans(results: list[Result], report: Report) -> list[dict[str, Any]]:
    spans = [result.value for result in results if result.kind == "labels"]
    places = {str((span.get("start"), span.get("end"))) for span in spans}
    for kind, _, _, value in results:
        if kind == "labels":
            continue
        if str((value.get("start"), value.get("end"))) not in places:
            raise unread_type(kind)
        report.tally("result", f"passed over {{}} of type {kind!r}.")  # a remark on a span
    return spans


def unread_type(kind: str) -> BadRecordError:
    return BadRecordError(
        f"it has a span of type {kind!r}, and only those of type 'labels' are read",
        "label plain text with Label Studio's <Text> and <Labels> tags",
    )


def _answers(results: list[Result], report: Report) -> list[dict[str, Any]]:
    if regions := [result for result in results if result.is_region]:
        return _spans(regions, report)
    typed = [{"text": one} for result in results for one in _typed(result)]
    if not typed:
        report.tally("task", "read {} with no answer marked as unanswerable.")
    return typed


def _typed(result: Result) -> list[Any]:
    return values.as_list(values.field(result.value, "text"))


def _choices(results: list[Result], report: Report) -> dict[str, list[Any]]:
    chosen: list[Any] = []
    for kind, _, _, value in results:
        for one in values.as_list(values.field(value, kind)):
            chosen.append(" > ".join(map(str, one)) if isinstance(one, list) else one)
    return {"choices": chosen}


def _summary(results: list[Result], report: Report) -> str:
    if not (typed := [one for result in results for one in _typed(result)]):
        raise UnusableRecordError("no summary was written for it")
    return "\n".join(values.string(one, "text") for one in typed)


def _is_region(result: Result) -> bool:
    return result.is_region


def _is_typed(result: Result) -> bool:
    return result.kind == "textarea"


def _is_answer(result: Result) -> bool:
    return result.is_region or _is_typed(result)


def _is_choice(result: Result) -> bool:
    return result.kind in ("choices", "taxonomy", "rating") and not result.is_region


def _as_it_is(cell: Any) -> Any:
    return cell


def _choices_in_cell(cell: Any) -> Any:
    return cell if isinstance(cell, dict) else {"choices": values.as_list(cell)}


def _summary_in_cell(cell: Any) -> Any:
    if cell == []:
        raise UnusableRecordError("no summary was written for it")
    return cell


ENTITIES = Control(_is_region, _spans, _as_it_is, marks_spans=True)
ANSWERS = Control(_is_answer, _answers, _as_it_is, marks_spans=True)
CHOICES = Control(_is_choice, _choices, _choices_in_cell)
SUMMARY = Control(_is_typed, _summary, _summary_in_cell)
