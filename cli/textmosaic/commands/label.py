from pathlib import Path
from typing import Annotated, Any

from typer import Argument

from augment_core.base.errors import Option, UsageError, plural
from augment_core.learning.labelling import LEAST_SURE, prepare_labelling
from augment_core.output.destination import Output, plan_output
from augment_core.output.signature import input_counts
from augment_core.output.write import write_rows
from augment_core.readers.model import Report
from textmosaic.api.labelling import TEXT_SETTINGS, request_for
from textmosaic.display.terminal import progress_bar, say_json, tell_notices
from textmosaic.flags import options as shared
from textmosaic.flags import writing
from textmosaic.flags.options import option

EXAMPLES = """
textmosaic label notes/ --model tagger/ -o labelled.jsonl
textmosaic label notes/ --model tagger/ --least-sure 40 --format label-studio -o review.json
textmosaic label reviews.csv --model classifier/ --min-confidence 0.9 --keep date -o sure.csv
"""
FIRST_FLAGS = ("--output", "--min-confidence", "--least-sure")

# A killed run loses the shard that it was making, and a model is far slower than a method.
_SHARD_SIZE = 5_000
_ELSEWHERE = "A model from elsewhere"


@shared.takes_settings(*TEXT_SETTINGS, as_values=True)
def label(
    settings: dict[str, Any],
    model: Annotated[
        str, option("A folder that train saved, or a model on the Hub.", metavar="FOLDER")
    ],
    inputs: Annotated[
        list[str] | None,
        Argument(
            metavar="INPUT",
            help="Files with a text on each line, folders with a text in each file, or tables. "
            "Default: stdin.",
        ),
    ] = None,
    output: writing.OutputPath = None,
    min_confidence: Annotated[
        float, option("Write only rows at least this sure, from 0 to 1.", metavar="X")
    ] = 0.0,
    least_sure: Annotated[
        int | None, option("Write only the N rows that a person should label next.", metavar="N")
    ] = None,
    task: Annotated[
        str | None, option("The task of a model that train did not save.", panel=_ELSEWHERE)
    ] = None,
    lang: Annotated[
        str | None, option("The texts' language, such as de.", metavar="CODE", panel=_ELSEWHERE)
    ] = None,
    format_name: writing.FormatName = None,
    shard_size: writing.ShardSize = _SHARD_SIZE,
    overwrite: writing.Overwrite = False,
    as_json: writing.Json = False,
    workers: Annotated[
        int,
        option(
            "Processes that share the cores, each with a copy of the model.", panel=writing.SCALE
        ),
    ] = 1,
    rank: writing.Rank = None,
    world_size: writing.WorldSize = None,
    ray: writing.Ray = None,
) -> None:
    """Label texts with a trained model.

    Each row has the model's confidence, and is marked as model-labelled.
    """
    given, report = shared.inputs_or_stdin(inputs), Report()
    if least_sure and (ray or world_size):
        shared_out = Option("--ray" if ray else "--rank")
        raise UsageError(
            LEAST_SURE, " compares all texts on one machine, so not with ", shared_out, "."
        )
    request = request_for(model, task, lang, settings, min_confidence, least_sure, workers)
    target = plan_output(
        request.model.task,
        output,
        format_name,
        shard_size=shard_size,
        overwrite=overwrite,
        rank=rank,
        world_size=world_size,
        ray=ray,
    )
    writing.check_flags(target, workers, as_json=as_json)
    _refuse_folder_among_texts(target, given)
    with progress_bar("Texts", hidden=writing.is_on_screen(target)) as bar:
        source = prepare_labelling(given, request, report, bar)
        outcome = write_rows(source, given, target, report, bar)
    counts = outcome.counts
    tell_notices([*report.notices, *source.notices(counts)])
    if as_json:
        own = input_counts(source.examples, report) | {one: counts[one] for one in source.counted}
        say_json(writing.figures(target, own, outcome, report))
    else:
        writing.tell_what_was_read(report, source.examples, target)
        writing.tell_what_was_written(plural(counts["rows"], "model-labelled row"), outcome, target)


def _refuse_folder_among_texts(output: Output, inputs: list[str]) -> None:
    """Its files would count as inputs, which are never replaced, so the run could not resume."""
    if not (output.path and output.is_folder):
        return
    for name in inputs:
        if Path(name).resolve() in output.path.resolve().parents:
            raise UsageError(
                f"{output.path} is inside the input {name}. Choose another ", Option("-o"), "."
            )
