"""Text classification. The label belongs to the whole text, so texts never mix."""

from dataclasses import replace
from typing import Any

import pyarrow as pa

from augment_core.base.errors import DataError
from augment_core.base.ragged import Mask
from augment_core.corpus.store import Corpus
from augment_core.readers.columns import ID_NAMES, is_intent
from augment_core.readers.model import Record, Report
from augment_core.readers.options import Schema
from augment_core.readers.shapes import Shaper, classification, studio_results
from augment_core.rows.rows import Rows
from augment_core.tasks.lookalikes import note_lookalikes
from augment_core.tasks.spec import Columns, Task

_SCHEMA = Schema(
    roles={
        "text": (
            "text",
            "sentence",
            "content review tweet comment message document body",
            "utterance phrase query question example comment_text review_text tweet_text",
        ),
        "label": (
            "label",
            "labels",
            "class category sentiment intent target",
            "cats accept",
            "topic emotion polarity intent_name class_name label_name category_name",
        ),
        "id": ID_NAMES,
    },
    required=(("text", "label"),),
    text_role="text",
    label_role="label",
    shaper=Shaper(classification.shape, studio_results.CHOICES, classification.flatten),
    formats=("fasttext", "classes", "spacy"),
    telltales=frozenset({"label", "sentiment"}),
    nests_examples=is_intent,
    has_classes=True,
)


def _types(corpus: Corpus) -> dict[str, pa.DataType]:
    return {"text": pa.string(), "label": corpus.kept["label"].type}


def _columns(corpus: Corpus, rows: Rows, unchanged: Mask) -> Columns:
    return {"text": rows.texts.tolist(), "label": corpus.kept["label"].take(rows.positions)}


def _with_classes(corpus: Corpus, report: Report) -> Corpus:
    files = [file for file in report.files if file.records]
    if len({file.class_names for file in files}) > 1:
        raise DataError("The files number their labels differently. Augment each on its own.")
    labels = corpus.kept["label"]
    # A table cannot say that its labels are numbers. They are, if nothing is lost by it.
    if all(file.is_untyped for file in files) and labels.type == pa.string():
        values = labels.unique().to_pylist()
        if all(
            len(v) < 10 and v.removeprefix("-").isdecimal() and str(int(v)) == v for v in values
        ):
            labels = labels.cast(pa.int64())
    single_labels = labels.flatten() if pa.types.is_list(labels.type) else labels
    if single_labels.type == pa.string():
        note_lookalikes(single_labels.unique().to_pylist(), report)
    names = {"label": files[0].class_names} if files[0].class_names else {}
    return replace(corpus, kept={**corpus.kept, "label": labels}, class_labels=names)


def _labels_of(corpus: Corpus, position: int) -> list[str]:
    label = corpus.kept["label"][position].as_py()
    names = dict(enumerate(corpus.class_labels.get("label", ())))
    labels = label if isinstance(label, list) else [label]
    return list(dict.fromkeys(str(names.get(one, one)) for one in labels))


def _reference_of(record: Record) -> Any:
    return record.kept["label"]


TASK = Task(
    "classification",
    "nothing",
    _types,
    _columns,
    schema=_SCHEMA,
    reference_of=_reference_of,
    settle=_with_classes,
    takes_other_text=False,
    labels_of=_labels_of,
    label_noun="class",
)
