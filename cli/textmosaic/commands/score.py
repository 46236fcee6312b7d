from typing import Annotated

from rich.table import Table
from typer import Argument

from augment_core.readers.model import Report
from augment_core.scoring.score import RANGES, score_inputs
from augment_core.settings import Settings
from textmosaic.display.terminal import console, say, say_json, table, tell_notices
from textmosaic.flags import options as shared
from textmosaic.flags.options import option

EXAMPLES = """
textmosaic score test.conll labelled.jsonl --task ner
textmosaic score dev.json predictions.json --task qa --by-length
"""
FIRST_FLAGS = ("--json",)

Ranges = Annotated[int, option("How many ranges of length to use.", min=1, max=100)]


@shared.takes_settings(*shared.READ_SETTINGS, "lang", without=["keep"])
def score(
    settings: Settings,
    gold: Annotated[str, Argument(metavar="GOLD", help="The labelled file, in any input format.")],
    predictions: Annotated[
        str,
        Argument(
            metavar="PREDICTIONS",
            help="What label wrote, or any other labelled file, or JSON from id to prediction.",
        ),
    ],
    by_length: Annotated[
        bool,
        option(
            "Also score by text length, in ranges that hold equally many examples.", "--by-length"
        ),
    ] = False,
    ranges: Ranges = RANGES,
    references: Annotated[
        bool,
        option(
            "A list of gold summaries holds alternatives, and the best one counts.", "--references"
        ),
    ] = False,
    as_json: shared.Json = False,
) -> None:
    """Score predictions against the right labels.

    It gives exact match and F1 for qa, entity F1 for ner, ROUGE for summarization, and accuracy
    and macro-F1 for classification.
    """
    report, count = Report(), ranges if by_length else 0
    result = score_inputs(
        [gold], predictions, settings, report, ranges=count, references=references
    )
    tell_notices(report.notices)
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
    header = ("words" if parts else "", "examples", *result["scores"])
    console().print(table(header, rows, numeric=range(1, 9)))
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
