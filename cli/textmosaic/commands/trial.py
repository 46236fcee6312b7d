import shlex
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from typer import Argument

from augment_core.errors import plural
from augment_core.readers.model import Report
from augment_core.settings import Settings
from augment_core.trial.compare import BASELINE, best
from augment_core.trial.run import HeldOut, Trial, run_trial
from augment_core.trial.training import training_for
from textmosaic import options as shared
from textmosaic.options import option
from textmosaic.terminal import console, progress_bar, say, say_json, table, tell, tell_notices

EXAMPLES = """Examples:

textmosaic trial train.conll --eval dev.conll --task ner --sample 32 --compare mosaic

textmosaic trial train.json --eval dev.json --test test.json --task qa --sample 32 --sample 128"""

_TRAINING = "Training (the defaults are the papers')"


@shared.takes_settings(
    *shared.READ_SETTINGS, "max_length", "lang", "spacy_model", without=["keep", "split"]
)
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
        option("A recipe to try against none; repeat it. Default: mosaic.", metavar="RECIPE"),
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
    output: Annotated[
        Path, option("Where runs are saved, and resumed from.", "--output", "-o", metavar="FOLDER")
    ] = Path("trial-out"),
    overwrite: Annotated[bool, option("Discard the runs saved there.", "--overwrite")] = False,
    as_json: shared.Json = False,
    model: Annotated[
        str | None, option("Hub name or folder.", metavar="NAME", panel=_TRAINING)
    ] = None,
    epochs: Annotated[int | None, option("Default: 10.", min=1, panel=_TRAINING)] = None,
    min_steps: Annotated[
        int | None,
        option("Add epochs up to this many steps. Default: 200 for qa.", min=0, panel=_TRAINING),
    ] = None,
    batch_size: Annotated[
        int | None, option("Default: 12 for qa, else 8.", min=1, panel=_TRAINING)
    ] = None,
    learning_rate: Annotated[
        float | None, option("Default: 3e-5 for qa, else 5e-5.", min=0, panel=_TRAINING)
    ] = None,
    window: Annotated[
        int | None, option("Most tokens in one model input.", min=32, panel=_TRAINING)
    ] = None,
    longest_output: Annotated[
        int | None,
        option("Most tokens in an answer (10) or summary (128).", min=2, panel=_TRAINING),
    ] = None,
    precision: Annotated[
        str, option("bf16, fp32, or auto: bf16 if supported.", metavar="NAME", panel=_TRAINING)
    ] = "auto",
) -> None:
    """Fine-tune with and without each recipe, to see whether it helps on your data."""
    training = training_for(
        settings.task,
        model=model,
        epochs=epochs,
        min_steps=min_steps,
        batch_size=batch_size,
        learning_rate=learning_rate,
        window=window,
        longest_output=longest_output,
        precision=precision,
    )
    held_out = {"eval": HeldOut(eval_set, eval_sample)}
    if test:
        held_out["test"] = HeldOut(test, test_sample)
    plan = Trial(
        inputs,
        held_out,
        settings,
        training,
        compare or ["mosaic"],
        sample or [None],
        list(range(seed, seed + seeds)),
        output,
        overwrite,
    )
    report = Report()
    summary = run_trial(plan, report, _Watcher())
    tell_notices(report.notices)
    command = _augment_command(plan, summary["best"], summary["epochs_for_whole_input"])
    if as_json:
        say_json(summary | {"command": command})
    else:
        _say_summary(summary, plan, command)


class _Watcher:
    @contextmanager
    def running(self, label: str, steps: int) -> Iterator[Callable[[], None]]:
        with progress_bar(label) as bar:
            bar.start(steps)
            yield bar.advance

    def finished(self, label: str, score: float, reused: bool) -> None:
        tell(f"{label}: {score:.2f}{' (saved run)' * reused}")


def _augment_command(plan: Trial, recipe: str, epochs: int) -> str:
    settings = plan.settings_for(recipe)
    words = ["textmosaic", "augment", *plan.inputs, "--task", settings.task, "--method", recipe]
    values = {
        "--epochs": epochs,
        "--max-length": settings.max_length,
        "--tokenizer": settings.tokenizer,
        "--lang": settings.lang != "en" and settings.lang,
        "--spacy-model": settings.spacy_model,
        "--input-format": settings.input_format,
        "--encoding": settings.encoding,
        "--labels": ",".join(settings.labels),
        "--on-error": settings.on_error != "fail" and settings.on_error,
    }
    words += [word for flag, value in values.items() if value for word in (flag, str(value))]
    words += [word for pair in settings.columns.items() for word in ("--column", "=".join(pair))]
    return shlex.join([*words, *["--repair-offsets"] * settings.repair_offsets, "-o", "out/"])


def _say_summary(summary: dict[str, Any], plan: Trial, command: str) -> None:
    entries, metric = summary["results"], summary["metric"]
    for name in plan.held_out:
        say(f"\n{metric} on the {name} set, over {plural(len(plan.seeds), 'seed')}", "bold")
        header = ("examples", "recipe", "mean", "sd", "gain", "95% interval", "verdict")
        rows = [(entry["examples"], entry["recipe"], *_cells(entry[name])) for entry in entries]
        console().print(table(header, rows, numeric=(0, 2, 3, 4, 5)))
    say()
    windows = {
        entry["examples"]: entry["windows_per_row"]
        for entry in entries
        if entry["recipe"] == BASELINE
    }
    for entry in entries:
        if (ratio := entry["windows_per_row"] / windows[entry["examples"]]) > 1.01:
            say(
                f"{entry['recipe']} took the same {entry['steps']} steps at {entry['examples']} "
                f"examples, but its long rows made {ratio - 1:.0%} more windows. "
                "--max-length avoids that."
            )
    say(f"Runs, predictions and the chart (gain.png) are in {plan.folder}")
    winner = best(entries)
    if winner["recipe"] == BASELINE:
        say(f"No recipe beat none at {winner['examples']} examples, so train without augmentation:")
    else:
        caveat = {
            "helps": "",
            "within noise": ", but its gain is within noise: it may not help at all",
        }.get(winner["eval"]["verdict"], ", but one seed cannot tell a gain from noise")
        say(
            f"Best on the eval set at {winner['examples']} examples is {winner['recipe']}{caveat}. "
            "To use it:"
        )
    say(command, "green")


def _cells(result: dict[str, Any]) -> tuple[str, ...]:
    interval = result.get("interval")
    return (
        f"{result['mean']:.1f}",
        "" if result["sd"] is None else f"{result['sd']:.1f}",
        f"{result['gain']:+.1f}" if "gain" in result else "",
        f"{interval[0]:+.1f} to {interval[1]:+.1f}" if interval else "",
        result.get("verdict", ""),
    )
