"""spaCy's DocBin files (.spacy).

Our own writer puts a row's other columns in each document's user data, and with them its tags or
its label as they were spelt. Those are used only while they say what the documents say, since a
user may have corrected the documents in spaCy.
"""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Any

from augment_core.base.errors import DataError
from augment_core.readers.class_form import NO_LABEL, ClassForm, is_flag, vector_width
from augment_core.readers.containers import opening
from augment_core.readers.model import LONGEST_DOCUMENT, Row, Source, UnusableRecordError
from augment_core.readers.options import ReadOptions
from augment_core.readers.values import as_list
from augment_core.text.tags import Scheme, decode, encode
from augment_core.text.units import Span

SPAN_GROUP = "sc"  # where spaCy keeps spans that may overlap

Parsed = tuple[dict[str, Any], str]  # a document's row, and why it is unusable if it is


def read_docbin(stream: IO[bytes], options: ReadOptions) -> Source:
    if not options.suits("spacy"):
        raise DataError("it is a spaCy DocBin, which is for ", options.tasks_for("spacy"), ".")
    content = stream.read()
    _check_size(content)
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    with opening.blaming_the_file():
        docs = list(DocBin(store_user_data=True).from_bytes(content).get_docs(Vocab()))
    parsed: Iterable[Parsed]
    if options.schema.has_classes:
        parsed = _with_classes(docs, options)
    elif options.schema.has_tokens:
        parsed = _with_entities(docs, options)
    else:  # only the texts are wanted
        parsed = ((_columns(doc) | _text(doc), "") for doc in docs)
    rows = (
        Row(f"document {number}", row, UnusableRecordError(lack) if lack else "")
        for number, (row, lack) in enumerate(parsed, 1)
    )
    return Source("spaCy DocBin", rows)


def trimmed(span: Span, pieces: Sequence[str]) -> Span:
    """Without blank characters or tokens at its edges, which spaCy does not allow."""
    start, end, label = span
    while start < end and pieces[start].isspace():
        start += 1
    while start < end and pieces[end - 1].isspace():
        end -= 1
    return start, end, label


def _check_size(content: bytes) -> None:
    limit = min(opening.unpacked_limit(len(content)), LONGEST_DOCUMENT)
    unpacker, size, rest = zlib.decompressobj(), 0, content
    while rest and not unpacker.eof:
        with opening.blaming_the_file():
            size += len(unpacker.decompress(rest, 2**24))
        rest = unpacker.unconsumed_tail
        if size > limit:
            raise opening.too_large_unpacked(limit, "Split it into smaller DocBins.")


def _columns(doc: Any) -> dict[str, Any]:
    named = ((name, value) for name, value in doc.user_data.items() if isinstance(name, str))
    return {name: list(value) if isinstance(value, tuple) else value for name, value in named}


def _text(doc: Any) -> dict[str, Any]:
    """Tokens, if our writer was given tokens."""
    if "ner_tags" in doc.user_data:
        return {"tokens": [token.text for token in doc]}
    return {"text": doc.text}


def _with_classes(docs: list[Any], options: ReadOptions) -> Iterator[Parsed]:
    classes = list(dict.fromkeys(name for doc in docs for name in doc.cats))
    is_as_written = _have_their_stored_labels(docs, classes, options)
    # To spaCy, a class that a document does not list is unknown. It plainly does not apply only
    # where each text has one class, or where the file lists none but those that do.
    takes_one = all(len(_chosen(doc)) == 1 for doc in docs if len(doc.cats) == len(classes))
    takes_one &= all(len(_chosen(doc)) <= 1 for doc in docs)
    lists_chosen_only = all(len(_chosen(doc)) == len(doc.cats) for doc in docs)
    for doc in docs:
        row, chosen = {"text": doc.text, **_columns(doc)}, _chosen(doc)
        if is_as_written:
            yield row, ""
            continue
        if row.pop("label", None) is None:  # it may have had a column for each class
            row |= {name: int(name in chosen) for name in doc.cats if is_flag(row.get(name))}
        lack = ""
        if not doc.cats:
            lack = "nobody annotated its classes"
        elif len(doc.cats) < len(classes) and not (lists_chosen_only or (takes_one and chosen)):
            lack = "some of its classes were not annotated"
        yield row | {"cats": doc.cats}, lack


def _chosen(doc: Any) -> set[str]:
    return {name for name, score in doc.cats.items() if (score or 0) >= 0.5}


def _have_their_stored_labels(docs: list[Any], classes: list[str], options: ReadOptions) -> bool:
    labels = [_columns(doc).get("label") for doc in docs]
    if None in labels:
        return False
    if not classes:
        return True
    names = dict(enumerate(options.labels or classes))
    are_vectors = vector_width(labels) == len(names)

    def classes_in(label: Any) -> set[str | None]:
        if are_vectors:
            return {names.get(at) for at, flag in enumerate(label) if flag}
        if options.label_separator and isinstance(label, str):
            label = ClassForm(separator=options.label_separator).parts_of(label)
        listed = [one for one in as_list(label) if one != NO_LABEL]
        return {str(one) if str(one) in classes else names.get(one) for one in listed}

    return list(map(classes_in, labels)) == list(map(_chosen, docs))


def _with_entities(docs: list[Any], options: ReadOptions) -> Iterator[Parsed]:
    is_as_written = all(_has_its_stored_tags(doc, options.labels) for doc in docs)
    are_tokens = all("ner_tags" in doc.user_data and not doc.spans for doc in docs)
    for doc in docs:
        row = _columns(doc)
        if not are_tokens:
            row.pop("ner_tags", None)
            groups, lack = _span_columns(doc, options.columns.get("spans"))
            yield row | {"text": doc.text} | groups, lack
        elif is_as_written:
            yield _text(doc) | row, ""
        else:
            tags = encode(len(doc), _entities(doc), Scheme())
            yield _text(doc) | row | {"ner_tags": tags}, _lack_of_entities(doc)


def _has_its_stored_tags(doc: Any, names: Sequence[str]) -> bool:
    tags = doc.user_data.get("ner_tags")
    if not isinstance(tags, tuple) or len(tags) != len(doc) or _lack_of_entities(doc):
        return False
    if tags and isinstance(tags[0], int):
        if not names:
            return True  # then the file is refused, unless a manifest names and vouches for it
        tags = tuple(names[tag] if tag in range(len(names)) else "?" for tag in tags)
    words = [token.text for token in doc]
    readings = (decode(tags, scheme) for scheme in (Scheme(), Scheme("IO")))
    return any([trimmed(one, words) for one in spans] == _entities(doc) for spans in readings)


def _entities(doc: Any) -> list[Span]:
    return [(entity.start, entity.end, entity.label_) for entity in doc.ents]


def _lack_of_entities(doc: Any) -> str:
    """To spaCy, a token with no annotation may or may not be part of an entity."""
    missing = [token.ent_iob == 0 for token in doc if not token.is_space]
    if not any(missing):
        return ""
    return "nobody annotated its entities" if all(missing) else "some tokens were not annotated"


def _span_columns(doc: Any, wanted: str | None) -> tuple[dict[str, Any], str]:
    """A column for each group. "spans" has the entities, or else the group that may overlap."""
    groups = {name: _spans(group) for name, group in doc.spans.items()}
    entities, lack = _spans(doc.ents), _lack_of_entities(doc)
    if wanted in groups:
        return groups, ""
    if entities and groups.get(SPAN_GROUP) in ([], entities):
        del groups[SPAN_GROUP]
    if not entities and (own := groups.keys() & {SPAN_GROUP, "spans"}):
        groups["spans"] = groups.pop(min(own))
        return groups, ""
    if not doc.has_annotation("ENT_IOB") and any(groups.values()):
        return groups, ""  # the user is then asked to name a group
    return groups | {"spans": entities}, lack


def _spans(spans: Iterable[Any]) -> list[dict[str, Any]]:
    return [
        {"start": span.start_char, "end": span.end_char, "label": span.label_, "text": span.text}
        for span in spans
    ]
