from pathlib import Path
from typing import Annotated, Any

from typer import Argument

from augment_core.base import manifest
from augment_core.base.errors import DataError, Option, UsageError, choose, first_few, plural
from augment_core.output.guard import first_input
from augment_core.output.single_file import open_output
from augment_core.readers.model import Report
from augment_core.scoring.ensemble import FOLDS, fit_adaptive, vote
from augment_core.scoring.gold import Gold, load_gold
from augment_core.scoring.predictions import load_predictions
from augment_core.scoring.score import RANGES, score
from augment_core.tasks import read_options
from augment_core.tasks.metrics.answers import answer_in
from augment_core.tasks.metrics.spec import PredictionError
from textmosaic.commands.score import Ranges
from textmosaic.display.terminal import console, say_json, table, tell, tell_notices
from textmosaic.flags.options import option

EXAMPLES = """
textmosaic ensemble a.json b.json c.json --strategy vote > merged.json
textmosaic ensemble a-dev.json b-dev.json --strategy adaptive --gold dev.json \
--apply-to test.json --apply a-test.json --apply b-test.json -o merged.json
"""
FIRST_FLAGS = ("--strategy", "--gold", "--output")

_ADAPTIVE, _APPLY, _OUTPUT = Option("--strategy", "adaptive"), Option("--apply"), Option("-o")


def ensemble(
    predictions: Annotated[
        list[Path],
        Argument(metavar="PREDICTIONS", help="One JSON file of answers by id for each model."),
    ],
    strategy: Annotated[
        str,
        option(
            "vote for the commonest answer, or adaptive for the best model at each length.",
            metavar="NAME",
        ),
    ] = "vote",
    gold: Annotated[
        str | None,
        option("The labelled set that PREDICTIONS answer. adaptive needs it.", metavar="FILE"),
    ] = None,
    apply_to: Annotated[
        str | None, option("Apply the adaptive choice to this other set.", metavar="FILE")
    ] = None,
    apply: Annotated[
        list[Path] | None,
        option(
            "Each model's answers to that set, in the same order. Default: PREDICTIONS.",
            metavar="FILE",
        ),
    ] = None,
    ranges: Ranges = RANGES,
    output: Annotated[
        Path | None, option("Where to write. Default: stdout.", "--output", "-o", metavar="FILE")
    ] = None,
    as_json: Annotated[bool, option("With -o, print the figures as JSON.", "--json")] = False,
) -> None:
    """Merge the QA predictions of several models."""
    adaptive = choose("strategy", strategy, ("vote", "adaptive")) == "adaptive"
    if len(predictions) < 2:
        raise UsageError("An ensemble needs the predictions of at least two models.")
    if adaptive and not gold:
        raise UsageError(
            _ADAPTIVE, " picks its models on a labelled set. Give ", Option("--gold"), "."
        )
    if (apply_to and not adaptive) or (apply and (not apply_to or len(apply) != len(predictions))):
        raise UsageError(
            _APPLY,
            " goes with ",
            _ADAPTIVE,
            " and ",
            Option("--apply-to"),
            ", once for each model.",
        )
    if as_json and not output:
        raise UsageError(
            Option("--json"), " needs ", _OUTPUT, ", since the predictions would go to stdout too."
        )
    if output and first_input([output], [*predictions, *(apply or ()), gold, apply_to]):
        raise UsageError(
            f"{output} is an input, and inputs are never overwritten. Choose another ", _OUTPUT, "."
        )

    models = [_answers(path) for path in predictions]
    figures: dict[str, Any] = {"strategy": "adaptive" if adaptive else "vote", "scores": {}}
    merged = vote(models)
    if gold:
        labelled = _load(gold, labelled=True)
        for path, model in zip(predictions, models, strict=True):
            result = score(labelled, model)
            if ids := result["missing_ids"]:
                lacking = plural(len(ids), "missing id")
                tell_notices([f"{path} has {lacking}, counted as wrong: {first_few(ids)}"])
            figures["scores"][str(path)] = result["scores"]
        figures["scores"]["vote"] = score(labelled, merged)["scores"]
    elif partial := [name for name in merged if any(name not in model for model in models)]:
        tell_notices(
            [f"{plural(len(partial), 'id')} missing from some files went by the others' votes."]
        )
    if adaptive:
        choice, estimates = fit_adaptive(labelled, models, ranges)
        figures["scores"] |= {f"adaptive_{name}": scores for name, scores in estimates.items()}
        chosen = zip([*choice.limits, None], choice.models, strict=True)
        figures["ranges"] = [
            {"max_words": most, "model": str(predictions[at])} for most, at in chosen
        ]
        target = _load(apply_to, labelled=False) if apply_to else labelled
        merged = choice.apply(target, [_answers(path) for path in apply] if apply else models)
        if not merged:
            raise DataError(
                f"No prediction has an id of {apply_to}. Give each model's with ", _APPLY, "."
            )
        if missing := len(target.items) - len(merged):
            tell_notices([f"The chosen model has no answer to {plural(missing, 'question')}."])

    if output:
        with open_output(output) as file:
            file.write(manifest.dumps(merged))
    if as_json or not output:
        say_json(figures | {"predictions": len(merged)} if as_json else merged)
    if not as_json:
        _tell_figures(figures)
        tell(f"Wrote {plural(len(merged), 'prediction')} to {output or 'stdout'}", "green")


def _answers(path: Path) -> dict[str, str]:
    answers = load_predictions(path, read_options("qa"), None, Report())
    for name, answer in answers.items():
        try:
            answers[name] = answer_in(answer)
        except PredictionError:
            raise DataError(f"{path}: the prediction for id {name!r} is not text.") from None
    return answers


def _load(path: str, *, labelled: bool) -> Gold:
    report = Report()
    gold = load_gold([path], read_options("qa"), report, labelled=labelled)
    tell_notices(report.notices)
    return gold


def _tell_figures(figures: dict[str, Any]) -> None:
    names = {
        "adaptive_fitted": "adaptive, fitted (optimistic)",
        "adaptive_cross_validated": f"adaptive, {FOLDS}-fold cross-validated",
    }
    rows = [
        (names.get(name, name), *(f"{value:.2f}" for value in scores.values()))
        for name, scores in figures["scores"].items()
    ]
    if rows:
        console(stderr=True).print(table(("on --gold", "exact_match", "f1"), rows, numeric=(1, 2)))
    for part in figures.get("ranges", ()):
        lengths = (
            f"Up to {part['max_words']} words" if part["max_words"] else "The longest contexts"
        )
        tell(f"{lengths}: {part['model']}")
