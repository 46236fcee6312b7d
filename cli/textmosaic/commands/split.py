from collections import Counter
from pathlib import Path
from typing import Annotated, Any

from augment_core.base.errors import plural
from augment_core.settings import Settings
from augment_core.splitting.files import split_to
from augment_core.splitting.parts import DEV_SIZE, Split, held_out_sizes
from augment_core.tasks import TASKS
from augment_core.writers import FORMATS
from textmosaic.display.notices import columns_not_carried, reading_notices
from textmosaic.display.terminal import console, is_quiet, say_json, table, tell, tell_notices
from textmosaic.flags import options as shared
from textmosaic.flags.options import option

FIRST_FLAGS = ("--dev", "--test", "--group", "--format")
EXAMPLES = """
textmosaic split intents.csv --task classification --dev 20% --format csv -o data/
textmosaic split contracts.jsonl --task ner --dev 10% --test 200 --group client -o data/
"""

_MOST_LABELS = 40


@shared.takes_settings(*shared.READ_SETTINGS, "seed", "lang")
def split(
    settings: Settings,
    output: Annotated[
        Path, option("The folder for train, dev and test.", "--output", "-o", metavar="FOLDER")
    ],
    inputs: shared.Inputs = None,
    dev: Annotated[str, option("The dev set's size: a share, or a count.", metavar="SIZE")] = (
        DEV_SIZE
    ),
    test: Annotated[
        str | None, option("The test set's size. Default: no test set.", metavar="SIZE")
    ] = None,
    group: Annotated[
        list[str] | None,
        option(
            "Keep rows with the same value in this column together. For CoNLL files: document.",
            metavar="COLUMN",
        ),
    ] = None,
    format_name: Annotated[
        str, option(f"One of {', '.join(FORMATS)}.", "--format", metavar="FORMAT")
    ] = "jsonl",
    overwrite: Annotated[bool, option("Replace an earlier split's files.", "--overwrite")] = False,
    as_json: shared.Json = False,
) -> None:
    """Make train, dev and test sets that share no text.

    Do this before you augment, so that no variant of a test row is trained on.
    """
    made, paths = split_to(
        shared.inputs_or_stdin(inputs),
        settings,
        held_out_sizes(dev, test),
        group or [],
        output,
        format_name,
        overwrite=overwrite,
    )
    tell_notices([*reading_notices(made.report), *columns_not_carried(made.report)])
    if as_json:
        say_json(_figures(made, paths))
    elif not is_quiet():
        _say_table(made)
        tell(f"Wrote {', '.join(map(str, paths.values()))}", "green")


def _figures(made: Split, paths: dict[str, Path]) -> dict[str, Any]:
    parts = {
        part: {
            "path": str(paths[part]),
            "examples": len(positions),
            "labels": {label: made.labels[part][label] for label in _commonest_first(made)},
        }
        for part, positions in made.positions.items()
    }
    return {
        "examples": len(made.corpus),
        "groups": made.groups,
        "skipped": len(made.report.problems),
        "unusable": len(made.report.unusable),
        "columns_left_out": list(made.report.left_out),
        **parts,
    }


def _commonest_first(made: Split) -> list[str]:
    totals: Counter[str] = sum(made.labels.values(), Counter())
    return sorted(totals, key=lambda label: (-totals[label], label))


def _say_table(made: Split) -> None:
    def row(name: str, counts: list[int]) -> list[str]:
        return [name, *(f"{count:,}" for count in (*counts, sum(counts)))]

    labels = _commonest_first(made)
    rows = [
        row(label, [counts[label] for counts in made.labels.values()])
        for label in labels[:_MOST_LABELS]
    ]
    if rest := labels[_MOST_LABELS:]:
        sums = [sum(counts[label] for label in rest) for counts in made.labels.values()]
        rows.append(row(plural(len(rest), "other"), sums))
    rows.append(row("all examples", [len(positions) for positions in made.positions.values()]))
    header = (TASKS[made.settings.task].label_noun or "", *made.positions, "all")
    console().print(table(header, rows, numeric=range(1, len(header))))
