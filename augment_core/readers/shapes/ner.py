"""Which kind of NER rows a file has. Names alone do not say: `ner` may hold tags or spans."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from augment_core.readers import cells
from augment_core.readers.columns import MissingColumnError, find_name, resolve, usual_column
from augment_core.readers.model import Shape
from augment_core.readers.shapes import ner_nested, ner_spans, ner_tokens
from augment_core.readers.shapes.reading import Reading

_PRODIGY_MARKS = {"_input_hash", "_task_hash", "_view_id"}


def shape(reading: Reading) -> Shape:
    if reading.source.layout:
        return ner_tokens.shape(reading, {"tokens": "tokens", "ner_tags": "ner_tags", "id": "id"})
    if _is_prodigy(reading):
        return _prodigy_shape(reading)
    if ner_nested.is_dygie(reading):
        return ner_nested.dygie_shape(reading)
    ner_nested.join_pieces(reading)
    columns = _columns(reading)
    words = columns.get("tokens") or columns["text"]
    labels = columns.get("ner_tags") or columns["spans"]
    ner_nested.flatten_spans(reading, labels)
    if _are_tags(reading, words, labels, is_named_so="ner_tags" in columns):
        return ner_tokens.shape(reading, {"id": columns["id"], "ner_tags": labels, "tokens": words})

    text, tokens = _text_and_tokens(reading, columns, words, labels)
    if text is None or (words, labels) == ner_spans.GLINER_COLUMNS:
        return ner_spans.token_shape(reading, words, labels, columns["id"])
    roles = {"id": columns["id"], "spans": labels, "text": text}
    # Rasa leaves the key out where there is no entity.
    is_rasa = "intent" in reading.names and labels == "entities"
    return ner_spans.character_shape(reading, roles, tokens, may_lack_spans=is_rasa)


def _are_tags(reading: Reading, words: str, labels: str, *, is_named_so: bool) -> bool:
    """Whether the labels are tags, and not spans. If no cell shows it, the column's name does."""
    if (shown := _holds_tags(reading.head, words, labels)) is not None:
        return shown
    if not is_named_so:
        return False
    if (shown := _holds_tags(reading.whole(), words, labels)) is not None:
        return shown
    return (words, labels) != ner_spans.GLINER_COLUMNS  # whose `ner` holds spans


def _text_and_tokens(
    reading: Reading, columns: dict[str, str], words: str, labels: str
) -> tuple[str | None, str | None]:
    """`words` is the column of the one or the other, and a row may have both."""
    others = [name for name in reading.names if name not in (words, labels)]
    if not any(isinstance(cell, list) for cell in reading.cells(words)[:1]):
        return words, find_name(others, "tokens") or find_name(others, "words")
    text = columns.get("text") or usual_column(reading.options.schema, "text", others)
    return None if text == words else text, words


def _columns(reading: Reading) -> dict[str, str]:
    """By name, but pass over a `label` that holds each text's class, as beside `slots`."""
    columns = reading.resolve()
    role = "ner_tags" if "ner_tags" in columns else "spans"
    listed = reading.cells(columns[role])
    if role in reading.options.columns or not all(map(_is_class, listed)) or not listed:
        return columns
    with suppress(MissingColumnError):
        others = [name for name in reading.names if name != columns[role]]
        return resolve(reading.options, others)
    return columns


def _is_class(value: Any) -> bool:
    return isinstance(value, int) or (isinstance(value, str) and not cells.tag_run(value))


def _is_prodigy(reading: Reading) -> bool:
    """Prodigy lists tokens too, but as objects, and keeps its labels as spans."""
    if "tokens" in reading.options.columns:
        return False
    firsts = [tokens[0] for tokens in reading.cells("tokens")[:1] if isinstance(tokens, list)]
    described = any(isinstance(token, dict) for token in firsts)
    return described or not _PRODIGY_MARKS.isdisjoint(reading.names)


def _prodigy_shape(reading: Reading) -> Shape:
    """An export has no `spans` where there is no entity. Other files only borrow its tokens."""
    is_export = not _PRODIGY_MARKS.isdisjoint(reading.names) or "answer" in reading.names
    names = dict.fromkeys([*reading.names, "spans"] if is_export else reading.names)
    names.pop("tokens", None)
    columns = resolve(reading.options, names)
    labels = columns.get("spans") or columns["ner_tags"]
    roles = {"id": columns["id"], "spans": labels, "text": columns.get("text") or columns["tokens"]}
    made = ner_spans.character_shape(reading, roles, "tokens", may_lack_spans=is_export)
    return made._replace(name="Prodigy") if is_export else made


def _holds_tags(rows: Iterable[dict[str, Any]], words: str, labels: str) -> bool | None:
    """Whether most rows have a tag for each word, or else spans. None if none has either."""
    tagged = spanned = 0
    for row in rows:
        value = row.get(labels)
        if isinstance(value, str):
            value = cells.tag_run(value) or value.split()
        if not isinstance(value, list | tuple) or not value:
            continue
        if isinstance(value[0], dict | list | tuple):
            spanned += 1
        elif _is_run_of_tags(value, row.get(words)):
            tagged += 1
    return tagged >= spanned if tagged or spanned else None


def _is_run_of_tags(items: Any, words: Any) -> bool:
    if not isinstance(words, str) or cells.tag_run(" ".join(map(str, items))):
        return True
    return 1 < len(items) == len(words.split()) and all(str(item).isdecimal() for item in items)
