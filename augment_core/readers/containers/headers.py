"""What CSV files and workbooks share: a header to find, and rows of cells under it."""

import re
from collections.abc import Collection, Sequence
from operator import itemgetter
from typing import Any

from augment_core.base.errors import DataError, plural
from augment_core.readers import cells as cell_values
from augment_core.readers.columns import (
    STUDIO_MARK,
    MissingColumnError,
    UnnamedColumnError,
    folded,
    resolve,
)
from augment_core.readers.model import Report, Row
from augment_core.readers.options import ReadOptions

HEADER_WITHIN = 30  # lines


def names_in(header: Sequence[str]) -> list[str]:
    """A header's cells as names. A line break in one is read as a space."""
    return [re.sub(r"\s*[\r\n]\s*", " ", cell.strip()) for cell in header]


def find_header(
    candidates: Sequence[tuple[str, list[str]]], options: ReadOptions
) -> tuple[int | None, MissingColumnError | None]:
    """Of places and their cells, the index of the first that names the task's columns.

    If there is none, the error that says what the likeliest one lacks.
    """
    misses = []  # each with whether it has several names, as a title has not
    for index, (place, names) in enumerate(candidates):
        if STUDIO_MARK in map(folded, names):  # its labels may stand under any name
            return index, None
        try:
            used = resolve(options, names).values()
        except MissingColumnError as error:
            misses.append((sum(map(bool, names)) > 1, place, error))
            continue
        if twice := [name for name in used if names.count(name) > 1]:
            raise DataError(f"{place}: two columns are named {twice[0]!r}.")
        return index, None
    if not misses:
        return None, None
    _, place, miss = max(misses, key=itemgetter(0))
    advice = " In a file with no header, give each role its column's number, from 1."
    return None, MissingColumnError(
        f"{place}: ", miss, advice if isinstance(miss, UnnamedColumnError) else ""
    )


def needed_columns(names: list[str], options: ReadOptions) -> Collection[str]:
    """The columns with the texts and the labels, or all where the names do not tell."""
    try:
        columns = resolve(options, names)
    except DataError:
        return names
    return [columns[role] for roles in options.schema.required for role in roles if role in columns]


def numbers_columns(options: ReadOptions) -> bool:
    """Whether the user says, by giving numbers, that the table has no header."""
    return bool(options.columns) and all(map(str.isdecimal, options.columns.values()))


def holds_sentences(rows: Sequence[Sequence[Any]], options: ReadOptions) -> bool:
    """Whether an NER table has a sentence in each row, and not a token."""
    texts = [[cell for cell in row if isinstance(cell, str)] for row in rows if len(row) > 1]
    if "spans" in options.columns or any(STUDIO_MARK in map(folded, row) for row in texts[:1]):
        return True
    if texts and sum(_has_tag_run(row, options) for row in texts) >= len(texts) / 3:
        return True
    lists = [sum(map(_is_list, row)) for row in texts if row and not row[0].startswith("# ")]
    if not any(lists):
        return False
    # Among tokens, one may be spelt like a list, such as [1]. But many of their tags are O.
    tagged = sum(any(cell.split()[-1:] == ["O"] for cell in row) for row in texts)
    with_several_lists = sum(count > 1 for count in lists)
    return tagged < len(texts) / 5 or with_several_lists >= len(lists) / 2


def _is_list(cell: str) -> bool:
    return cell_values.structure(cell) not in (None, {})


def _has_tag_run(cells: list[str], options: ReadOptions) -> bool:
    lengths = [len(cell.split()) for cell in cells]
    for at, cell in enumerate(cells):
        is_numbers = options.labels and cell.replace(" ", "").isdecimal()
        tags = cell.split() if is_numbers else cell_values.tag_run(cell)
        if len(tags) > 1 and len(tags) in lengths[:at] + lengths[at + 1 :]:
            return True
    return False


class Header:
    """Puts the cells of each row under their names."""

    def __init__(self, names: list[str], report: Report, *, may_spill: bool) -> None:
        """With `may_spill`, text after the last name is taken for the rest of a cut cell."""
        self._names, self._report, self._may_spill = names, report, may_spill
        self._width = max(number for number, name in enumerate(names, 1) if name)
        self._has_gaps = not all(names[: self._width])

    def row(self, place: str, cells: list[Any], text: Any) -> Row:
        """`text` is what to save of a row that does not fit."""
        names, width = self._names, self._width
        if len(cells) < width or (self._may_spill and any(map(is_filled, cells[width:]))):
            count = plural(len(cells), "field")
            return Row(place, text, f"uneven row: {count} under a header that names {width}")
        if self._has_gaps or len(cells) > width:
            self._count_unnamed(cells)
        return Row(place, {name: cell for name, cell in zip(names, cells, strict=False) if name})

    def _count_unnamed(self, cells: list[Any]) -> None:
        for at, cell in enumerate(cells):
            is_index = at == 0 and str(cell).isdecimal()  # as pandas writes one
            if (at >= self._width or not self._names[at]) and is_filled(cell) and not is_index:
                self._report.tally("cell", f"left out {{}} of column {at + 1}, which has no name.")


def is_filled(cell: Any) -> bool:
    return bool(cell.strip()) if isinstance(cell, str) else cell is not None
