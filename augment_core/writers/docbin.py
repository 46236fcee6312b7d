"""spaCy's DocBin, which `spacy train` takes. Columns that it has no place for go in `user_data`."""

from bisect import bisect_left
from collections.abc import Iterable
from itertools import pairwise
from typing import IO, Any, NamedTuple

from augment_core.base import json_text
from augment_core.base.errors import DataError
from augment_core.corpus.store import Corpus
from augment_core.tasks.classification import classes_of
from augment_core.tasks.spec import Columns, as_dicts
from augment_core.text.language import load_pipeline
from augment_core.text.tags import decode
from augment_core.text.units import Range, Span
from augment_core.writers.jsonl import refuse_bytes
from augment_core.writers.spec import Format, Target
from augment_core.writers.tokens import tokenize

_SPAN_GROUP = "sc"  # where spaCy's span categorizer looks


class _Labels(NamedTuple):
    classes: list[str]  # for classification
    overlap: bool  # whether any text has spans that `doc.ents` cannot hold together


def _prepare(target: Target) -> _Labels:
    corpus, overlap = target.corpus, False
    refuse_bytes(target)
    for position in range(len(corpus)):
        spans = corpus.spans_of(position)
        if not all(label for _, _, label in spans):
            raise _cannot_hold(corpus, position, "an entity has no type")
        if corpus.tokenized and not all(corpus[position].text):
            raise _cannot_hold(corpus, position, "a token is empty")
        overlap = overlap or any(before[1] > after[0] for before, after in pairwise(spans))
    if not corpus.tokenized:
        load_pipeline(target.lang, None)
    is_ner = corpus.tokenized or "spans" in target.schema.names
    return _Labels([] if is_ner else _classes(corpus), overlap)


def _cannot_hold(corpus: Corpus, position: int, fault: str) -> DataError:
    name = corpus.ids.string(position)
    return DataError(f"spaCy cannot hold id {name!r}: {fault}. Try --format jsonl.")


def _classes(corpus: Corpus) -> list[str]:
    return list(corpus.class_form.names) or sorted(classes_of(corpus))


def _new_docbin() -> Any:
    from spacy.tokens import DocBin

    return DocBin(attrs=["ENT_IOB", "ENT_TYPE"], store_user_data=True)


def _encode(columns: Columns, target: Target) -> bytes:
    from spacy.vocab import Vocab

    docs, vocab = _new_docbin(), Vocab()
    for row in as_dicts(columns):
        if target.corpus.tokenized:
            doc = _from_tokens(row, vocab, target)
        elif target.prepared.classes:
            doc = _from_label(row, vocab, target)
        else:
            doc = _from_spans(row, vocab, target)
        # The text and the spans have left the row. Tags and labels stay, to keep their spelling.
        doc.user_data.update(json_text.as_json_value(row))
        docs.add(doc)
    return bytes(docs.to_bytes())


def _write(sink: IO[bytes], batches: Iterable[bytes], target: Target) -> None:
    docs = _new_docbin()
    for batch in batches:
        docs.merge(_new_docbin().from_bytes(batch))
    sink.write(docs.to_bytes())


def _from_tokens(row: dict[str, Any], vocab: Any, target: Target) -> Any:
    from spacy.tokens import Doc

    tokens, tags, tagging = row.pop("tokens"), row["ner_tags"], target.corpus.tagging
    doc = Doc(vocab, tokens, [number < len(tokens) for number in range(1, len(tokens) + 1)])
    names = [tagging.names[tag] for tag in tags] if tagging.names else tags
    _set_spans(doc, decode(names, tagging.scheme), target.prepared)
    return doc


def _from_spans(row: dict[str, Any], vocab: Any, target: Target) -> Any:
    spans = row.pop("spans")
    ranges = [(span["start"], span["end"]) for span in spans]
    doc, starts = _doc_of(row.pop("text"), ranges, vocab, target.lang)
    by_token = [
        (bisect_left(starts, span["start"]), bisect_left(starts, span["end"]), span["label"])
        for span in spans
    ]
    _set_spans(doc, by_token, target.prepared)
    return doc


def _from_label(row: dict[str, Any], vocab: Any, target: Target) -> Any:
    doc, _ = _doc_of(row.pop("text"), [], vocab, target.lang)
    chosen = target.corpus.class_form.names_in(row)
    doc.cats = {name: float(name in chosen) for name in target.prepared.classes}
    return doc


def _set_spans(doc: Any, spans: Iterable[Span], labels: _Labels) -> None:
    from spacy.tokens import Span as DocSpan

    marked = [DocSpan(doc, start, end, label) for start, end, label in spans]
    if labels.overlap:
        doc.spans[_SPAN_GROUP] = marked
    else:
        doc.set_ents(marked, default="outside")


def _doc_of(text: str, spans: list[Range], vocab: Any, lang: str) -> tuple[Any, list[int]]:
    """A Doc with exactly this text, in which each span is whole tokens, and where they start."""
    from spacy.tokens import Doc

    span_starts, span_ends = {start for start, _ in spans}, {end for _, end in spans}
    token_edges = (edge for token in tokenize(text, spans, lang) for edge in token)
    words: list[str] = []
    spaces: list[bool] = []
    starts: list[int] = []
    for start, end in pairwise(sorted({0, len(text), *token_edges, *span_starts, *span_ends})):
        # One space belongs to the token before it, unless a span starts or ends with that space.
        follows_token = bool(words) and not spaces[-1] and text[start] == " "
        if follows_token and start not in span_starts and start + 1 not in span_ends:
            spaces[-1] = True
            start += 1
        if start < end:
            words.append(text[start:end])
            spaces.append(False)
            starts.append(start)
    return Doc(vocab, words, spaces), starts


SPACY = Format(
    "spacy",
    (".spacy",),
    _encode,
    _write,
    _prepare,
    tasks=("ner", "classification"),
    is_binary=True,
)
