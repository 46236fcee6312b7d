"""What `trial` prints: its progress, its tables, and the command that applies its result."""

import re
import shlex
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import Field, replace
from typing import Any

from augment_core.base.declare import declaration_of, declared, default_of, flag_of
from augment_core.base.errors import plural
from augment_core.trial.compare import BASELINE
from augment_core.trial.request import Trial
from textmosaic.terminal import Bar, console, progress_bar, say, table, tell, tell_notices

_SECONDS_BETWEEN_LINES = 30
_SHOWN_BESIDE = {"accuracy": ("macro_f1",)}  # by the metric that recipes are compared on


class Watcher:
    def tell(self, line: str) -> None:
        tell(line)

    def tell_notices(self, notices: Sequence[str]) -> None:
        tell_notices(notices)

    def preparing(self, label: str) -> AbstractContextManager[Bar]:
        if not sys.stderr.isatty():
            tell(label)
        return progress_bar(label)

    @contextmanager
    def running(self, label: str, steps: int, *, alone: bool) -> Iterator[Callable[[int], None]]:
        """A bar for a single run on a terminal, and otherwise a line now and then."""
        if alone and sys.stderr.isatty():
            with progress_bar(label) as bar:
                bar.start(steps)
                yield lambda done: bar.advance()
            return
        last_told = 0.0

        def tell_step(done: int) -> None:
            nonlocal last_told
            if done == 1 or time.monotonic() - last_told > _SECONDS_BETWEEN_LINES:
                tell(f"{label}: step {done} of {steps}")
                last_told = time.monotonic()

        yield tell_step


def augment_command(plan: Trial, summary: dict[str, Any]) -> str:
    """The best recipe for the whole input, with every setting that is not at its default."""
    epochs = summary["epochs_for_whole_input"]
    winner = _winner(summary)
    tried_epochs = plan.training.epochs_for(winner["examples"])
    # The whole input takes fewer epochs than a sample does, and until= keeps its share of them.
    recipe = re.sub(
        r"(?<=until=)\d+",
        lambda until: str(round(int(until[0]) * epochs / tried_epochs)),
        winner["recipe"],
    )
    settings = replace(plan.settings_for(recipe), per_label=None)
    words = ["textmosaic", "augment", *plan.inputs, "--task", settings.task, "--method", recipe]
    words += ["--epochs", str(epochs)]
    for name, one in declared(settings).items():
        if name not in ("task", "method") and getattr(settings, name) != default_of(one):
            words += _as_flags(one, getattr(settings, name))
    return shlex.join([*words, "-o", "out/"])


def _as_flags(setting: Field[Any], value: Any) -> list[str]:
    flag = flag_of(setting)
    if isinstance(value, bool):
        return [flag if value else flag.replace("--", "--no-", 1)]
    if isinstance(value, Mapping):
        value = [f"{key}={item}" for key, item in value.items()]
    if declaration_of(setting).repeats:
        return [word for item in value for word in (flag, item)]
    return [flag, ",".join(value) if isinstance(value, tuple) else str(value)]


def say_summary(summary: dict[str, Any], plan: Trial, command: str) -> None:
    if "race" in summary:
        _say_race(summary["race"], summary["metric"])
    for name in plan.held_out:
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
        say(
            f"The model of {saved['recipe']} with seed {saved['seed']}, its best on the eval set, "
            f"is in {plan.save_model}"
        )
    say(_conclusion(summary))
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
    say(f"\n{summary['metric']} on the {name} set, over {seeds}", "bold")
    beside = _SHOWN_BESIDE.get(summary["metric"], ())
    header = ("examples", "recipe", *beside, "mean", "sd", "gain", "95% interval", "verdict")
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
        return f"No recipe beat none {at}, so train without augmentation:"
    caveat = {
        "helps": "",
        "within noise": ", but its gain is within noise: it may not help at all",
    }.get(winner["eval"]["verdict"], ", but one seed cannot tell a gain from noise")
    return f"Best on the eval set {at} is {winner['recipe']}{caveat}. To use it:"
