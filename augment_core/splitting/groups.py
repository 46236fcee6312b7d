"""The groups of examples that must stay on one side of a split."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple

from augment_core.base.errors import DataError
from augment_core.corpus.store import Corpus
from augment_core.tasks import Task


class Group(NamedTuple):
    positions: list[int]
    labels: Counter[str]  # its examples of each class, or its entities of each type


def find_groups(corpus: Corpus, task: Task, column: str | None) -> list[Group]:
    """Examples are linked by an equal text or an equal value in `column`, and links chain."""
    parents = list(range(len(corpus)))

    def root(position: int) -> int:
        while parents[position] != position:
            parents[position] = parents[parents[position]]
            position = parents[position]
        return position

    def link(keys: Iterable[Hashable]) -> None:
        first_with_key: dict[Hashable, int] = {}
        for position, key in enumerate(keys):
            if key is not None:
                parents[root(position)] = root(first_with_key.setdefault(key, position))

    link(_text_keys(corpus))
    if column is not None:
        link(_column_keys(corpus, column))

    groups: dict[int, Group] = {}
    for position in range(len(corpus)):
        group = groups.setdefault(root(position), Group([], Counter()))
        group.positions.append(position)
        group.labels.update(_label_counts(corpus, task, position))
    return list(groups.values())


def _label_counts(corpus: Corpus, task: Task, position: int) -> dict[str, int]:
    """A class counts once, and an entity type once for each of its spans."""
    labels = task.labels_of(corpus, position)
    spans = [label for _, _, label in corpus.spans_of(position)] if labels else []
    return {label: max(1, spans.count(label)) for label in labels}


def _text_keys(corpus: Corpus) -> Iterator[int]:
    """One number for texts that differ only in letter case or white space."""
    numbers: dict[str, int] = {}
    keys = []
    for text in map(corpus.text, range(len(corpus.texts))):
        words = text.split() if isinstance(text, str) else text
        keys.append(numbers.setdefault(" ".join(words).casefold(), len(numbers)))
    return (keys[number] for number in corpus.text_of)


def _column_keys(corpus: Corpus, column: str) -> list[str | None]:
    """None for an empty cell, which links its row to no other."""
    strings = {"id": corpus.ids, **corpus.fields}
    if column in corpus.kept:
        values = corpus.kept[column].to_pylist()
    elif column in strings:
        values = [strings[column].string(position) for position in range(len(corpus))]
    elif column in ("text", "context", "document", "tokens"):
        return []  # equal texts are linked already
    else:
        raise DataError(f"--group {column!r} needs a column with one value for each row.")
    return [None if value is None else str(value).strip() or None for value in values]
