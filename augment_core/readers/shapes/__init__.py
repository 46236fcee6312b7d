"""Shapes: each checks the rows of one task, in one arrangement, into records."""

from collections.abc import Callable, Iterator
from typing import Any

from augment_core.base.errors import excerpt
from augment_core.readers.columns import find_name
from augment_core.readers.model import (
    BadRecordError,
    Record,
    Report,
    Row,
    Shape,
    Source,
    UnusableRecordError,
)
from augment_core.readers.options import ReadOptions
from augment_core.readers.shapes import (
    adapters,
    classification,
    kept,
    ner,
    qa,
    studio,
    summarization,
)
from augment_core.readers.shapes.reading import Reading

_SHAPES = {
    "qa": qa.shape,
    "ner": ner.shape,
    "summarization": summarization.shape,
    "classification": classification.shape,
}
_TURNED_DOWN = ("reject", "ignore")  # what a Prodigy annotator answers, besides "accept"


def settle(source: Source, options: ReadOptions, report: Report) -> tuple[Iterator[Row], Shape]:
    """The file's rows, and the shape that its first ones show."""
    rows = source.rows
    if options.task == "qa":
        rows = qa.flatten(rows, report)
    elif options.task == "classification" and not options.columns:
        rows = classification.flatten(rows, report)
    reading = Reading(source._replace(rows=rows), options, report)
    adapters.name_pairs(reading)
    adapters.decode_cells(reading)
    studio.adapt(reading)
    if not reading.head:
        return reading.rows(), Shape("", lambda value: _refuse(reading.adapted(value)), {})
    shape = _SHAPES[options.task](reading)
    file = report.files[-1]
    name = reading.tool or shape.name
    file.format = f"{name} ({source.container})" if name else source.container
    file.columns = {role: name for role, name in shape.columns.items() if name in reading.names}
    return reading.rows(), shape._replace(parse=_whole_parser(reading, shape))


def _whole_parser(reading: Reading, shape: Shape) -> Callable[[Any], Record]:
    """The shape's parser, with what every task does around it."""
    verdict = find_name(reading.names, "answer") or "answer"
    has_verdict = verdict not in shape.columns.values()
    if has_verdict and all(row.get(verdict) in ("accept", *_TURNED_DOWN) for row in reading.head):
        reading.understood.add(verdict)
    carriers = kept.carriers(reading, shape)
    is_adapted = bool(reading.adapters)

    def parse(value: Any) -> Record:
        row = reading.adapted(value) if is_adapted else value
        if not isinstance(row, dict):
            return _refuse(row)
        if has_verdict and row.get(verdict) in _TURNED_DOWN:
            raise UnusableRecordError(f"its annotator's answer was {row[verdict]!r}")
        record = shape.parse(row)
        if not carriers:
            return record
        carried = {name: carry(row) for name, carry in carriers.items()}
        return record._replace(kept={**record.kept, **carried})

    return parse


def _refuse(value: Any) -> Record:
    found = "an empty one" if value == {} else excerpt(value)
    raise BadRecordError(f"expected an object with fields, not {found}")
