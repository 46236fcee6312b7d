from pathlib import Path
from typing import Annotated, Any

from rich.table import Table
from typer import Argument

from augment_core.base.errors import excerpt, plural
from augment_core.readers.model import Report
from augment_core.scoring import score as scoring
from augment_core.scoring.gold import load_gold
from augment_core.scoring.predictions import load_predictions
from augment_core.settings import Settings
from textmosaic import options as shared
from textmosaic.options import option
from textmosaic.terminal import console, say, say_json, table, tell_notices

EXAMPLES = """
textmosaic score dev.json predictions.json --task qa
textmosaic score test.conll predictions.txt --task ner --by-length
"""
FIRST_FLAGS = ("--json",)

Ranges = Annotated[int, option("How many ranges of length to use.", min=1, max=100)]


@shared.takes_settings(*shared.READ_SETTINGS, "lang", without=["keep"])
def score(
    settings: Settings,
    gold: Annotated[str, Argument(metavar="GOLD", help="The labelled file, in any input format.")],
    predictions: Annotated[
        Path, Argument(metavar="PREDICTIONS", help="JSON that maps ids to predictions.")
    ],
    by_length: Annotated[
        bool,
        option(
            "Also score by text length, in ranges that hold equally many examples.", "--by-length"
        ),
    ] = False,
    ranges: Ranges = scoring.RANGES,
    as_json: shared.Json = False,
) -> None:
    """Score predictions against the right labels.

    It gives exact match and F1 for qa, entity F1 for ner, ROUGE for summarization, and accuracy
    and macro-F1 for classification.
    """
    report = Report()
    labelled = load_gold([gold], settings.reading, report)
    predicted = load_predictions(predictions, settings.task, labelled)
    result = scoring.score(
        labelled, predicted, lang=settings.lang, ranges=ranges if by_length else 0
    )
    tell_notices([*report.notices, *id_notices(result, predictions), *_label_notices(result)])
    if as_json:
        say_json(result)
        return
    parts = [
        (f"{part['min_words']}-{part['max_words']}", part) for part in result.get("by_length", ())
    ]
    rows = [
        (name, f"{part['examples']:,}", *(f"{value:.2f}" for value in part["scores"].values()))
        for name, part in (*parts, ("all", result))
    ]
    console().print(table(("words", "examples", *result["scores"]), rows, numeric=range(1, 9)))
    if by_label := result.get("by_label"):
        say()
        console().print(_label_table(by_label))


def _label_table(by_label: dict[str, dict[str, float]]) -> Table:
    scores = ("precision", "recall", "f1")
    rows = [
        (label, f"{own['gold']:,}", f"{own['predicted']:,}", *(f"{own[n]:.2f}" for n in scores))
        for label, own in by_label.items()
    ]
    return table(("label", "gold", "predicted", *scores), rows, numeric=range(1, 6))


def _label_notices(result: dict[str, Any]) -> list[str]:
    unknown = [label for label, own in result.get("by_label", {}).items() if not own["gold"]]
    if not unknown:
        return []
    return [
        f"The gold has no example of {plural(len(unknown), 'predicted label')}: "
        f"{_first_few([excerpt(label) for label in unknown])}. "
        "If one file has numbers and the other names, give --labels."
    ]


def id_notices(result: dict[str, list[str]], path: Path) -> list[str]:
    faults = {
        "missing_ids": ("missing id", "counted as wrong"),
        "unknown_ids": ("unknown id", "ignored"),
    }
    return [
        f"{path} has {plural(len(ids), noun)}, {fate}: {_first_few(ids)}"
        for key, (noun, fate) in faults.items()
        if (ids := result[key])
    ]


def _first_few(names: list[str]) -> str:
    return ", ".join(names if len(names) <= 3 else [*names[:3], "..."])
