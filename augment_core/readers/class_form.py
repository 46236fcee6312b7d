"""How rows state their classes. Whatever the form, `names_in` gives the classes' names."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

NO_LABEL = -1  # what `datasets` has in place of a hidden class's number
# Where a record has its classes by name: if it is to be scored, or its file's form is not kept.
CLASS_NAMES = "class names"


class ClassForm(NamedTuple):
    """One of these kinds:

    one      "label": "late"
    list     "label": ["late", "damaged"]
    joined   "label": "late;damaged"
    vector   "label": [1, 0, 1], or with a separator "1;0;1"
    columns  "late": 1, "lost": 0, "damaged": 1
    """

    kind: Literal["one", "list", "joined", "vector", "columns"] = "one"
    # The declared classes, by number. Empty where only the rows show which there are.
    names: tuple[str, ...] = ()
    separator: str = ""

    @property
    def is_multi_label(self) -> bool:
        return self.kind != "one"

    @property
    def columns(self) -> tuple[str, ...]:
        """Those of a row that hold its classes."""
        return self.names if self.kind == "columns" else ("label",)

    def names_in(self, row: Mapping[str, Any]) -> list[str]:
        """The row's classes, each once."""
        if self.kind == "columns":
            return [name for name in self.names if row[name]]
        label: Any = self.parts_of(row["label"]) if self.separator else row["label"]
        if self.kind == "vector":
            return [name for name, flag in zip(self.names, label, strict=True) if int(flag)]
        labels = label if self.is_multi_label else [label]
        if self.names:
            labels = [self._named(one) for one in labels if one != NO_LABEL]
        return list(dict.fromkeys(map(str, labels)))

    def parts_of(self, cell: str) -> list[str]:
        return [part.strip() for part in cell.split(self.separator) if part.strip()]

    def _named(self, label: int | str) -> str:
        return str(label) if label in self.names else self.names[int(label)]


def is_class_number(name: str) -> bool:
    """Whether it loses nothing as an integer, as 007 would."""
    return len(name) < 10 and re.fullmatch(r"0|-?[1-9][0-9]*", name) is not None


def is_flag(value: Any) -> bool:
    return isinstance(value, int | float) and value in (0, 1)


def vector_width(labels: Sequence[Any]) -> int:
    """The length of these labels if they are 0/1 vectors, and 0 if they are anything else."""
    lists = [label for label in labels if isinstance(label, list)]
    if not lists or not all(is_flag(value) for label in lists for value in label):
        return 0
    [(width, count)] = Counter(map(len, lists)).most_common(1)
    # Lists of the class numbers 0 and 1 differ in length, and none holds a number twice.
    repeats = any(len(set(label)) < len(label) for label in lists)
    return width if width > 1 and (repeats or count == len(lists)) else 0
