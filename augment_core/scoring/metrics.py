"""Each task's metrics. An example gives a few numbers; any set of them is summed up alike."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from augment_core.errors import DataError, excerpt
from augment_core.example import Span
from augment_core.scoring.gold import Gold, Item
from augment_core.scoring.qa import exact_and_f1
from augment_core.scoring.rouge import ROUGES, rouge_measure
from augment_core.tags import decode, parse_tag

Numbers = tuple[float, ...]
Measure = Callable[[Item, Any], Numbers]  # a missing prediction is None


class Metric(NamedTuple):
    measure_for: Callable[[Gold, str], Measure]
    summarize: Callable[[Sequence[Numbers]], dict[str, float]]
    headline: str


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
    def spelt(label: Any) -> Any:
        if isinstance(label, list):
            return sorted(map(spelt, label))
        label = int(label) if isinstance(label, float) and label.is_integer() else label
        return str(gold.class_names.index(label) if label in gold.class_names else label).strip()

    return lambda item, label: (float(label is not None and spelt(label) == spelt(item.reference)),)


def _ner(gold: Gold, lang: str) -> Measure:
    def measure(item: Item, prediction: Any) -> Numbers:
        found = set() if prediction is None else set(_entities(item, prediction, gold.class_names))
        wanted = set(item.reference)
        return len(found & wanted), len(found), len(wanted)

    return measure


def _entities(item: Item, prediction: Any, names: tuple[str, ...]) -> list[Span]:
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
    tags = [names[tag] if type(tag) is int and 0 <= tag < len(names) else tag for tag in prediction]
    if wrong := [tag for tag in tags if not isinstance(tag, str) or not parse_tag(tag)]:
        raise ValueError(
            f"holds {excerpt(wrong[0])}, which is no tag (for integers, give --labels)"
        )
    return decode(tags)


def _entity_scores(measured: Sequence[Numbers]) -> dict[str, float]:
    right, found, wanted = map(sum, zip(*measured, strict=True))
    return {
        "precision": 100 * right / found if found else 0.0,
        "recall": 100 * right / wanted if wanted else 0.0,
        "f1": 200 * right / (found + wanted) if right else 0.0,
    }


METRICS = {
    "qa": Metric(_qa, _means("exact_match", "f1"), "f1"),
    "ner": Metric(_ner, _entity_scores, "f1"),
    "summarization": Metric(_summarization, _means(*ROUGES), "rougeLsum"),
    "classification": Metric(_classification, _means("accuracy"), "accuracy"),
}
