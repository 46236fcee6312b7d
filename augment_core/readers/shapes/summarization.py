"""Rows of a document and its summary."""

from typing import Any

from augment_core.base.errors import Message, Option
from augment_core.readers import values
from augment_core.readers.model import BadRecordError, Record, Shape
from augment_core.readers.shapes.reading import Reading

_IF_ALTERNATIVES = Message(
    " If the items are alternative summaries, score with ", Option("--references", True), "."
)


def shape(reading: Reading) -> Shape:
    columns = reading.resolve()

    def text(row: dict[str, Any], column: str) -> str:
        if not isinstance(listed := row.get(column), list | tuple):
            return values.text(row, column)
        if any(isinstance(item, dict) and item.keys() & {"role", "from"} for item in listed):
            raise BadRecordError(f"{column!r} holds chat messages", "export the turns as one text")
        reading.report.note(
            f"{column!r} holds lists, read as a text with one item on each line.",
            _IF_ALTERNATIVES if column == columns["summary"] else "",
        )
        # Line ends keep a dialogue's turns apart, and are where rougeLsum looks for sentences.
        joined = "\n".join(values.string(item, f"an item of {column}") for item in listed)
        return values.text({column: joined}, column)

    def parse(row: dict[str, Any]) -> Record:
        own_id, document = reading.id_of(row, columns["id"]), text(row, columns["document"])
        column = columns["summary"]
        if reading.options.references and isinstance(row.get(column), list) and row[column]:
            alternatives = [text({column: one}, column) for one in row[column]]
            return Record(own_id, document, (), (alternatives[0],), {"summaries": alternatives})
        return Record(own_id, document, fields=(text(row, column),))

    return Shape("", parse, columns)
