"""NER layouts that nest their spans, made flat: DyGIE, Dataturks, CLUENER and Snips."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from augment_core.base.errors import DataError, excerpt
from augment_core.readers import values
from augment_core.readers.columns import MissingColumnError, column_option, find_name
from augment_core.readers.model import BadRecordError, Report, Shape, UnusableRecordError
from augment_core.readers.options import Schema
from augment_core.readers.shapes import ner_spans
from augment_core.readers.shapes.reading import Reading

_SpanReader = Callable[[Any, str, Report], Iterator[dict[str, Any]]]


def is_document(row: dict[str, Any], schema: Schema) -> bool:
    """Whether it is one of DyGIE's, with lists of sentences."""
    return row.keys() >= {"doc_key", "sentences"}


def is_dygie(reading: Reading) -> bool:
    sentences = reading.cells("sentences")
    if "ner" not in reading.names or not sentences or reading.options.columns:
        return False
    return isinstance(sentences[0], list) and isinstance(sentences[0][0], list)


def dygie_shape(reading: Reading) -> Shape:
    """DyGIE lists tokens and spans by sentence, and its spans count through the whole document."""

    def join(row: Any) -> dict[str, Any]:
        flat = {column: _joined(row, column) for column in ("sentences", "ner")}
        return {**row, **flat}

    reading.tool = "DyGIE"
    reading.adapt(join)
    unit = reading.options.offsets or "tokens-inclusive"
    reading.options = replace(reading.options, offsets=unit)
    return ner_spans.token_shape(reading, "sentences", "ner", "doc_key")


def _joined(row: Any, column: str) -> list[Any]:
    sentences = values.items(values.field(row, column), column)
    return [item for sentence in sentences for item in values.items(sentence, column)]


def flatten_spans(reading: Reading, column: str) -> None:
    """Make a plain list of spans of the column, if it is Dataturks' or CLUENER's."""
    read: _SpanReader
    if any(map(_is_dataturks, reading.cells(column))):
        reading.tool, read = "Dataturks", _dataturks_spans
    elif any(map(_is_cluener, reading.cells(column))):
        reading.tool, read = "CLUENER", _cluener_spans
    else:
        return

    def flatten(row: Any) -> Any:
        if not isinstance(row, dict):
            return row
        if row.get(column) is None:
            raise UnusableRecordError("it has not been annotated")
        return {**row, column: list(read(row[column], column, reading.report))}

    reading.adapt(flatten)


def _is_dataturks(cell: Any) -> bool:
    return isinstance(cell, list) and isinstance(cell[0], dict) and "points" in cell[0]


def _dataturks_spans(cell: Any, column: str, report: Report) -> Iterator[dict[str, Any]]:
    """From [{"label": ["PER"], "points": [{"start": 0, "end": 3, "text": "Mira"}]}]."""
    for item in values.items(cell, column):
        points = values.items(values.field(item, "points"), "points")
        if len(points) != 1:
            raise BadRecordError(f"a span should have one item in 'points', not {len(points)}")
        start, last = values.field(points[0], "start"), values.field(points[0], "end")
        if item.get("label"):
            yield _span(start, last, item["label"], points[0].get("text"))
        else:
            report.tally("span", "left out {} with no label.")


def _is_cluener(cell: Any) -> bool:
    if not isinstance(cell, dict) or "entities" in cell:
        return False
    return any(isinstance(mentions, dict) for mentions in cell.values())


def _cluener_spans(cell: Any, column: str, _: Report) -> Iterator[dict[str, Any]]:
    """From {"PER": {"Mira": [[0, 3]]}}."""
    for label, mentions in _filled_keys(cell, column):
        for mention, places in _filled_keys(mentions, label):
            for place in values.items(places, mention):
                if not values.is_pair(place):
                    raise BadRecordError(f"expected a start and an end, not {excerpt(place)}")
                yield _span(place[0], place[1], label, mention)


def _filled_keys(value: Any, name: str) -> list[tuple[str, Any]]:
    """Arrow gives null for the keys that only other rows have."""
    if not isinstance(value, dict):
        raise values.wrong(name, value, "an object")
    return [(key, item) for key, item in value.items() if item is not None]


def _span(start: Any, last: Any, label: Any, quoted: Any) -> dict[str, Any]:
    """Dataturks and CLUENER both include a span's end."""
    return {"start": start, "end": values.integer(last, "end") + 1, "label": label, "text": quoted}


def join_pieces(reading: Reading) -> None:
    """Make a text and its spans of [{"text": "play "}, {"text": "jazz", "entity": "genre"}]."""
    options = reading.options
    column = find_name(reading.names, options.columns.get("text", "data")) or ""
    cells = reading.cells(column)
    if not cells or not all(map(_are_pieces, cells)):
        return
    with suppress(MissingColumnError):
        reading.resolve()
        return  # it has its labels in a column of their own
    pieces = [
        piece for row in reading.whole() if _are_pieces(row.get(column)) for piece in row[column]
    ]
    keys = dict.fromkeys(key for piece in pieces for key in piece if key != "text")
    wanted = options.span_keys.get("span_label")
    candidates = [wanted] if wanted else ner_spans.USUAL_KEYS["label"]
    key = next(filter(None, (find_name(keys, name) for name in candidates)), None)
    if keys and key is None:
        raise DataError(
            f"its texts come in pieces, with the keys {', '.join(map(excerpt, keys))}. "
            "Name the one that holds an entity's type with ",
            column_option("span_label", "KEY"),
            ".",
        )
    if any(piece.get(key) == "O" for piece in pieces):
        return  # they are tokens with tags, and the spaces between them are not there

    def join(row: Any) -> dict[str, Any]:
        text, spans = "", []
        for piece in values.items(values.field(row, column), column):
            part = values.string(values.field(piece, "text"), "text")
            if label := piece.get(key):
                start = len(text) + len(part) - len(part.lstrip())
                spans.append((start, start + len(part.strip()), label))
            text += part
        return {**row, column: text, "spans": spans}

    reading.tool = "pieces"
    reading.adapt(join, {"text": column, "spans": "spans"})


def _are_pieces(cell: Any) -> bool:
    return isinstance(cell, list) and all(
        isinstance(piece, dict) and "text" in piece and "start" not in piece for piece in cell
    )
