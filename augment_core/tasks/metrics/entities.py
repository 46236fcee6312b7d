"""Entity precision, recall and F1. An entity is right if its type and both its edges are."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from operator import attrgetter
from typing import Any

from augment_core.base.errors import DataError, Option, excerpt
from augment_core.tasks.metrics.matches import Matches, macro_f1, micro_scores, scores_by_label
from augment_core.tasks.metrics.spec import (
    Gold,
    Guess,
    Item,
    Language,
    Metric,
    PredictionError,
    Scores,
)
from augment_core.text.sameness import compared_form
from augment_core.text.tags import Scheme, decode, encode, parse_tag
from augment_core.text.units import Span, Text, as_string

_TYPE_KEYS = ("label", "entity_group", "type", "entity")


def tag_test(gold: Gold) -> Callable[[str], bool]:
    """Whether a word is a tag. In the IO scheme, one of the gold's types is one."""
    types = {span[2] for item in gold.items for span in item.reference}
    return lambda word: word in types or parse_tag(word) is not None


def _measure(gold: Gold, guesses: Sequence[Guess], language: Language) -> Iterator[Matches]:
    is_tag = tag_test(gold)
    over_gold_tokens = []  # spans that came with no text, each with its sentence
    for item, (value, own_text) in zip(gold.items, guesses, strict=True):
        if not isinstance(value, list | tuple | None):
            raise PredictionError(f"should be a list, not {excerpt(value)}")
        text = own_text or item.text
        if not value:
            found = []
        elif isinstance(value[0], dict | list | tuple):
            found = list(map(_span, value))
            if not isinstance(text, str):
                over_gold_tokens += [(span, text) for span in found]
            text = as_string(text)
        else:
            text = _tokens_for(len(value), text, item.text)
            found = decode([_tag(tag, gold.class_names, is_tag) for tag in value])
        if text == item.text and not isinstance(text, str):
            yield _matches(set(found), set(item.reference))
        else:
            yield _matches(_in_letters(found, text), _in_letters(item.reference, item.text))
    _refuse_token_offsets(over_gold_tokens)


def _span(span: Any) -> Span:
    if isinstance(span, dict) and span.keys() >= {"entity", "index"}:
        raise PredictionError(
            "lists pieces of words, not entities. Give the pipeline an `aggregation_strategy`"
        )
    try:
        if isinstance(span, dict):
            span = span["start"], span["end"], next(span[key] for key in _TYPE_KEYS if key in span)
        start, end, label = span
        return int(start), int(end), str(label)
    except (KeyError, TypeError, ValueError, StopIteration):
        raise PredictionError("should list spans, each with a start, an end and a label") from None


def _tokens_for(tags: int, own_text: Text, gold_text: Text) -> Text:
    """What the tags stand for: the prediction's tokens, or the gold's, or else its words."""
    tokens: Text
    if isinstance(own_text, str):
        tokens = own_text.split() if isinstance(gold_text, str) else gold_text
    elif len(own_text) == len(gold_text) and compared_form(own_text) != compared_form(gold_text):
        tokens = gold_text  # a script has changed some, as to [UNK]
    else:
        tokens = own_text
    if tags != len(tokens):
        raise PredictionError(f"has {tags} tags for {len(tokens)} tokens")
    return tokens


def _tag(tag: Any, names: Sequence[str], is_tag: Callable[[str], bool]) -> str:
    if type(tag) in (int, float) and tag in range(len(names)):
        tag = names[int(tag)]
    if not isinstance(tag, str) or not is_tag(tag):
        raise PredictionError(
            f"holds {excerpt(tag)}, which is no tag (for integers, give ", Option("--labels"), ")"
        )
    return tag


def _in_letters(spans: Iterable[Span], text: Text) -> set[Span]:
    """Each edge as the count of letters before it, which is the same for a text and its tokens."""
    if not spans:
        return set()
    before = dict(enumerate(accumulate(map(_letters, text), initial=0)))
    return {(before.get(start, -1), before.get(end, -1), label) for start, end, label in spans}


@lru_cache(maxsize=2**16)
def _letters(token_or_character: str) -> int:
    return len(compared_form(token_or_character).replace(" ", ""))


def _refuse_token_offsets(spans: list[tuple[Span, list[str]]]) -> None:
    """Offsets that count tokens would score next to nothing as characters."""

    def is_whole_tokens(span: Span, tokens: list[str]) -> bool:
        starts = set(accumulate((len(token) + 1 for token in tokens), initial=0))
        return span[0] in starts and span[1] + 1 in starts

    could_count_tokens = all(span[1] <= len(tokens) for span, tokens in spans)
    if could_count_tokens and 2 * sum(is_whole_tokens(*one) for one in spans) < len(spans):
        raise DataError(
            "The predicted spans seem to count tokens. Give a tag for each token, or spans that "
            "count the characters of the tokens joined by spaces."
        )


def _matches(found: set[Span], wanted: set[Span]) -> Matches:
    right, predicted, gold = ([span[2] for span in own] for own in (found & wanted, found, wanted))
    return Matches(right, predicted, gold, found == wanted)


def _summarize(measured: Sequence[Matches]) -> Scores:
    return {**micro_scores(measured), "macro_f1": macro_f1(measured)}


def _row_of(item: Item, gold: Gold) -> dict[str, Any]:
    if isinstance(item.text, str):
        return {"text": item.text, "spans": item.reference}
    return {"tokens": item.text, "ner_tags": encode(len(item.text), item.reference, Scheme())}


METRIC = Metric("f1", _measure, _summarize, _row_of, scores_by_label, attrgetter("is_exact"))
