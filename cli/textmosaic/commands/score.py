from pathlib import Path
from typing import Annotated

from typer import Argument

from augment_core.errors import plural
from augment_core.readers.model import Report
from augment_core.scoring import score as scoring
from augment_core.scoring.gold import load_gold
from augment_core.scoring.predictions import load_predictions
from augment_core.settings import Settings
from textmosaic import options as shared
from textmosaic.options import option
from textmosaic.terminal import console, say_json, table, tell_notices

EXAMPLES = """Examples:

textmosaic score dev.json predictions.json --task qa --by-length

textmosaic score test.conll predictions.txt --task ner --json"""

Ranges = Annotated[int, option("How many ranges of context length.", min=1, max=100)]


@shared.takes_settings(*shared.READ_SETTINGS, "lang", without=["keep"])
def score(
    settings: Settings,
    gold: Annotated[str, Argument(metavar="GOLD", help="The labelled file, in any input format.")],
    predictions: Annotated[
        Path, Argument(metavar="PREDICTIONS", help="JSON that maps ids to predictions.")
    ],
    by_length: Annotated[
        bool, option("Also score equally filled ranges of length.", "--by-length")
    ] = False,
    ranges: Ranges = scoring.RANGES,
    as_json: shared.Json = False,
) -> None:
    """Score predictions: exact match and F1, entity F1, ROUGE or accuracy."""
    report = Report()
    labelled = load_gold([gold], settings, report)
    predicted = load_predictions(predictions, settings.task, [item.id for item in labelled.items])
    result = scoring.score(labelled, predicted, lang=settings.lang, ranges=ranges * by_length)
    tell_notices([*report.notices, *id_notices(result, predictions)])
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


def id_notices(result: dict[str, list[str]], path: Path) -> list[str]:
    faults = {
        "missing_ids": ("missing id", "counted as wrong"),
        "unknown_ids": ("unknown id", "ignored"),
    }
    return [
        f"{path} has {plural(len(ids), noun)}, {fate}: "
        + ", ".join([*ids[:3], *["..."] * (len(ids) > 3)])
        for key, (noun, fate) in faults.items()
        if (ids := result[key])
    ]
