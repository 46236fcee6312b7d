"""spaCy's DocBin files (.spacy)."""

import zlib
from collections.abc import Iterable
from typing import IO, Any

from augment_core.base.errors import DataError
from augment_core.readers.containers import opening
from augment_core.readers.model import LONGEST_DOCUMENT, Report, Row, Source
from augment_core.readers.options import ReadOptions

_SPAN_GROUP = "sc"  # where spaCy keeps spans that may overlap


def read_docbin(stream: IO[bytes], options: ReadOptions, report: Report) -> Source:
    if options.task not in ("ner", "classification"):
        raise DataError("it is a spaCy DocBin, which is for --task ner or classification.")
    content = stream.read()
    _check_size(content)
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    with opening.blaming_the_file():
        docs = DocBin(store_user_data=True).from_bytes(content).get_docs(Vocab())
    rows = (
        Row(f"document {number}", _row(doc, options.task))
        for number, doc in enumerate(opening.guarded(docs), 1)
    )
    return Source("spaCy DocBin", rows)


def _check_size(content: bytes) -> None:
    limit = min(opening.unpacked_limit(len(content)), LONGEST_DOCUMENT)
    unpacker, size, rest = zlib.decompressobj(), 0, content
    while rest and not unpacker.eof:
        with opening.blaming_the_file():
            size += len(unpacker.decompress(rest, 2**24))
        rest = unpacker.unconsumed_tail
        if size > limit:
            raise opening.too_large_unpacked(limit, "Split it into smaller DocBins.")


def _row(doc: Any, task: str) -> dict[str, Any]:
    """A document's text and labels. Our own writer puts a row's other columns in its user data."""
    columns = {name: value for name, value in doc.user_data.items() if isinstance(name, str)}
    if task == "classification":
        return {"text": doc.text, **columns, **({} if "label" in columns else {"cats": doc.cats})}
    if "ner_tags" in columns:
        return {"tokens": [token.text for token in doc], **columns}
    groups = {name: _spans(group) for name, group in doc.spans.items()}
    if doc.ents and groups.get(_SPAN_GROUP) in (None, [], _spans(doc.ents)):
        groups.pop(_SPAN_GROUP, None)
    if doc.ents or _SPAN_GROUP in groups:
        groups["spans"] = _spans(doc.ents) or groups.pop(_SPAN_GROUP)
    elif doc.has_annotation("ENT_IOB") or not (any(groups.values()) or doc.cats):
        groups.setdefault("spans", [])
    return {**columns, "text": doc.text, **groups}


def _spans(spans: Iterable[Any]) -> list[dict[str, Any]]:
    return [
        {"start": span.start_char, "end": span.end_char, "label": span.label_, "text": span.text}
        for span in spans
    ]
