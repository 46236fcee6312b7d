"""Named entities, over tokens or over characters. A span's label is its type."""

from dataclasses import replace
from functools import cache
from itertools import groupby
from typing import Any

import pyarrow as pa

from augment_core.base.errors import DataError
from augment_core.base.ragged import Mask
from augment_core.corpus.store import Corpus
from augment_core.readers.columns import ID_NAMES
from augment_core.readers.model import Record, Report
from augment_core.readers.options import Schema
from augment_core.readers.shapes import Shaper, ner, ner_nested, ner_spans, studio_results
from augment_core.rows.example import Example
from augment_core.rows.rows import Rows
from augment_core.tasks.defaults import Choice, Defaults, Outputs, Schedule, Student, Training
from augment_core.tasks.metrics import entities
from augment_core.tasks.spec import Columns, Task
from augment_core.tasks.suspicious import note_suspicious_labels
from augment_core.tasks.tagging import with_tagging
from augment_core.text.tags import Scheme, decode, encode, parse_tag
from augment_core.text.units import Span
from augment_core.text.words import count_words

_SPANS = pa.list_(pa.struct({"start": pa.int32(), "end": pa.int32(), "label": pa.string()}))
_CELL_TYPES = {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}

_SCHEMA = Schema(
    roles={
        "tokens": ("tokens", "words", "tokenized_text"),
        "ner_tags": (
            "ner_tags",
            "tags ner ner_labels bio_tags",
            "labels label",
            "slots slot_labels word_labels",
        ),
        "text": ("text", "data", "sentence content", "utterance"),
        "spans": (
            "spans",
            "entities",
            "label labels",
            "annotations completions",
            "ents annotation",
        ),
        "id": ID_NAMES,
    },
    required=(("tokens", "ner_tags"), ("text", "spans"), ("text", "ner_tags"), ("tokens", "spans")),
    text_role="text",
    label_role="spans",
    shaper=Shaper(ner.shape, studio_results.ENTITIES),
    key_roles=ner_spans.KEY_ROLES,
    formats=("conll", "brat", "spacy", "label-studio"),
    telltales=frozenset({"tokens", "ner_tags", "spans", "entities"}),
    nests_examples=ner_nested.is_document,
    has_tokens=True,
)


def _types(corpus: Corpus) -> dict[str, pa.DataType]:
    if not corpus.tokenized:
        return {"text": pa.string(), "spans": _SPANS}
    tag = pa.int64() if corpus.tagging.names else pa.string()
    return {"tokens": pa.list_(pa.string()), "ner_tags": pa.list_(tag)}


def _columns(corpus: Corpus, rows: Rows, unchanged: Mask) -> Columns:
    texts, spans = rows.texts.tolist(), rows.span_lists()
    if not corpus.tokenized:
        described = [
            [{"start": start, "end": end, "label": label} for start, end, label in own]
            for own in spans
        ]
        return {"text": texts, "spans": described}
    tagging = corpus.tagging
    # An untouched sentence keeps its tags to the letter, a stray I- included.
    as_written = (unchanged & tagging.as_written).tolist()
    tags: list[Any] = [
        corpus.cells(position)["ner_tags"] if keeps else encode(len(text), own, tagging.scheme)
        for position, keeps, text, own in zip(
            rows.positions.tolist(), as_written, texts, spans, strict=True
        )
    ]
    if tagging.names:
        numbers = {name: number for number, name in enumerate(tagging.names)}
        tags = [[numbers[tag] for tag in row] for row in tags]
    return {"tokens": texts, "ner_tags": tags}


def _token_column_types(corpus: Corpus) -> dict[str, pa.DataType]:
    columns = corpus.tagging.token_columns
    return {name: pa.list_(_CELL_TYPES[column.kind]) for name, column in columns.items()}


def _token_columns(corpus: Corpus, rows: Rows, unchanged: Mask) -> Columns:
    """The carried columns that have one cell per token, moved along with their tokens."""
    cells = cache(corpus.cells)
    columns: Columns = {name: [] for name in corpus.tagging.token_columns}
    if not columns:
        return columns
    for row, is_unchanged in zip(rows.examples(), unchanged, strict=True):
        assert row.origins is not None
        for name, (kind, scheme) in corpus.tagging.token_columns.items():
            sources = {position: cells(position).get(name) for position in row.sources}
            if scheme and not is_unchanged:
                columns[name].append(_retagged(row, sources, scheme))
                continue
            filler = "_" if kind is str else None
            columns[name].append(
                [
                    source[origin[1]] if origin and (source := sources[origin[0]]) else filler
                    for origin in row.origins
                ]
            )
    return columns


def _retagged(row: Example, sources: dict[int, list[Any] | None], scheme: Scheme) -> list[str]:
    """A second tag column, such as chunks, encoded afresh so that its spans do not merge."""
    chunk_of: dict[Any, tuple[int, int, str]] = {}
    for position, tags in sources.items():
        for start, end, label in decode([tag if parse_tag(tag) else "O" for tag in tags or ()]):
            chunk_of.update({(position, at): (position, start, label) for at in range(start, end)})
    spans: list[Span] = []
    length = 0
    for chunk, run in groupby(row.origins or (), chunk_of.get):
        start, length = length, length + len(list(run))
        if chunk:
            spans.append((start, length, chunk[2]))
    return encode(length, spans, scheme)


def _settle(corpus: Corpus, report: Report) -> Corpus:
    note_suspicious_labels(corpus.labels, report)
    return with_tagging(corpus, report)


def _labels_of(corpus: Corpus, position: int) -> list[str]:
    return list(dict.fromkeys(label for _, _, label in corpus.spans_of(position)))


def _type_of_each_entity(corpus: Corpus, position: int) -> list[str]:
    return [label or ner_spans.NO_TYPE for _, _, label in corpus.spans_of(position)]


def _figures(corpus: Corpus) -> dict[str, Any]:
    bare = sum(not corpus.spans_of(position) for position in range(len(corpus)))
    scheme = {"scheme": corpus.tagging.scheme.name} if corpus.tokenized else {}
    return {"without_entities": bare, **scheme}


def _reference_of(record: Record) -> Any:
    return record.spans


def _outputs(corpus: Corpus) -> Outputs:
    if not corpus.labels:
        raise DataError("The training data has no entity, so there is nothing to learn.")
    some = range(0, len(corpus), max(1, len(corpus) // 1000))
    lengths = sorted(count_words(corpus[position].text) for position in some)
    return Outputs(tuple(corpus.labels), usual_words=lengths[len(lengths) * 3 // 4])


_TAGGING = Training("tagging", learning_rate=1e-4, min_steps=120, warmup=0.1)
_NER = replace(_TAGGING, window=128, valid_tags=True, in_parts=True)
_DEFAULTS = Defaults(
    converged=Schedule(
        "deepset/roberta-base-squad2",
        (
            Choice(
                replace(_NER, head="asking", learning_rate=5e-5, min_steps=100),
                "QuestionAnswering",
            ),
            Choice(_NER),
        ),
        "FacebookAI/xlm-roberta-base",
    ),
    paper=Schedule.of("google-bert/bert-base-uncased", Training("tagging")),
    format_2=Schedule.of("google-bert/bert-base-uncased", _TAGGING),
    shortlist=(
        *("new-names", "new-names+concat:p=0.5", "mention-replace", "token-replace"),
        *("concat:p=0.5", "mosaic", "mosaic:p=0.5", "eda:p=0.5"),
    ),
    student=Student(3000, replace(_NER, batch_size=16, learning_rate=5e-5, min_steps=300)),
)

TASK = Task(
    "ner",
    "all",
    _types,
    _columns,
    schema=_SCHEMA,
    defaults=_DEFAULTS,
    metric=entities.METRIC,
    outputs=_outputs,
    reference_of=_reference_of,
    carried_types=_token_column_types,
    carried_columns=_token_columns,
    settle=_settle,
    crops_only_around_labels=True,
    can_be_chunked=True,
    labels_of=_labels_of,
    label_noun="entity type",
    counted_of=_type_of_each_entity,
    figures=_figures,
)
