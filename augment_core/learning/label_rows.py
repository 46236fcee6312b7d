"""Texts and a model's predictions as rows, in the columns that their task always has."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from augment_core.corpus.store import Corpus, store
from augment_core.learning.label_input import Texts
from augment_core.models.heads.spec import Prediction
from augment_core.models.saved import SavedModel
from augment_core.readers.class_form import ClassForm, is_class_number
from augment_core.readers.model import CONFIDENCE, MODEL_LABELLED, SPAN_CONFIDENCES, Record
from augment_core.resources.originals import rows_of
from augment_core.tasks import TASKS
from augment_core.tasks.spec import Columns

Labelled = tuple[Record, Prediction]

_DIGITS = 4  # further ones differ from one processor to the next


def rounded(confidence: float) -> float:
    return round(float(confidence), _DIGITS)


class RowMaker:
    def __init__(self, model: SavedModel, texts: Texts) -> None:
        self._task, self._kept_types = TASKS[model.task], texts.kept_types
        self._is_multi_label = model.is_multi_label
        # A model's classes are names. Where all are numbers, its training data had numbers.
        self._as_class = int if all(map(is_class_number, model.labels)) else str
        self.outline = self._outline(model, *texts.specimens)
        self.schema = self._schema()

    def columns(self, labelled: Sequence[Labelled]) -> Columns:
        corpus = self._stored(labelled)
        rows = rows_of(corpus, np.arange(len(corpus)))
        columns = self._task.columns(corpus, rows, np.zeros(len(corpus), bool))
        columns["id"] = [record.id for record, _ in labelled]
        columns[CONFIDENCE] = [rounded(found.confidence) for _, found in labelled]
        by_span = [list(map(rounded, found.span_confidences)) for _, found in labelled]
        if "spans" in columns:
            for spans, confidences in zip(columns["spans"], by_span, strict=True):
                for span, confidence in zip(spans, confidences, strict=True):
                    span[CONFIDENCE] = confidence
        elif corpus.tokenized:
            columns[SPAN_CONFIDENCES] = by_span
        columns[MODEL_LABELLED] = [True] * len(labelled)
        for name, kind in zip(self._kept_types.names, self._kept_types.types, strict=True):
            columns[name] = pa.array([record.kept.get(name) for record, _ in labelled], kind)
        if self._task.schema.has_classes:  # rows with no class at all do not show its type
            columns["label"] = columns["label"].cast(self.schema.field("label").type)
        return columns

    def _stored(self, labelled: Sequence[Labelled]) -> Corpus:
        return store((self._record(*pair) for pair in labelled), self._task.fields)

    def _record(self, record: Record, found: Prediction) -> Record:
        """A label is a class, or a text such as a summary, or else it is in the spans."""
        schema, fields = self._task.schema, record.fields
        kept: dict[str, Any] = {}
        if schema.has_classes and self._is_multi_label:
            kept["label"] = list(map(self._as_class, found.label))
        elif schema.has_classes:
            kept["label"] = self._as_class(found.label)
        elif schema.label_role in self._task.fields:
            fields = (found.label,)
        return Record(record.id, record.text, found.spans, fields, kept)

    def _outline(self, model: SavedModel, specimen: Record, *odd: Record) -> Corpus:
        """A corpus with each label that the model can give. A format prepares itself from it."""
        if self._task.schema.has_classes:
            labels = [[name] if model.is_multi_label else name for name in model.labels]
            possible = [Prediction(label, 1, 1) for label in labels]
        else:
            kinds = model.labels or (0,)  # entity types, or else the rank of a first answer
            possible = [Prediction("", 1, 1, [(0, len(specimen.text), kind)]) for kind in kinds]
            if model.spec.may_be_empty:
                possible.append(Prediction("", 1, 1))
        unlabelled = [(record, Prediction("", 1, 1)) for record in odd]
        corpus = self._stored([(specimen, found) for found in possible] + unlabelled)
        kept = {field.name: pa.nulls(len(corpus), field.type) for field in self._kept_types}
        form = ClassForm("list" if model.is_multi_label else "one")
        return replace(corpus, kept={**corpus.kept, **kept}, class_form=form)

    def _schema(self) -> pa.Schema:
        types = {**self._task.types(self.outline), "id": pa.string(), CONFIDENCE: pa.float64()}
        if "spans" in types:
            fields = [*types["spans"].value_type, pa.field(CONFIDENCE, pa.float64())]
            types["spans"] = pa.list_(pa.struct(fields))
        elif self.outline.tokenized:
            types[SPAN_CONFIDENCES] = pa.list_(pa.float64())
        return pa.schema([*types.items(), (MODEL_LABELLED, pa.bool_()), *self._kept_types])
