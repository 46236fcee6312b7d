import shlex
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from augment_core.base.errors import Option, UsageError
from augment_core.learning import train as training
from augment_core.learning.evaluation import HeldOut
from augment_core.learning.schedules import Asked
from augment_core.readers.model import Report
from augment_core.settings import Settings
from textmosaic.api.learning import NOT_FOR_TRAINING
from textmosaic.display.terminal import say, say_json, tell
from textmosaic.display.watcher import Watcher
from textmosaic.flags import options as shared
from textmosaic.flags.options import option
from textmosaic.flags.training import Unlabelled, takes_training

EXAMPLES = """textmosaic train few.conll --task ner --unlabelled notes/ -o tagger/
textmosaic train intents.csv --task classification --eval dev.csv -o classifier/
textmosaic train few.conll corrected.json --task ner -o tagger/ --overwrite"""
FIRST_FLAGS = ("--unlabelled", "--eval")

_SCORING = "Scoring"


@shared.takes_settings(*shared.ALL_SETTINGS, without=NOT_FOR_TRAINING)
@takes_training
def train(
    settings: Settings,
    asked: Asked,
    output: Annotated[
        Path, option("The folder to save the model in.", "--output", "-o", metavar="FOLDER")
    ],
    inputs: shared.Inputs = None,
    unlabelled: Unlabelled = None,
    eval_set: Annotated[
        str | None, option("A labelled set to score the model on.", "--eval", metavar="FILE")
    ] = None,
    method: Annotated[
        str | None, option("Augment the examples with this recipe.", metavar="RECIPE")
    ] = None,
    overwrite: Annotated[bool, option("Replace an earlier model.", "--overwrite")] = False,
    eval_sample: Annotated[
        int | None, option("Score on this many examples of --eval.", min=1, panel=_SCORING)
    ] = None,
    eval_split: Annotated[
        str | None,
        option("Which split of --eval. If it is also INPUT, dev.", metavar="NAME", panel=_SCORING),
    ] = None,
    as_json: shared.Json = False,
) -> None:
    """Train a model on labelled examples, and save it for `label`.

    A few dozen examples are enough to start with, and no GPU is needed.
    """
    if (eval_sample or eval_split) and not eval_set:
        raise UsageError("There is no set to score on. Give ", Option("--eval"), ".")
    request = training.Request(
        shared.inputs_or_stdin(inputs),
        replace(settings, method=method or "none"),
        asked,
        output,
        overwrite,
        unlabelled or (),
        HeldOut([eval_set], eval_sample, eval_split) if eval_set else None,
    )
    facts = training.train(request, Report(), Watcher())
    if as_json:
        say_json(facts)
        return
    for scores in facts["scores"].values():
        say(f"On {eval_set}: " + ", ".join(f"{name} {value:.1f}" for name, value in scores.items()))
    seconds = facts["seconds"]
    took = f"{seconds:.0f} seconds" if seconds < 120 else f"{seconds / 60:.0f} minutes"
    tell(f"Saved the model (head: {facts['head']}) in {output}, after {took}.", "green")
    texts = shlex.quote(unlabelled[0]) if unlabelled else "TEXTS"
    tell(f"  Next: textmosaic label {texts} --model {shlex.quote(str(output))} -o labelled.jsonl")
