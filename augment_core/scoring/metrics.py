"""Each task's metrics. An example gives a few numbers; any set of them is summed up alike."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from augment_core.base.errors import DataError, excerpt
from augment_core.scoring.classes import class_names_of
from augment_core.scoring.gold import Gold, Item
from augment_core.scoring.matches import Matches, macro_f1, micro_scores, scores_by_label
from augment_core.scoring.qa import exact_and_f1
from augment_core.scoring.rouge import ROUGES, rouge_measure
from augment_core.text.tags import decode
from augment_core.text.units import Span

Numbers = tuple[Any, ...]  # scores from 0 to 1, or `Matches`
Measure = Callable[[Item, Any], Numbers]  # a missing prediction is None


class Metric(NamedTuple):
    measure_for: Callable[[Gold, str], Measure]
    summarize: Callable[[Sequence[Any]], dict[str, float]]
    headline: str
    by_label: Callable[[Sequence[Any]], dict[str, dict[str, float]]] | None = None


def measure_all(gold: Gold, predictions: Mapping[str, Any], lang: str = "en") -> list[Numbers]:
    measure = METRICS[gold.task].measure_for(gold, lang)
    measured = []
    for item in gold.items:
        try:
            measured.append(measure(item, predictions.get(item.id)))
        except ValueError as error:
            raise DataError(f"The prediction for id {item.id!r} {error}.") from error
    return measured


def _means(*names: str) -> Callable[[Sequence[Numbers]], dict[str, float]]:
    def summarize(measured: Sequence[Numbers]) -> dict[str, float]:
        totals = map(sum, zip(*measured, strict=True))
        return {
            name: 100 * total / len(measured) for name, total in zip(names, totals, strict=True)
        }

    return summarize


def _text(prediction: Any) -> str:
    if not isinstance(prediction, str):
        raise ValueError(f"should be text, not {excerpt(prediction)}")
    return prediction


def _qa(gold: Gold, lang: str) -> Measure:
    return lambda item, answer: (
        (0, 0) if answer is None else exact_and_f1(item.reference, _text(answer))
    )


def _summarization(gold: Gold, lang: str) -> Measure:
    rouge = rouge_measure([item.reference for item in gold.items], lang)
    return lambda item, summary: rouge(item.reference, "" if summary is None else _text(summary))


def _classification(gold: Gold, lang: str) -> Measure:
    known = {
        name for item in gold.items for name in class_names_of(item.reference, gold.class_names)
    }

    def measure(item: Item, label: Any) -> Matches:
        wanted = class_names_of(item.reference, gold.class_names)
        if label is None:
            return Matches([], [], wanted, is_exact=False)
        found = class_names_of(label, gold.class_names)
        if isinstance(label, dict) or _holds_scores(label, known):
            raise ValueError(f"should be a class and not scores, but is {excerpt(label)}")
        return Matches(sorted(set(found) & set(wanted)), found, wanted, found == wanted)

    return measure


def _holds_scores(label: Any, classes: set[str]) -> bool:
    values = label if isinstance(label, list) else [label]
    return any(
        isinstance(value, float) and not value.is_integer() and str(value) not in classes
        for value in values
    )


def _ner(gold: Gold, lang: str) -> Measure:
    is_tag = gold.tag_test()

    def measure(item: Item, prediction: Any) -> Matches:
        found = set()
        if prediction is not None:
            found = set(_entities(item, prediction, gold.class_names, is_tag))
        wanted = set(item.reference)
        right, found_types, wanted_types = (
            [span[2] for span in spans] for spans in (found & wanted, found, wanted)
        )
        return Matches(right, found_types, wanted_types, found == wanted)

    return measure


def _entities(
    item: Item, prediction: Any, names: tuple[str, ...], is_tag: Callable[[str], bool]
) -> list[Span]:
    if not isinstance(prediction, list):
        raise ValueError(f"should be a list, not {excerpt(prediction)}")
    if isinstance(item.text, str):
        try:
            triples = [
                (s["start"], s["end"], s["label"]) if isinstance(s, dict) else s for s in prediction
            ]
            return [(int(start), int(end), str(label)) for start, end, label in triples]
        except (KeyError, TypeError, ValueError):
            raise ValueError("should list spans, each with a start, an end and a label") from None
    if len(prediction) != len(item.text):
        raise ValueError(f"has {len(prediction)} tags for {len(item.text)} tokens")
    name_of = dict(enumerate(names))  # 1.0 finds the name of 1
    tags: list[Any] = [
        name_of.get(tag, tag) if type(tag) in (int, float) else tag for tag in prediction
    ]
    if wrong := [tag for tag in tags if not isinstance(tag, str) or not is_tag(tag)]:
        raise ValueError(
            f"holds {excerpt(wrong[0])}, which is no tag (for integers, give --labels)"
        )
    return decode(tags)


def _entity_scores(measured: Sequence[Matches]) -> dict[str, float]:
    return {**micro_scores(measured), "macro_f1": macro_f1(measured)}


def _class_scores(measured: Sequence[Matches]) -> dict[str, float]:
    exact = sum(1 for one in measured if one.is_exact)
    return {"accuracy": 100 * exact / len(measured), "macro_f1": macro_f1(measured)}


METRICS = {
    "qa": Metric(_qa, _means("exact_match", "f1"), "f1"),
    "ner": Metric(_ner, _entity_scores, "f1", scores_by_label),
    "summarization": Metric(_summarization, _means(*ROUGES), "rougeLsum"),
    "classification": Metric(_classification, _class_scores, "accuracy", scores_by_label),
}
