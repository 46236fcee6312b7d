"""Rows that are pairs, and table cells that spell lists, made into the rows that shapes know."""

from typing import Any

from augment_core.base.errors import DataError, Option, excerpt
from augment_core.readers import cells
from augment_core.readers.model import BadRecordError
from augment_core.readers.shapes import studio
from augment_core.readers.shapes.reading import Reading
from augment_core.readers.values import is_pair

_PLAIN_ROLES = ("text", "question", "title", "id")
_TEXTS_OR_LISTS = ("context", "document", "summary")


def name_pairs(reading: Reading) -> None:
    """For spaCy's `[text, {"entities": ...}]`, and for `[text, label]` and the like."""
    pairs = [value for value in reading.first_values if is_pair(value)]
    if len(pairs) * 2 <= len(reading.first_values):
        return
    if any(isinstance(second, dict) for _, second in pairs):
        reading.tool = "spaCy pairs"
        reading.adapt(_annotated_text)
        return
    schema, chosen = reading.options.schema, reading.options.columns
    roles = schema.required[0]
    if len(roles) > 2:
        raise DataError("its rows are pairs, such as [text, label]. Check ", Option("--task"), ".")
    if not chosen and not schema.has_tokens and _seem_swapped(pairs):
        raise DataError(
            f"its rows are pairs, and the first item, such as {excerpt(pairs[0][0])}, does not "
            f"look like the {roles[0]}. Say which is which: ",
            Option("--column", {roles[0]: "2", roles[1]: "1"}),
            ", or the other way round.",
        )
    free_roles = [role for role in roles if role not in chosen]
    free_items = [number for number in ("1", "2") if number not in chosen.values()]
    reading.tool = "pairs"
    reading.adapt(_numbered_items, dict(zip(free_roles, free_items, strict=False)))


def _numbered_items(value: Any) -> dict[str, Any]:
    if not is_pair(value):
        raise BadRecordError(f"expected a list of two items like the others, not {excerpt(value)}")
    return {"1": value[0], "2": value[1]}


def _annotated_text(value: Any) -> dict[str, Any]:
    if not is_pair(value) or not isinstance(value[1], dict):
        raise BadRecordError(f"expected a text and its annotations, not {excerpt(value)}")
    return {**value[1], "text": value[0]}


def _seem_swapped(pairs: list[Any]) -> bool:
    """A text has more words than its label or its summary."""
    words = [sum(len(str(pair[at]).split()) for pair in pairs) for at in (0, 1)]
    distinct = [len({str(pair[at]) for pair in pairs}) for at in (0, 1)]
    return distinct[1] >= distinct[0] and (words[1], distinct[1]) > (words[0], distinct[0])


def decode_cells(reading: Reading) -> None:
    """Make lists and objects of the table columns that spell them."""
    if not reading.source.is_table or not reading.head:
        return
    if studio.is_flat_export(reading):
        return  # its adapter knows which cells hold JSON
    columns = [name for name in _may_be_structured(reading) if _is_structured(name, reading)]

    def decode(row: dict[str, Any]) -> dict[str, Any]:
        return {**row, **{name: _decoded(row.get(name), name) for name in columns}}

    if columns:
        reading.adapt(decode)


def _may_be_structured(reading: Reading) -> list[str]:
    """A text stays a text whatever it spells, and so does a column that is only carried along."""
    roles = reading.resolve()
    plain: tuple[str, ...] = _PLAIN_ROLES + _TEXTS_OR_LISTS if reading.is_our_own else _PLAIN_ROLES
    if "ner_tags" in roles and "tokens" not in roles:
        plain = ("id",)  # the tokens stand under the name of a text
    texts = [roles.get(role) for role in plain]
    if reading.is_our_own or reading.options.schema.has_tokens:
        return [name for name in reading.names if name not in texts]
    return [name for name in (*roles.values(), "supporting_facts") if name not in texts]


def _is_structured(name: str, reading: Reading) -> bool:
    filled = reading.cells(name)
    return sum(cells.structure(cell) is not None for cell in filled) * 2 > len(filled)


def _decoded(cell: Any, name: str) -> Any:
    if cell in (None, ""):
        return None
    if (value := cells.structure(cell)) is None:
        cause = " (NumPy cut it short with ...)" if " ... " in str(cell) else ""
        raise BadRecordError(f"{name!r} is no whole list or object{cause}: {excerpt(cell)}")
    return value
