"""One text's offsets in other units, as characters."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import Any

import numpy as np

from augment_core.readers import values
from augment_core.text.units import Range
from augment_core.text.words import word_edges


class Ruler:
    """Converts one text's offsets to characters. Each unit's table is made once."""

    def __init__(self, text: str, tokens: Sequence[str] | None = None) -> None:
        self.text, self._tokens = text, tokens
        self.has_tokens = bool(tokens)
        self._tables: dict[str, Any] = {}

    def start(self, offset: int, unit: str) -> int | None:
        """None for an offset that falls outside the text, or inside a character."""
        if (table := self._table(unit)) is None:
            return offset
        if unit.startswith("tokens"):
            return table[2 * offset] if 0 <= 2 * offset < len(table) else None
        if not 0 <= offset <= table[-1]:
            return None
        at = int(table.searchsorted(offset))
        return at if table[at] == offset else None

    def range(self, start: int, end: int, unit: str) -> Range | None:
        first, after = self.start(start, unit), self._end(end, unit)
        if first is None or after is None or not 0 <= first < after <= len(self.text):
            return None
        return first, after

    def is_on_tokens(self, start: int, end: int) -> bool:
        """Whether a range of characters is whole words: the row's own tokens, if it has any."""
        if self._tokens and (edges := self._table("tokens")):
            return _holds(edges, start) and _holds(edges, end)
        return values.on_word_edges(self.text, start, end)

    def _end(self, offset: int, unit: str) -> int | None:
        if not unit.startswith("tokens"):
            return self.start(offset, unit)
        edges, last = self._table(unit), offset if unit == "tokens-inclusive" else offset - 1
        return edges[2 * last + 1] if 0 <= 2 * last < len(edges) else None

    def _table(self, unit: str) -> Any:
        if unit not in self._tables:
            is_tokens = unit.startswith("tokens")
            self._tables[unit] = self._token_edges() if is_tokens else _totals(self.text, unit)
        return self._tables[unit]

    def _token_edges(self) -> Sequence[int]:
        if not self._tokens:
            return word_edges(self.text)
        edges = [0]
        for token in self._tokens:
            if (at := self.text.find(token, edges[-1])) < 0:
                return []
            edges += (at, at + len(token))
        return edges[1:]


def _holds(edges: Sequence[int], offset: int) -> bool:
    at = bisect_left(edges, offset)
    return at < len(edges) and edges[at] == offset


def _totals(text: str, unit: str) -> Any:
    """How many units stand before each character, or None if each character is one."""
    if unit == "chars" or (unit in ("utf16", "bytes") and text.isascii()):
        return None
    if (unit == "lf" and "\r\n" not in text) or (unit == "crlf" and "\n" not in text):
        return None
    codes = np.frombuffer(text.encode("utf-32-le"), np.uint32)
    widths = np.ones(len(codes), np.int8)
    if unit == "utf16":
        widths[codes > 0xFFFF] = 2
    elif unit == "bytes":
        for width, least in ((2, 0x80), (3, 0x800), (4, 0x10000)):
            widths[codes >= least] = width
    else:
        if unit == "crlf":
            widths[codes == ord("\n")] = 2
        widths[:-1][(codes[:-1] == ord("\r")) & (codes[1:] == ord("\n"))] = 0
    return None if (widths == 1).all() else np.concatenate([[0], widths.cumsum()])
