"""Accuracy and macro-F1. Classes are compared by name, whatever form they come in."""

import re
from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import Any

from augment_core.base.errors import excerpt
from augment_core.readers.class_form import vector_width
from augment_core.readers.values import as_list
from augment_core.tasks.metrics.matches import Matches, macro_f1, scores_by_label
from augment_core.tasks.metrics.spec import (
    Gold,
    Guess,
    Item,
    Language,
    Metric,
    PredictionError,
    Scores,
)

_FRACTION = re.compile(r"-?\d+\.\d+(e-\d+)?|\de-\d+")


def class_names_of(label: Any, names: Sequence[str]) -> list[str]:
    """The name of a label, or the sorted names of a list of labels."""
    return sorted({_name(one, names) for one in as_list(label)})


def _name(label: Any, names: Sequence[str]) -> str:
    if label in names:
        return str(label)
    text = str(label).strip()
    if whole := re.fullmatch(r"(-?[0-9]+)\.0+", text):  # a number that was saved as a float
        text = whole[1]
    is_number = text.isdecimal() and (not isinstance(label, str) or text not in names)
    if is_number and len(text) < 10 and int(text) < len(names):
        return names[int(text)]
    return text


def _measure(gold: Gold, guesses: Sequence[Guess], language: Language) -> Iterator[Matches]:
    references = [class_names_of(item.reference, gold.class_names) for item in gold.items]
    has_fractions = any(_FRACTION.fullmatch(name) for names in references for name in names)
    labels = [guess.value for guess in guesses]
    if gold.class_form.separator:
        labels = [gold.class_form.parts_of(one) if isinstance(one, str) else one for one in labels]
    width = _width_of_vectors(labels, gold)
    for wanted, label in zip(references, labels, strict=True):
        if label is None:
            yield Matches([], [], wanted, is_exact=False)
            continue
        if width and isinstance(label, list):
            if len(label) != width:
                raise PredictionError(f"has {len(label)} values for {width} classes")
            label = [position for position, flag in enumerate(label) if int(flag)]
        found = class_names_of(label, gold.class_names)
        holds_objects = any(isinstance(one, dict | list) for one in as_list(label))
        if holds_objects or (not has_fractions and any(map(_FRACTION.fullmatch, found))):
            raise PredictionError(f"should be a class and not scores, but is {excerpt(label)}")
        yield Matches(sorted(set(found) & set(wanted)), found, wanted, found == wanted)


def _width_of_vectors(labels: list[Any], gold: Gold) -> int:
    """How long each prediction must be, if they are 0/1 vectors. Otherwise 0."""
    form = gold.class_form
    lists = [label for label in labels if isinstance(label, list)]
    if form.kind == "vector" and form.separator:
        lists = [[{"0": 0, "1": 1}.get(str(one)) for one in label] for label in lists]
    if not (width := vector_width(lists)):
        return 0
    if form.kind in ("vector", "columns"):
        return len(form.names)
    are_class_numbers = all(list(map(str, label)) == ["0", "1"] for label in lists)
    return 0 if are_class_numbers else len(gold.class_names) or width


def _summarize(measured: Sequence[Matches]) -> Scores:
    exact = sum(one.is_exact for one in measured)
    return {"accuracy": 100 * exact / len(measured), "macro_f1": macro_f1(measured)}


def _row_of(item: Item, gold: Gold) -> dict[str, Any]:
    names = class_names_of(item.reference, gold.class_names)
    return {"text": item.text, "label": names if isinstance(item.reference, list) else names[0]}


METRIC = Metric("accuracy", _measure, _summarize, _row_of, scores_by_label, attrgetter("is_exact"))
