"""Text classification. The label belongs to the whole text, so texts never mix."""

from typing import TYPE_CHECKING

import pyarrow as pa

from augment_core.example import Example
from augment_core.ragged import Indices
from augment_core.tasks.spec import Columns, Task

if TYPE_CHECKING:
    from augment_core.corpus.store import Corpus


def _types(corpus: "Corpus") -> dict[str, pa.DataType]:
    return {"text": pa.string(), "label": corpus.kept["label"].type}


def _columns(corpus: "Corpus", rows: list[Example], positions: Indices) -> Columns:
    return {"text": [row.text for row in rows], "label": corpus.kept["label"].take(positions)}


def _labels_of(corpus: "Corpus", position: int) -> list[str]:
    label = corpus.kept["label"][position].as_py()
    names = dict(enumerate(corpus.class_labels.get("label", ())))
    labels = label if isinstance(label, list) else [label]
    return list(dict.fromkeys(str(names.get(one, one)) for one in labels))


TASK = Task(
    "classification",
    "nothing",
    _types,
    _columns,
    takes_other_text=False,
    labels_of=_labels_of,
    label_noun="class",
)
