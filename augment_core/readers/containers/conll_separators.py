"""What may part the columns of a CoNLL file."""

import csv
import re
from collections.abc import Callable

from augment_core.readers.options import ReadOptions

Split = Callable[[str], list[str]]

_SEPARATORS = {"csv": (",", ";"), "tsv": ("\t",)}  # by --input-format
# Only ASCII blanks part columns: a no-break or ideographic space can be a token.
_BLANKS = re.compile(r"[ \t]+")
_SPACED_CSV = re.compile(r"(\S+[,;] )+\S+")
_ALL_QUOTED = re.compile(r'"[^\t]*"(\t"[^\t]*")+')


def _at_tabs(line: str) -> list[str]:
    cells = line.split("\t")
    return [cell.strip(" ") or cell for cell in cells] if " " in line else cells


def _at_spaces(line: str) -> list[str]:
    return _BLANKS.split(line.strip(" \t"))


def _at(delimiter: str) -> Split:
    def split(line: str) -> list[str]:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
        return [cell.strip(" ") for cell in cells]

    return split


_SPLITS: dict[str, Split] = {"\t": _at_tabs, " ": _at_spaces, ",": _at(","), ";": _at(";")}


def splits_to_try(lines: list[str], options: ReadOptions) -> list[tuple[str, Split]]:
    """The separators to try, likeliest first, each with the way to split a line at it."""

    def most(test: Callable[[str], object]) -> bool:
        return sum(bool(test(line)) for line in lines) > len(lines) / 2

    separators: tuple[str, ...] = (" ", ",", ";")
    if options.input_format in _SEPARATORS:
        separators = _SEPARATORS[options.input_format]
    elif most(lambda line: "\t" in line.strip(" \t")):
        separators = ("\t",)
    elif most(_SPACED_CSV.fullmatch):
        separators = (",", ";")
    if separators == ("\t",) and most(_ALL_QUOTED.fullmatch):
        return [("\t", _at("\t"))]
    return [(separator, _SPLITS[separator]) for separator in separators]
