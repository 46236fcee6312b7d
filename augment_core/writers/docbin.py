"""spaCy's DocBin, which `spacy train` takes. Columns that it has no place for go in `user_data`."""

import operator
import zlib
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, pairwise
from typing import IO, Any, NamedTuple

from augment_core.base import json_text
from augment_core.base.errors import plural
from augment_core.corpus.store import Corpus
from augment_core.readers.containers.docbin import SPAN_GROUP, trimmed
from augment_core.rows.example import Example
from augment_core.tasks.classification import classes_of
from augment_core.tasks.spec import Columns, as_dicts
from augment_core.text.language import load_pipeline
from augment_core.text.tags import decode
from augment_core.text.units import Range, Span, overlap
from augment_core.writers.jsonl import refuse_bytes
from augment_core.writers.spec import Format, Pitfall, Target, refuse_examples
from augment_core.writers.tokens import own_edges, tokenize

_TRIMMED = "Trimmed white space off the edges of {}, since spaCy does not allow it there."
_IGNORED = (
    "`spacy train` will ignore {} with an edge inside one of spaCy's tokens, unless your "
    "pipeline's tokenizer splits there."
)


class _Labels(NamedTuple):
    classes: list[str]  # for classification
    overlap: bool  # whether any text has spans that `doc.ents` cannot hold together


def _prepare(target: Target) -> _Labels:
    corpus = target.corpus
    refuse_bytes(target)
    refuse_examples(corpus, "spaCy", _fault)
    if not corpus.tokenized:
        load_pipeline(target.lang, None)
    classes = _classes(corpus) if target.task.schema.has_classes else []
    return _Labels(classes, any(map(overlap, map(corpus.spans_of, range(len(corpus))))))


def _fault(example: Example) -> str:
    text, spans = example.text, example.spans
    if not all(label for _, _, label in spans):
        return "an entity has no type"
    if any("".join(text[start:end]).isspace() for start, end, _ in spans):
        return "an entity is blank"
    return "" if isinstance(text, str) or all(text) else "a token is empty"


def _classes(corpus: Corpus) -> list[str]:
    return list(corpus.class_form.names) or sorted(classes_of(corpus))


def _new_docbin() -> Any:
    from spacy.tokens import DocBin

    return DocBin(attrs=["ENT_IOB", "ENT_TYPE"], store_user_data=True)


def _packer() -> Any:
    from srsly.msgpack import Packer

    return Packer(use_bin_type=True)


def _encode(columns: Columns, target: Target) -> bytes:
    from spacy.vocab import Vocab

    docs, vocab, packer = _new_docbin(), Vocab(), _packer()
    docs.store_user_data = False  # or spaCy makes a packer for each document, which is slow
    for row in as_dicts(columns):
        if target.corpus.tokenized:
            doc = _from_tokens(row, vocab, target)
        elif target.prepared.classes:
            doc = _from_label(row, vocab, target)
        else:
            doc = _from_spans(row, vocab, target)
        # The text and the spans have left the row. Tags and labels stay, to keep their spelling.
        docs.user_data.append(packer.pack(json_text.as_json_value(row)))
        docs.add(doc)
    docs.store_user_data = True
    return bytes(docs.to_bytes())


def _write(sink: IO[bytes], batches: Iterable[bytes], target: Target) -> None:
    docs = _new_docbin()
    for batch in batches:
        docs.merge(_new_docbin().from_bytes(batch))
    compressor = zlib.compressobj()
    for piece in _with_every_class(docs.to_bytes(), target.prepared.classes):
        sink.write(compressor.compress(piece))
    sink.write(compressor.flush())


def _with_every_class(docbin: bytes, classes: list[str]) -> Iterator[bytes]:
    """The DocBin's content, with a 0 for each class that a document does not have.

    With 1,000 classes, those zeros are nearly all of a file, so they are never all in memory.
    """
    from srsly import msgpack_loads

    packer = _packer()

    @lru_cache(maxsize=1024)
    def scores(*chosen: str) -> bytes:
        return bytes(packer.pack({name: float(name in chosen) for name in classes}))

    content = msgpack_loads(zlib.decompress(docbin))
    yield packer.pack_map_header(len(content))
    for key, value in content.items():
        yield packer.pack(key)
        if key == "cats":
            yield packer.pack_array_header(len(value))
            yield from (scores(*chosen) for chosen in value)
        else:
            yield packer.pack(value)


def _from_tokens(row: dict[str, Any], vocab: Any, target: Target) -> Any:
    from spacy.tokens import Doc

    tokens, spans = _labelled(row, target)
    doc = Doc(vocab, list(tokens), [number < len(tokens) for number in range(1, len(tokens) + 1)])
    _set_spans(doc, [trimmed(span, tokens) for span in spans], target.prepared)
    del row["tokens"]
    return doc


def _from_spans(row: dict[str, Any], vocab: Any, target: Target) -> Any:
    text, spans = _labelled(row, target)
    spans = [trimmed(span, text) for span in spans]
    doc, starts = _doc_of(row.pop("text"), [span[:2] for span in spans], vocab, target.lang)
    by_token = [
        (bisect_left(starts, start), bisect_left(starts, end), label) for start, end, label in spans
    ]
    _set_spans(doc, by_token, target.prepared)
    for span in row.pop("spans"):
        for key in span.keys() - {"start", "end", "label"}:  # such as a model's confidence
            row.setdefault(f"span_{key}", []).append(span[key])
    return doc


def _labelled(row: dict[str, Any], target: Target) -> tuple[Sequence[str], list[Span]]:
    """A row's text or tokens, and its spans over them."""
    if not target.corpus.tokenized:
        return row["text"], [(span["start"], span["end"], span["label"]) for span in row["spans"]]
    tags, tagging = row["ner_tags"], target.corpus.tagging
    names = [tagging.names[tag] for tag in tags] if tagging.names else tags
    return row["tokens"], decode(names, tagging.scheme)


def _from_label(row: dict[str, Any], vocab: Any, target: Target) -> Any:
    doc, _ = _doc_of(row.pop("text"), [], vocab, target.lang)
    doc.cats = dict.fromkeys(target.corpus.class_form.names_in(row), 1.0)
    return doc


def _set_spans(doc: Any, spans: Iterable[Span], labels: _Labels) -> None:
    from spacy.tokens import Span as DocSpan

    marked = [DocSpan(doc, start, end, label) for start, end, label in spans]
    if labels.overlap:
        doc.spans[SPAN_GROUP] = marked
    else:
        doc.set_ents(marked, default="outside")


def _doc_of(text: str, spans: list[Range], vocab: Any, lang: str) -> tuple[Any, list[int]]:
    """A Doc with exactly this text, in which each span is whole tokens, and where they start."""
    from spacy.tokens import Doc

    edges = {0, len(text), *chain(*spans), *chain(*tokenize(text, spans, lang))}
    words: list[str] = []
    spaces: list[bool] = []
    starts: list[int] = []
    for start, end in pairwise(sorted(edges)):
        if words and not spaces[-1] and text[start] == " ":  # it belongs to the token before it
            spaces[-1] = True
            start += 1
        if start < end:
            words.append(text[start:end])
            spaces.append(False)
            starts.append(start)
    return Doc(vocab, words, spaces), starts


def _count_awkward_spans(columns: Columns, target: Target) -> Counter[str]:
    found: Counter[str] = Counter()
    for row in () if target.prepared.classes else as_dicts(columns):
        text, spans = _labelled(row, target)
        written = [trimmed(span, text) for span in spans]
        found[_TRIMMED] += sum(map(operator.ne, spans, written))
        if written and isinstance(text, str):
            starts, ends = own_edges(text, target.lang)
            found[_IGNORED] += sum(not (one[0] in starts and one[1] in ends) for one in written)
    return found


def _awkward_notices(counts: Counter[str], rows: int) -> list[str]:
    return [notice.format(plural(count, "span")) for notice, count in counts.items() if count]


SPACY = Format(
    "spacy",
    (".spacy",),
    _encode,
    _write,
    _prepare,
    pitfall=Pitfall(_count_awkward_spans, _awkward_notices),
    is_binary=True,
)
