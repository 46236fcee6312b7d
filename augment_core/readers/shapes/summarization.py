"""Rows of a document and its summary."""

from typing import Any

from augment_core.readers import values
from augment_core.readers.model import BadRecordError, Record, Shape
from augment_core.readers.shapes.reading import Reading


def shape(reading: Reading) -> Shape:
    columns = reading.resolve()

    def text(row: dict[str, Any], column: str) -> str:
        if not isinstance(listed := row.get(column), list | tuple):
            return values.text(row, column)
        if any(isinstance(item, dict) and item.keys() & {"role", "from"} for item in listed):
            raise BadRecordError(f"{column!r} holds chat messages", "export the turns as one text")
        reading.report.note(f"{column!r} holds lists, read as a text with one item on each line.")
        # Line ends keep a dialogue's turns apart, and are where rougeLsum looks for sentences.
        joined = "\n".join(values.string(item, f"an item of {column}") for item in listed)
        return values.text({column: joined}, column)

    def parse(row: dict[str, Any]) -> Record:
        document, summary = text(row, columns["document"]), text(row, columns["summary"])
        return Record(reading.id_of(row, columns["id"]), document, fields=(summary,))

    return Shape("", parse, columns)
