from pathlib import Path
from typing import Annotated

from typer import Argument

from augment_core.learning.evaluation import HeldOut
from augment_core.learning.schedules import Asked
from augment_core.settings import Settings
from augment_core.trial.request import Trial, seeds_from
from textmosaic.api.learning import NOT_FOR_TRAINING, summary_of
from textmosaic.display.terminal import say_json
from textmosaic.display.trial import say_summary
from textmosaic.display.watcher import Watcher
from textmosaic.flags import options as shared
from textmosaic.flags.options import option
from textmosaic.flags.training import Unlabelled, default_by_task, takes_training

EXAMPLES = """textmosaic trial train.conll --eval dev.conll --task ner --compare mosaic
textmosaic trial intents.csv --folds 5 --task classification --unlabelled inbox/
textmosaic trial train.json --eval dev.json --task qa --sample 32 --compare auto"""
FIRST_FLAGS = ("--eval", "--folds", "--compare", "--model")

_RECIPES = default_by_task("compare")
_RUNS = "Runs"
_SCORING = "Scoring"


@shared.takes_settings(*shared.ALL_SETTINGS, without=[*NOT_FOR_TRAINING, "seed", "sample"])
@takes_training
def trial(
    settings: Settings,
    asked: Asked,
    inputs: Annotated[list[str], Argument(metavar="INPUT", help="The training data.")],
    eval_set: Annotated[
        str | None, option("The labelled set to compare the recipes on.", "--eval", metavar="FILE")
    ] = None,
    folds: Annotated[
        int | None, option("With no --eval, cross-validate in this many folds.", metavar="K")
    ] = None,
    compare: Annotated[
        list[str] | None,
        option(f"A recipe to try against none, or auto. Default: {_RECIPES}.", metavar="RECIPE"),
    ] = None,
    unlabelled: Unlabelled = None,
    sample: Annotated[
        list[str] | None,
        option("Train on a subset, such as 64 or 40%.", metavar="SIZE", panel=_RUNS),
    ] = None,
    seeds: Annotated[
        int | None, option("How many seeds: 5, or 1 with --folds.", min=1, max=100, panel=_RUNS)
    ] = None,
    seed: Annotated[int, option("The first of them.", panel=_RUNS)] = 42,
    workers: Annotated[
        int | None, option("Runs at once. By default, as many as fit.", min=1, panel=_RUNS)
    ] = None,
    test: Annotated[
        str | None,
        option("A second set, which is scored but has no say.", metavar="FILE", panel=_SCORING),
    ] = None,
    eval_sample: Annotated[
        int | None, option("Score on this many examples of --eval.", min=1, panel=_SCORING)
    ] = None,
    test_sample: Annotated[
        int | None, option("The same for --test.", min=1, panel=_SCORING)
    ] = None,
    eval_split: Annotated[
        str | None,
        option("Which split of --eval. If it is also INPUT, dev.", metavar="NAME", panel=_SCORING),
    ] = None,
    test_split: Annotated[
        str | None,
        option("Which split of --test. If it is also INPUT, test.", metavar="NAME", panel=_SCORING),
    ] = None,
    group: Annotated[
        list[str] | None,
        option("Rows with one value here stay in one fold.", metavar="COLUMN", panel=_SCORING),
    ] = None,
    output: Annotated[
        Path, option("Where runs are saved, and resumed from.", "--output", "-o", metavar="FOLDER")
    ] = Path("trial-out"),
    overwrite: Annotated[bool, option("Discard the runs saved there.", "--overwrite")] = False,
    save_model: Annotated[
        Path | None, option("Save the best recipe's model, as train does.", metavar="FOLDER")
    ] = None,
    as_json: shared.Json = False,
) -> None:
    """Train with and without each recipe, to see if it helps you."""
    given = {
        "eval": HeldOut([eval_set], eval_sample, eval_split),
        "test": HeldOut([test], test_sample, test_split),
    }
    plan = Trial(
        inputs,
        {name: one for name, one in given.items() if one.inputs[0]},
        settings,
        asked,
        compare or (),
        sample or [None],
        seeds_from(seed, seeds, folds),
        output,
        overwrite,
        workers,
        save_model,
        unlabelled or (),
        folds,
        group or (),
    )
    summary = summary_of(plan, Watcher())
    if as_json:
        say_json(summary)
    else:
        say_summary(summary, plan)
