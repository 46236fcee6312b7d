"""CoNLL columns, laid out as the input was."""

import re
from typing import Any

from augment_core.base.errors import DataError, Option
from augment_core.readers.containers.conll import DOCUMENT_MARK
from augment_core.readers.model import MODEL_MARKS, Layout
from augment_core.rows.example import Example
from augment_core.tasks.spec import Columns, as_dicts
from augment_core.text.language import load_pipeline
from augment_core.text.tags import Scheme, encode
from augment_core.text.units import as_string, overlap
from augment_core.writers.spec import Format, Target, refuse_examples
from augment_core.writers.tokens import covering, tokenize

_UNWRITABLE = re.compile(r"[\t\r\n]|^$|^ +[^ ]|[^ ] +$").search


def _prepare(target: Target) -> None:
    corpus = target.corpus
    if others := [name for name in corpus.kept if name not in ("comments", *MODEL_MARKS)]:
        raise DataError(
            "CoNLL has no place for ",
            Option("--keep", others[0]),
            ", which has no value per token.",
        )
    refuse_examples(corpus, "CoNLL", _fault)
    if not corpus.tokenized:
        load_pipeline(target.lang, None)


def _fault(example: Example) -> str:
    text, spans = example.text, example.spans
    if any(_UNWRITABLE(label) for _, _, label in spans if label):
        return "an entity type holds a tab, a line break or an edge space"
    if DOCUMENT_MARK in as_string(text):
        return f"{DOCUMENT_MARK} would be read as the start of a document"
    if not isinstance(text, str):
        odd = next(filter(_UNWRITABLE, text), None)
        return "" if odd is None else f"the token {odd!r} would be lost among the separators"
    if overlap(spans):
        return "its entities overlap"
    return "an entity is blank" if any(text[start:end].isspace() for start, end, _ in spans) else ""


def _layout(target: Target) -> Layout:
    tagging = target.corpus.tagging
    return tagging.layout or Layout(columns=("tokens", *tagging.token_columns, "ner_tags"))


def _roles(target: Target) -> dict[str, str]:
    return {role: str(_layout(target).columns.index(role) + 1) for role in ("tokens", "ner_tags")}


def _encode(columns: Columns, target: Target) -> bytes:
    tagging, layout = target.corpus.tagging, _layout(target)
    sentences = []
    for row in as_dicts(columns):
        if not target.corpus.tokenized:
            row.update(_from_spans(row, target.lang))
        elif tagging.names:
            row["ner_tags"] = [tagging.names[tag] for tag in row["ner_tags"]]
        if layout.counter:
            name, first = layout.counter
            row[name] = range(first, first + len(row["tokens"]))
        cells = zip(*(row[name] for name in layout.columns), strict=True)
        lines = (
            layout.separator.join(["_" if c is None else str(c) for c in line]) for line in cells
        )
        sentences.append((row.get("comments") or "") + "\n".join(lines) + "\n\n")
    return "".join(sentences).encode()


def _from_spans(row: dict[str, Any], lang: str) -> dict[str, list[str]]:
    text = row["text"]
    tokens = tokenize(text, ((span["start"], span["end"]) for span in row["spans"]), lang)
    spans = [
        (*covering(tokens, span["start"], span["end"]), span["label"]) for span in row["spans"]
    ]
    return {
        "tokens": [text[start:end] for start, end in tokens],
        "ner_tags": encode(len(tokens), spans, Scheme()),
    }


CONLL = Format(
    "conll",
    (".conll", ".bio", ".iob", ".bmes", ".tsv", ".txt"),
    _encode,
    prepare=_prepare,
    roles=_roles,
    keep_layout=True,
)
