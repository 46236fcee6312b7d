"""Choosing one split among a data set's files, an object's keys or a workbook's sheets."""

import re
from collections.abc import Collection

from augment_core.base.errors import DataError, Option
from augment_core.readers.columns import find_name
from augment_core.readers.model import Report
from augment_core.readers.options import ReadOptions

_SPLIT_BY_WORD = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("validation", "valid", "val", "dev", "devel", "testa"), "validation"),
    **dict.fromkeys(("test", "testing", "eval", "evaluation", "testb"), "test"),
}


def split_in(name: str) -> str:
    """The split that a name such as "eng.testa" speaks of. "train_dev" is a split of its own."""
    words = re.findall("[a-z]+", name.lower())
    return "+".join(dict.fromkeys(filter(None, map(_SPLIT_BY_WORD.get, words))))


def is_split(name: str) -> bool:
    """Whether the whole name is a split's, as "dev" is and "blood_test" is not."""
    return name.lower() in _SPLIT_BY_WORD


def choose_split(names: Collection[str], options: ReadOptions) -> str:
    """The wanted one of these, in any usual spelling. With none wanted, an only one is taken."""
    if options.split is None and len(names) == 1:
        return next(iter(names))
    wanted = options.split or options.default_split
    if exact := find_name(names, wanted):
        return exact
    usual = _SPLIT_BY_WORD.get(wanted.lower())
    alike = [name for name in names if _SPLIT_BY_WORD.get(name.lower()) == usual]
    alike = alike or [name for name in names if split_in(name) == usual]
    if usual and len(alike) == 1:
        return alike[0]
    fault = f"it has several parts, and none is {wanted}"
    if options.split:
        fault = f"it has no split {wanted!r}"
    raise DataError(
        f"{fault}. Choose one of {', '.join(names)} with ", Option(options.split_flag), "."
    )


def take_split(names: Collection[str], options: ReadOptions, report: Report) -> str:
    """Choose a split of the file that is being read, and say so if that was our choice."""
    report.files[-1].split = split = choose_split(names, options)
    if len(names) > 1 and options.split is None:
        report.note(f"read the {split} split; ", Option(options.split_flag), " picks another.")
    return split
