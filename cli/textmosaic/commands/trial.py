from pathlib import Path
from typing import Annotated

from typer import Argument

from augment_core.base.errors import require
from augment_core.settings import MOST_EPOCHS, Settings
from augment_core.trial.race import DEFAULT_RECIPES
from augment_core.trial.request import HeldOut, Trial
from augment_core.trial.store import holds_format_1
from augment_core.trial.training import training_for
from textmosaic import options as shared
from textmosaic.options import option
from textmosaic.terminal import say_json, tell_notices
from textmosaic.trial_display import Watcher, augment_command, say_summary

EXAMPLES = """Examples:

textmosaic trial train.conll --eval dev.conll --task ner --sample 32 --compare mosaic

textmosaic trial train.csv --eval dev.csv --task classification --compare auto --save-model best/

textmosaic trial train.json --eval dev.json --test test.json --task qa --sample 32 --sample 128"""

_TRAINING = "Training (the defaults follow --schedule and the task)"
# The trial sets these for each run itself, or they would make recipes train unequally.
_NOT_SHARED = ("method", "epochs", "seed", "sample", "tokenizer", "keep_original", "shuffle")


@shared.takes_settings(*shared.ALL_SETTINGS, without=[*_NOT_SHARED, "keep"])
def trial(
    settings: Settings,
    inputs: Annotated[list[str], Argument(metavar="INPUT", help="The training data.")],
    eval_set: Annotated[
        str,
        option("The labelled set on which the best recipe is chosen.", "--eval", metavar="FILE"),
    ],
    test: Annotated[
        str | None, option("A second set, scored but not chosen on.", metavar="FILE")
    ] = None,
    compare: Annotated[
        list[str] | None,
        option(
            "A recipe to try against none; repeat it. auto races a shortlist. "
            "Default: mosaic, or eda for classification.",
            metavar="RECIPE",
        ),
    ] = None,
    sample: Annotated[
        list[str] | None,
        option("Train on a subset, such as 64 or 40%; repeat it for a curve.", metavar="SIZE"),
    ] = None,
    seeds: Annotated[int, option("How many seeds.", min=1, max=100)] = 5,
    seed: Annotated[int, option("The first of them.")] = 42,
    eval_sample: Annotated[
        int | None, option("Score on this many examples of --eval.", min=1)
    ] = None,
    test_sample: Annotated[int | None, option("The same for --test.", min=1)] = None,
    eval_split: Annotated[
        str | None,
        option("Which split of --eval. Default: dev, if --eval is also INPUT.", metavar="NAME"),
    ] = None,
    test_split: Annotated[
        str | None,
        option("Which split of --test. Default: test, if --test is also INPUT.", metavar="NAME"),
    ] = None,
    output: Annotated[
        Path, option("Where runs are saved, and resumed from.", "--output", "-o", metavar="FOLDER")
    ] = Path("trial-out"),
    overwrite: Annotated[bool, option("Discard the runs saved there.", "--overwrite")] = False,
    save_model: Annotated[
        Path | None, option("Keep the best recipe's model and tokenizer here.", metavar="FOLDER")
    ] = None,
    workers: Annotated[
        int | None, option("Runs at once on a CPU. Default: one for each core.", min=1)
    ] = None,
    as_json: shared.Json = False,
    schedule: Annotated[
        str | None,
        option(
            "converged (the default), or paper for the papers' short training.",
            metavar="NAME",
            panel=_TRAINING,
        ),
    ] = None,
    model: Annotated[
        str | None, option("Hub name or folder.", metavar="NAME", panel=_TRAINING)
    ] = None,
    epochs: Annotated[
        int | None,
        option("Passes over the training data.", min=1, max=MOST_EPOCHS, panel=_TRAINING),
    ] = None,
    min_steps: Annotated[
        int | None,
        option("Add epochs up to this many steps.", min=0, panel=_TRAINING),
    ] = None,
    batch_size: Annotated[
        int | None, option("Examples in one step.", min=1, panel=_TRAINING)
    ] = None,
    learning_rate: Annotated[
        float | None, option("The rate at its highest.", min=0, panel=_TRAINING)
    ] = None,
    window: Annotated[
        int | None, option("Most tokens in one model input.", min=32, panel=_TRAINING)
    ] = None,
    longest_output: Annotated[
        int | None,
        option("Most tokens in an answer (10) or summary (128).", min=2, panel=_TRAINING),
    ] = None,
    precision: Annotated[
        str, option("bf16, fp32, or auto: bf16 if faster.", metavar="NAME", panel=_TRAINING)
    ] = "auto",
) -> None:
    """Fine-tune with and without each recipe, to see whether it helps on your data."""
    training = training_for(
        settings.task,
        schedule or _default_schedule(output, overwrite=overwrite),
        model=model,
        epochs=epochs,
        min_steps=min_steps,
        batch_size=batch_size,
        learning_rate=learning_rate,
        window=window,
        longest_output=longest_output,
        precision=precision,
    )
    held_out = {"eval": HeldOut(eval_set, eval_sample, eval_split)}
    if test:
        held_out["test"] = HeldOut(test, test_sample, test_split)
    plan = Trial(
        inputs,
        held_out,
        settings,
        training,
        compare or [DEFAULT_RECIPES[settings.task]],
        sample or [None],
        list(range(seed, seed + seeds)),
        output,
        overwrite=overwrite,
        window_is_given=window is not None,
        workers=workers,
        save_model=save_model,
    )
    for module in ("torch", "transformers", "psutil", "matplotlib"):
        require(module, "train", "trial")
    from augment_core.trial.run import run_trial

    summary = run_trial(plan, Watcher())
    command = augment_command(plan, summary)
    if as_json:
        say_json(summary | {"command": command})
    else:
        say_summary(summary, plan, command)


def _default_schedule(folder: Path, *, overwrite: bool) -> str:
    """The command that made a folder of format 1 goes on meaning what it meant then."""
    if overwrite or not holds_format_1(folder):
        return "converged"
    tell_notices(
        [
            f"{folder} was begun with the papers' short schedule, so this trial keeps to it. "
            "Add --schedule converged to train none until it stops improving."
        ]
    )
    return "paper"
