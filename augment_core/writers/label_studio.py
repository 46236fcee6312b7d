"""Tasks for Label Studio to import, with the labels as predictions for a person to correct.

Its offsets count code points, as ours do.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import IO, Any, NamedTuple
from xml.sax.saxutils import quoteattr

from augment_core.base.errors import DataError, Option
from augment_core.corpus.store import Corpus
from augment_core.readers.model import CONFIDENCE, MODEL_LABELLED, SPAN_CONFIDENCES
from augment_core.readers.shapes.ner_spans import NO_TYPE
from augment_core.tasks.classification import classes_of
from augment_core.tasks.spec import Columns, as_dicts
from augment_core.text.tags import decode
from augment_core.text.units import as_characters
from augment_core.writers.flat_json import items_of, write_list
from augment_core.writers.jsonl import refuse_bytes
from augment_core.writers.spec import Format, Target

Row = dict[str, Any]
_ANSWER = "Answer"  # the one label of an answer's span


class _Page(NamedTuple):
    """A labelling page: the texts that it shows, and a control that labels the last of them."""

    texts: tuple[str, ...]
    tag: str
    control: str  # its name
    # Takes the labels out of a row, and gives each result's value and any score of its own.
    take_results: Callable[[Row, Corpus], Iterator[Row]]
    options: str = ""  # the XML inside the control
    attributes: str = ""


def _entities(row: Row, corpus: Corpus) -> Iterator[Row]:
    for span in row.pop("spans"):
        result = _span(row["text"], span["start"], span["end"], span["label"])
        yield result | _score(span.get(CONFIDENCE))


def _tagged_entities(row: Row, corpus: Corpus) -> Iterator[Row]:
    tags, tagging = row.pop("ner_tags"), corpus.tagging
    if tagging.names:
        tags = [tagging.names[tag] for tag in tags]
    row["text"], spans = as_characters(row.pop("tokens"), decode(tags, tagging.scheme))
    confidences = iter(row.pop(SPAN_CONFIDENCES, None) or ())
    for span in spans:
        yield _span(row["text"], *span) | _score(next(confidences, None))


def _answers(row: Row, corpus: Corpus) -> Iterator[Row]:
    answers = row.pop("answers")
    for text, start in dict.fromkeys(zip(answers["text"], answers["answer_start"], strict=True)):
        yield _span(row["context"], start, start + len(text), _ANSWER)


def _summary(row: Row, corpus: Corpus) -> Iterator[Row]:
    yield {"value": {"text": [row.pop("summary")]}}


def _classes(row: Row, corpus: Corpus) -> Iterator[Row]:
    form = corpus.class_form
    if names := form.names_in({column: row.pop(column) for column in form.columns}):
        yield {"value": {"choices": names}}


def _span(text: str, start: int, end: int, label: str) -> Row:
    value = {"start": start, "end": end, "text": text[start:end], "labels": [label or NO_TYPE]}
    return {"value": value}


def _score(confidence: Any) -> Row:
    return {"score": confidence} if isinstance(confidence, float) else {}


def _page_for_entities(target: Target) -> _Page:
    corpus = target.corpus
    if corpus.tokenized and "text" in target.schema.names:
        raise DataError(
            "Label Studio gets the joined tokens as 'text', so ",
            Option("--keep", "text"),
            " has no place.",
        )
    take_results = _tagged_entities if corpus.tokenized else _entities
    options = _listed("Label", (label or NO_TYPE for label in corpus.labels))
    return _Page(("text",), "Labels", "label", take_results, options)


def _page_for_answers(target: Target) -> _Page:
    return _Page(("question", "context"), "Labels", "answer", _answers, _listed("Label", [_ANSWER]))


def _page_for_summary(target: Target) -> _Page:
    attributes = ' rows="4" editable="true" maxSubmissions="1"'
    return _Page(("document",), "TextArea", "summary", _summary, attributes=attributes)


def _page_for_classes(target: Target) -> _Page:
    choice = "multiple" if target.corpus.class_form.is_multi_label else "single"
    options = _listed("Choice", classes_of(target.corpus))
    return _Page(("text",), "Choices", "label", _classes, options, f' choice="{choice}"')


# By the role of the rows' labels. A task that has a page here lists the format as its own.
_PAGES = {
    "spans": _page_for_entities,
    "answers": _page_for_answers,
    "summary": _page_for_summary,
    "label": _page_for_classes,
}


def _prepare(target: Target) -> _Page:
    refuse_bytes(target)
    return _PAGES[target.task.schema.label_role](target)


def _listed(tag: str, names: Iterable[str]) -> str:
    return "".join(f"<{tag} value={quoteattr(name)}/>" for name in names)


def _advice(target: Target) -> str:
    page: _Page = target.prepared
    texts = "".join(f'<Text name="{name}" value="${name}"/>' for name in page.texts)
    opening = f'{page.tag} name="{page.control}" toName="{page.texts[-1]}"{page.attributes}'
    return (
        "In Label Studio, paste this under Settings > Labeling Interface > Code, and then import "
        f"the tasks:\n<View>{texts}<{opening}>{page.options}</{page.tag}></View>"
    )


def _encode(columns: Columns, target: Target) -> bytearray:
    return items_of([_task(row, target.prepared, target.corpus) for row in as_dicts(columns)])


def _task(row: Row, page: _Page, corpus: Corpus) -> Row:
    source = {"from_name": page.control, "to_name": page.texts[-1], "type": page.tag.lower()}
    results = [source | result for result in page.take_results(row, corpus)]
    prediction = {"model_version": "textmosaic", **_score(row.get(CONFIDENCE)), "result": results}
    # Always stated, so that a person's labels can be told from a model's when they are read back.
    row[MODEL_LABELLED] = bool(row.get(MODEL_LABELLED))
    return {"data": row, "predictions": [prediction]}


def _write(sink: IO[bytes], chunks: Iterable[bytes], target: Target) -> None:
    write_list(sink, chunks)
    sink.write(b"\n")


LABEL_STUDIO = Format("label-studio", (".json",), _encode, _write, _prepare, advice=_advice)
