"""Text classification. The label belongs to the whole text, so texts never mix."""

from typing import TYPE_CHECKING

import pyarrow as pa

from augment_core.draws import Indices
from augment_core.example import Example
from augment_core.tasks.spec import Columns, Task

if TYPE_CHECKING:
    from augment_core.corpus.store import Corpus


def _types(corpus: "Corpus") -> dict[str, pa.DataType]:
    return {"text": pa.string(), "label": corpus.kept["label"].type}


def _columns(corpus: "Corpus", rows: list[Example], positions: Indices) -> Columns:
    return {"text": [row.text for row in rows], "label": corpus.kept["label"].take(positions)}


TASK = Task("classification", "nothing", _types, _columns, takes_other_text=False)
