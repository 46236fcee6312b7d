"""The labels of classification, spelt alike whether they come as numbers or as names."""

import re
from collections.abc import Sequence
from typing import Any


def class_names_of(label: Any, names: Sequence[str]) -> list[str]:
    """The name of a label, or the sorted names of a list of labels."""
    labels = label if isinstance(label, list) else [label]
    return sorted({_name(one, names) for one in labels})


def _name(label: Any, names: Sequence[str]) -> str:
    if label in names:
        return str(label)
    if isinstance(label, float) and label.is_integer():
        label = int(label)
    text = str(label).strip()
    if whole := re.fullmatch(r"(-?[0-9]+)\.0+", text):  # a number that was saved as a float
        text = whole[1]
    is_number = text.isdecimal() and (type(label) is int or text not in names)
    if is_number and len(text) < 10 and int(text) < len(names):
        return names[int(text)]
    return text
