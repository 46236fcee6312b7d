"""Which gold example each prediction is for: by its text if it has one, or by id, or by order."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from difflib import SequenceMatcher
from functools import cache
from typing import Any

from augment_core.base.errors import DataError, excerpt, plural
from augment_core.readers.model import Report
from augment_core.scoring.gold import Gold, Item
from augment_core.tasks.metrics.spec import Guess
from augment_core.text.sameness import compared_form
from augment_core.text.units import as_string

_WORDS_COMPARED = 200
_LEAST_LIKENESS = 0.6


def by_id(ids: Sequence[Any], values: Sequence[Any]) -> dict[str, Any]:
    predictions: dict[str, Any] = {}
    for name, value in zip(ids, values, strict=True):
        if str(name) in predictions:
            raise DataError(f"the id {excerpt(name)} has two predictions")
        predictions[str(name)] = value
    return predictions


def in_order(values: Sequence[Any], gold: Gold | None) -> dict[str, Any]:
    if gold is None:
        raise DataError("expected an object that maps each id to its prediction")
    if len(values) != len(gold.items):
        raise DataError(
            f"{len(values):,} predictions without ids, for {len(gold.items):,} gold examples"
        )
    return {item.id: value for item, value in zip(gold.items, values, strict=True)}


def by_text(predicted: Sequence[Item], gold: Gold, report: Report) -> dict[str, Any]:
    """An id only chooses among equal texts, since it may be no more than a row's number."""
    form = cache(compared_form)  # many questions share one context

    def same_text(item: Item) -> Hashable:
        return form(as_string(item.text)), form(item.question)

    keys: list[Callable[[Item], Hashable]] = [
        lambda item: (item.id, same_text(item)),
        lambda item: (as_string(item.text), item.question),
        same_text,
    ]
    found: dict[str, Item] = {}  # by gold id
    left = dict(enumerate(predicted))
    for key in keys:
        waiting: dict[Hashable, deque[str]] = defaultdict(deque)
        for item in gold.items:
            if item.id not in found:
                waiting[key(item)].append(item.id)
        for number, guess in list(left.items()):
            if ids := waiting.get(key(guess)):
                found[ids.popleft()] = left.pop(number)

    # Training scripts cut texts short, or write [UNK] for rare words.
    items, exact = {item.id: item for item in gold.items}, len(found)
    for number, guess in list(left.items()):
        in_place = gold.items[number] if len(predicted) == len(items) else None
        if (own := items.get(guess.id, in_place)) and own.id not in found and _alike(guess, own):
            found[own.id] = left.pop(number)
    if not found:
        own_first, gold_first = (excerpt(as_string(own[0].text)) for own in (predicted, gold.items))
        raise DataError(
            f"none of its texts is in the gold. Its first is {own_first}, the gold's {gold_first}"
        )
    if inexact := len(found) - exact:
        report.notify(
            f"The text differs a little from the gold's in {plural(inexact, 'prediction')}, "
            "matched by id or order."
        )
    others = {
        f"{guess.id} (another text)" if guess.id in items else guess.id: guess
        for guess in left.values()
    }
    return {name: Guess(guess.reference, guess.text) for name, guess in (others | found).items()}


def _alike(guess: Item, item: Item) -> bool:
    if compared_form(guess.question) != compared_form(item.question):
        return False
    shorter, longer = sorted((compared_form(guess.text), compared_form(item.text)), key=len)
    ours, theirs = (as_string(one.text).lower().split()[:_WORDS_COMPARED] for one in (guess, item))
    likeness = SequenceMatcher(None, ours, theirs, autojunk=False).ratio()
    return longer.startswith(shorter) or likeness >= _LEAST_LIKENESS
