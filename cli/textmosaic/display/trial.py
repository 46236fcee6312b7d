"""What `trial` prints: its tables, its conclusion, and the commands that apply its result."""

import os
import re
import shlex
from dataclasses import fields, replace
from typing import Any

from augment_core.base.declare import declaration_of, declared, default_of, flag_of
from augment_core.base.errors import Option, plural
from augment_core.learning.learner import with_recipe
from augment_core.settings import Settings
from augment_core.trial.compare import BASELINE
from augment_core.trial.request import Trial, without_unlabelled
from textmosaic.display.terminal import console, say, table

_SHOWN_BESIDE = {"accuracy": ("macro_f1",)}  # by the metric that recipes are compared on


def closing_commands(plan: Trial, summary: dict[str, Any]) -> dict[str, str]:
    """The best recipe for the whole input, with every setting that is not at its default."""
    epochs, winner = summary["epochs_for_whole_input"], _winner(summary)
    rest = without_unlabelled(winner["recipe"])
    # The whole input takes fewer epochs than a sample does, and until= keeps its share of them.
    recipe = re.sub(
        r"(?<=until=)\d+",
        lambda until: str(round(int(until[0]) * epochs / winner["epochs"])),
        rest or winner["recipe"],
    )
    settings = with_recipe(replace(plan.settings, per_label=None), recipe, summary["model"])
    start = shlex.join([*_names(plan.inputs), "--task", settings.task])
    method = Option("--method", recipe)
    train = [method] if recipe != BASELINE else []
    train += _options_of(replace(settings, tokenizer=None))
    for one in fields(plan.asked):
        if (value := getattr(plan.asked, one.name)) != default_of(one):
            train.append(Option(f"--{one.name.replace('_', '-')}", value))
    if rest:
        train.append(Option("--unlabelled", _names(plan.unlabelled)))
    augment = [method, Option("--epochs", epochs), *_options_of(settings)]
    training = " ".join(["textmosaic train", start, *map(str, train), "-o model/"])
    augmenting = " ".join(["textmosaic augment", start, *map(str, augment), "-o out/"])
    return {"train_command": training, "command": training if rest else augmenting}


def _names(inputs: Any) -> list[str]:
    """Data from Python has no name."""
    return [os.fspath(one) if isinstance(one, str | os.PathLike) else "INPUT" for one in inputs]


def _options_of(settings: Settings) -> list[Option]:
    options = []
    for name, one in declared(settings).items():
        value = getattr(settings, name)
        if name not in ("task", "method") and value != default_of(one):
            is_one_list = isinstance(value, tuple) and not declaration_of(one).repeats
            options.append(Option(flag_of(one), ",".join(value) if is_one_list else value))
    return options


def say_summary(summary: dict[str, Any], plan: Trial) -> None:
    if "race" in summary:
        _say_race(summary["race"], summary["metric"])
    for name in dict.fromkeys(["eval", *plan.held_out]):
        _say_table(summary, name)
    say()
    for entry in summary["results"]:
        if entry["recipe"] == BASELINE:
            baseline = entry
            if entry["baseline_still_climbing"]:
                say(_climbing_warning(entry), "yellow")
        elif (ratio := entry["windows_per_row"] / baseline["windows_per_row"]) > 1.01:
            say(
                f"{entry['recipe']} took the same {entry['steps']} steps at {entry['examples']} "
                f"examples, but its long rows made {ratio - 1:.0%} more windows. "
                "--max-length avoids that."
            )
    say(f"Runs, predictions and the chart (gain.png) are in {plan.folder}")
    if saved := summary.get("saved_model"):
        scores = "".join(
            f" Its {summary['metric']} on the {name} set is {own[summary['metric']]:.1f}."
            for name, own in saved["scores"].items()
        )
        how = f"recipe {saved['recipe']}, seed {saved['seed']}"
        say(f"Saved the best model ({how}) in {plan.save_model}.{scores}")
    say(_conclusion(summary))
    for command in dict.fromkeys([summary["train_command"], summary["command"]]):
        say(command, "green")


def _say_race(rounds: list[dict[str, Any]], metric: str) -> None:
    say(f"\nThe race: mean {metric} on the eval set", "bold")
    header = ["recipe", *(plural(len(one["seeds"]), "seed") for one in rounds)]
    rows = [
        [recipe, *(f"{one['means'][recipe]:.1f}" for one in rounds if recipe in one["means"])]
        for recipe in rounds[0]["means"]
    ]
    console().print(table(header, rows, numeric=range(1, len(header))))


def _say_table(summary: dict[str, Any], name: str) -> None:
    seeds = plural(len(summary["seeds"]), "fresh seed" if "race" in summary else "seed")
    folds = f"{summary['folds']} folds and " if "folds" in summary else ""
    where = "in cross-validation" if folds and name == "eval" else f"on the {name} set"
    say(f"\n{summary['metric']} {where}, over {folds}{seeds}", "bold")
    beside = _SHOWN_BESIDE.get(summary["metric"], ())
    header = (
        "examples",
        "recipe",
        *beside,
        summary["metric"],
        "sd",
        "gain",
        "95% interval",
        "verdict",
    )
    rows = []
    for entry in summary["results"]:
        others = [f"{entry[name]['means'][other]:.1f}" for other in beside]
        rows.append((entry["examples"], entry["recipe"], *others, *_cells(entry, name)))
    console().print(table(header, rows, numeric=(0, *range(2, len(header) - 1))))


def _cells(entry: dict[str, Any], name: str) -> tuple[str, ...]:
    result = entry[name]
    interval, verdict = result.get("interval"), result.get("verdict", "")
    if entry["baseline_still_climbing"]:
        verdict = f"{verdict}; none is still climbing" if verdict else "still climbing"
    return (
        f"{result['mean']:.1f}",
        "" if result["sd"] is None else f"{result['sd']:.1f}",
        f"{result['gain']:+.1f}" if "gain" in result else "",
        f"{interval[0]:+.1f} to {interval[1]:+.1f}" if interval else "",
        verdict,
    )


def _climbing_warning(baseline: dict[str, Any]) -> str:
    return (
        f"At {baseline['examples']} examples, none was still climbing after "
        f"{plural(baseline['steps'], 'step')}, so training longer may gain more than any recipe. "
        f"Try --min-steps {3 * baseline['steps']}."
    )


def _winner(summary: dict[str, Any]) -> dict[str, Any]:
    """The best recipe's entry at the largest size."""
    entries: list[dict[str, Any]] = summary["results"]
    return [entry for entry in entries if entry["recipe"] == summary["best"]][-1]


def _conclusion(summary: dict[str, Any]) -> str:
    winner = _winner(summary)
    at = f"at {winner['examples']} examples"
    if winner["recipe"] == BASELINE and "race" in summary:
        [finalist] = summary["race"][-1]["kept"]
        return (
            f"{finalist} led the race, but fresh seeds do not show that it beats none {at}. "
            "Use no augmentation:"
        )
    if winner["recipe"] == BASELINE:
        return _why_none([e for e in summary["results"] if e["examples"] == winner["examples"]], at)
    caveat = {
        "helps": "",
        "within noise": ", but its gain is within noise: it may not help at all",
    }.get(winner["eval"]["verdict"], ", but one seed cannot tell a gain from noise")
    return f"Best on the eval set {at} is {winner['recipe']}{caveat}. To use it:"


def _why_none(entries: list[dict[str, Any]], at: str) -> str:
    tried = [entry["eval"] for entry in entries if entry["recipe"] != BASELINE]
    if not tried:
        return "No recipe was compared with none. To train in the same way:"
    if all(result["verdict"] == "hurts" for result in tried):
        return f"Every recipe did worse than none {at}, so train without augmentation:"
    runs = "one seed" if tried[0]["interval"] is None else "these runs"
    return (
        f"none scored best {at}, but {runs} cannot tell whether a recipe helps or hurts. "
        "More --seeds may. To train without augmentation:"
    )
