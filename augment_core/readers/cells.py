"""What a table's cell may hold besides plain text: a list, an object, or a run of tags."""

import ast
import re
import warnings
from typing import Any

import orjson

from augment_core.text.tags import parse_tag

# Python's and NumPy's way of printing, which pandas and datasets write to CSV. NumPy leaves out the
# commas, so Python's own parser would join neighbouring strings without a word.
_PIECE = re.compile(
    r"""[\s,:]*+(?:
        (?P<note>dtype=[^,)]+|shape=\([^)]*\))
      | (?P<string>'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")
      | (?P<opening>[\[{]|[\w.]*\()
      | (?P<closing>[\]})])
      | (?P<number>-?\d{1,40}(?:\.\d*)?(?:e[-+]?\d+)?)
      | (?P<constant>None|True|False|nan)
    )""",
    re.VERBOSE,
)
_CONSTANTS = {"None": None, "True": True, "False": False, "nan": None}


def structure(cell: Any) -> list[Any] | dict[str, Any] | None:
    """The list or object that a cell spells, as JSON or as Python prints it, or else None."""
    if not isinstance(cell, str) or not (text := cell.strip()).startswith(("[", "{")):
        return None
    try:
        value = orjson.loads(text)
    except orjson.JSONDecodeError:
        try:
            value = _printed(text)
        except (ValueError, SyntaxError, TypeError):
            return None
    return value if isinstance(value, list | dict) else None


def tag_run(cell: str) -> list[str]:
    """The tags of a cell such as "O O B-time" or "O,O,B-time"; none if it is anything else."""
    tags = cell.replace(",", " ").split()
    return tags if "O" in tags or all(map(parse_tag, tags)) else []


def _printed(text: str) -> Any:
    groups: list[tuple[str, list[Any]]] = [("", [])]  # each open bracket, with its items so far
    at = 0
    while at < len(text):
        if not (match := _PIECE.match(text, at)) or (len(groups) == 1 and at):
            raise ValueError("not one printed value")
        kind, at = match.lastgroup or "", match.end()
        piece = match[kind]
        if kind == "opening":
            groups.append((piece, []))
        elif kind == "closing":
            closed = _closed(*groups.pop())
            groups[-1][1].append(closed)
        elif kind != "note":
            groups[-1][1].append(_single(kind, piece))
    if len(groups) > 1:
        raise ValueError("a bracket is not closed")
    return groups[0][1][0]


def _closed(opening: str, items: list[Any]) -> Any:
    if opening == "{":
        return dict(zip(items[::2], items[1::2], strict=True))
    if opening in ("[", "("):
        return items
    [wrapped] = items  # as in array([...]) or np.int64(3)
    return wrapped


def _single(kind: str, piece: str) -> Any:
    if kind == "constant":
        return _CONSTANTS[piece]
    if kind == "number":
        return int(piece) if piece.lstrip("-").isdecimal() else float(piece)
    if "\\" not in piece:
        return piece[1:-1]
    with warnings.catch_warnings(action="ignore"):  # of an unknown escape, which stays as it is
        return ast.literal_eval(piece)
