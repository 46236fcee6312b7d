"""Text classification. The label belongs to the whole text, so texts never mix."""

from dataclasses import replace
from itertools import chain
from typing import Any

import pyarrow as pa

from augment_core.base.errors import DataError
from augment_core.base.ragged import Mask
from augment_core.corpus.store import Corpus
from augment_core.readers.class_form import CLASS_NAMES, NO_LABEL, ClassForm, is_class_number
from augment_core.readers.columns import ID_NAMES, is_intent
from augment_core.readers.model import FileReport, Record, Report
from augment_core.readers.options import Schema
from augment_core.readers.shapes import Shaper, classification, studio_results
from augment_core.rows.rows import Rows
from augment_core.tasks.defaults import Choice, Defaults, Outputs, Schedule, Student, Training
from augment_core.tasks.metrics import classes
from augment_core.tasks.spec import Columns, Task
from augment_core.tasks.suspicious import note_suspicious_labels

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
    formats=("fasttext", "classes", "spacy", "label-studio"),
    telltales=frozenset({"label", "sentiment"}),
    nests_examples=is_intent,
    has_classes=True,
)


def _types(corpus: Corpus) -> dict[str, pa.DataType]:
    labels = {name: corpus.kept[name].type for name in corpus.class_form.columns}
    return {"text": pa.string(), **labels}


def _columns(corpus: Corpus, rows: Rows, unchanged: Mask) -> Columns:
    kept = corpus.kept_at(rows.positions)
    return {"text": rows.texts.tolist(), **{name: kept[name] for name in corpus.class_form.columns}}


def _with_classes(corpus: Corpus, report: Report) -> Corpus:
    files = [file for file in report.files if file.records]
    corpus = replace(corpus, class_form=files[0].class_form)
    if CLASS_NAMES in corpus.kept:
        corpus = _with_classes_by_name(corpus, files, report)
    elif corpus.class_form.kind == "one" and all(file.is_untyped for file in files):
        corpus = replace(corpus, kept={**corpus.kept, "label": _typed(corpus.kept["label"])})
    form = corpus.class_form
    if form.names and form.kind in ("one", "list"):  # only these hold the classes' numbers
        corpus = replace(corpus, class_labels={"label": form.names})
    note_suspicious_labels(classes_of(corpus), report, can_be_parted=form == ClassForm("one"))
    return corpus


def _typed(labels: pa.Array) -> pa.Array:
    """A table cannot say that its labels are numbers. They are, if nothing is lost by it."""
    if labels.type == pa.string() and all(map(is_class_number, labels.unique().to_pylist())):
        return labels.cast(pa.int64())
    return labels


def _with_classes_by_name(corpus: Corpus, files: list[FileReport], report: Report) -> Corpus:
    """For files that state their classes in different forms. Names are what all can say."""
    rows = [
        _labels_of(corpus, position) if names is None else names
        for position, names in enumerate(corpus.kept[CLASS_NAMES].to_pylist())
    ]
    report.notify("The files state their classes in different ways, so the rows give them by name.")
    is_multi_label = any(file.class_form.is_multi_label for file in files)
    labels = rows if is_multi_label else [row[0] if row else str(NO_LABEL) for row in rows]
    replaced = (CLASS_NAMES, *corpus.class_form.columns)
    others = {name: values for name, values in corpus.kept.items() if name not in replaced}
    form = ClassForm("list" if is_multi_label else "one")
    return replace(corpus, kept={"label": pa.array(labels), **others}, class_form=form)


def classes_of(corpus: Corpus) -> list[str]:
    """The declared classes in their order, or else those of the rows, as they first occur."""
    form = corpus.class_form
    if form.names:
        return list(form.names)
    labels = corpus.kept["label"]
    if form.kind == "list":
        return list(map(str, labels.flatten().unique().to_pylist()))
    found = (form.names_in({"label": label}) for label in labels.unique().to_pylist())
    return list(dict.fromkeys(chain.from_iterable(found)))


def _labels_of(corpus: Corpus, position: int) -> list[str]:
    form = corpus.class_form
    return form.names_in({name: corpus.kept[name][position].as_py() for name in form.columns})


def _reference_of(record: Record) -> Any:
    return record.kept[CLASS_NAMES]


def _outputs(corpus: Corpus) -> Outputs:
    form, rows = corpus.class_form, [_labels_of(corpus, at) for at in range(len(corpus))]
    if not form.is_multi_label and not all(rows):
        raise DataError("The training data has rows with no label (-1). Remove them first.")
    if len(set(map(frozenset, rows))) < 2:
        raise DataError("The training data has only one class, so there is nothing to learn.")
    # Shorter numbers first, so that the classes 0 to 11 keep their own numbers.
    names = form.names or sorted(
        classes_of(corpus), key=lambda name: (len(name) if name.isdecimal() else 0, name)
    )
    return Outputs(tuple(names), form.is_multi_label, may_be_empty=not all(rows))


# With many classes, a rate that is high enough for the head can wreck the layers below it.
_CLASSIFYING = Training(
    "classifying", batch_size=16, learning_rate=1e-4, head_rate_factor=10, min_steps=160, warmup=0.1
)
_DEFAULTS = Defaults(
    converged=Schedule(
        "sentence-transformers/all-mpnet-base-v2",
        (
            # Many classes are mostly topics, which a frozen encoder tells apart as it is.
            Choice(_CLASSIFYING, most_labels=10, least_per_label=20),
            Choice(Training("frozen", epochs=4, window=384), "SentenceEncoder"),
            Choice(_CLASSIFYING),
        ),
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        compare="eda",
    ),
    # The papers train no classifier. This is their NER schedule.
    paper=Schedule.of("distilbert/distilbert-base-uncased", Training("classifying"), "eda"),
    format_2=Schedule.of("distilbert/distilbert-base-uncased", _CLASSIFYING, "eda"),
    # Of eight recipes on dev sets (five seeds), eda did best, at +0.4. Masking cost 4.5 points.
    shortlist=("eda", "eda:p=0.5", "sr", "ri", "rs", "rd"),
    shortlist_with_llm=("rewrite:k=2,p=0.5",),
    student=Student(8000, replace(_CLASSIFYING, min_steps=400)),
)

TASK = Task(
    "classification",
    "nothing",
    _types,
    _columns,
    schema=_SCHEMA,
    defaults=_DEFAULTS,
    metric=classes.METRIC,
    outputs=_outputs,
    reference_of=_reference_of,
    settle=_with_classes,
    takes_other_text=False,
    labels_of=_labels_of,
    label_noun="class",
)
