"""The chart of each recipe's gain against the sample size."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from augment_core.trial.compare import BASELINE


def draw_gains(entries: Sequence[dict[str, Any]], metric: str, scored_on: str, path: Path) -> None:
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    sizes = sorted({entry["examples"] for entry in entries})
    recipes = list(
        dict.fromkeys(entry["recipe"] for entry in entries if entry["recipe"] != BASELINE)
    )
    for number, recipe in enumerate(recipes):
        own = sorted((e for e in entries if e["recipe"] == recipe), key=lambda e: e["examples"])
        results = [entry[scored_on] for entry in own]
        nudge = 0.06 * (number - (len(recipes) - 1) / 2)  # so that the bars do not overlap
        axes.errorbar(
            [sizes.index(entry["examples"]) + nudge for entry in own],
            [result["gain"] for result in results],
            [
                result["interval"][1] - result["gain"] if result["interval"] else 0
                for result in results
            ],
            marker="o",
            capsize=3,
            label=recipe.replace("$", r"\$"),
        )
    axes.axhline(0, color="grey", linewidth=1)
    axes.set_xticks(range(len(sizes)), list(map(str, sizes)))
    axes.set(
        xlim=(-0.5, len(sizes) - 0.5),
        xlabel="training examples",
        ylabel=f"gain in {metric} over none",
    )
    axes.set_title(f"Mean paired gain on the {scored_on} set, with 95% intervals")
    if recipes:
        axes.legend()
    figure.savefig(path, dpi=120)
