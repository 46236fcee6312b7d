"""Shapes: each checks the rows of one task, in one arrangement, into records."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from augment_core.base.errors import excerpt
from augment_core.readers.columns import find_name
from augment_core.readers.model import (
    MODEL_LABELLED,
    TURNED_DOWN,
    BadRecordError,
    Record,
    Report,
    Row,
    Shape,
    Source,
    UnusableRecordError,
)
from augment_core.readers.options import ReadOptions
from augment_core.readers.shapes import adapters, kept, studio
from augment_core.readers.shapes.reading import Reading
from augment_core.readers.shapes.studio_results import Control


@dataclass(frozen=True)
class Shaper:
    """A task's way from a container's rows to records, with the steps that all tasks share."""

    shape: Callable[[Reading], Shape]  # looks at the first rows, and says how to parse them all
    control: Control | None = None  # what holds the labels in a Label Studio export
    # Gives one row for each example, where a row may hold several.
    flatten: Callable[[Iterator[Row], ReadOptions, Report], Iterator[Row]] | None = None

    def __call__(
        self, source: Source, options: ReadOptions, report: Report
    ) -> tuple[Iterator[Row], Shape]:
        rows = self.flatten(source.rows, options, report) if self.flatten else source.rows
        reading = Reading(source._replace(rows=rows), options, report)
        if reading.is_our_own:
            reading.ignore_columns_not_in(reading.names)
        adapters.name_pairs(reading)
        adapters.decode_cells(reading)
        if self.control:
            studio.adapt(reading, self.control)
        if not reading.head:
            return reading.rows(), Shape("", lambda value: _refuse(reading.adapted(value)), {})
        shape, file = self.shape(reading), report.files[-1]
        name = reading.tool or shape.name
        file.format = f"{name} ({source.container})" if name else source.container
        file.columns = {role: name for role, name in shape.columns.items() if name in reading.names}
        return reading.rows(), shape._replace(parse=_whole_parser(reading, shape))


def _whole_parser(reading: Reading, shape: Shape) -> Callable[[Any], Record]:
    """The shape's parser, with what every task does around it."""
    verdict = find_name(reading.names, "answer") or "answer"
    has_verdict = verdict not in shape.columns.values()
    if has_verdict and all(row.get(verdict) in ("accept", *TURNED_DOWN) for row in reading.head):
        reading.understood.add(verdict)
    carriers = kept.carriers(reading, shape)
    is_adapted = bool(reading.adapters)
    reads_labels = reading.options.answers != "ignored"

    def parse(value: Any) -> Record:
        row = reading.adapted(value) if is_adapted else value
        if not isinstance(row, dict):
            return _refuse(row)
        if has_verdict and row.get(verdict) in TURNED_DOWN:
            raise UnusableRecordError(f"its annotator's answer was {row[verdict]!r}")
        record = shape.parse(row)
        # Each row is asked, since a model's rows may follow any number of a person's.
        has_marks = reads_labels and MODEL_LABELLED in row
        if not carriers and not has_marks:
            return record
        carried = {name: carry(row) for name, carry in carriers.items()}
        carried |= kept.model_marks(row) if has_marks else {}
        return record._replace(kept={**record.kept, **carried})

    return parse


def _refuse(value: Any) -> Record:
    found = "an empty one" if value == {} else excerpt(value)
    raise BadRecordError(f"expected an object with fields, not {found}")
