"""Rewrites the tables of docs/results.md from results/training.jsonl.

Usage: training_tables.py

A table stands between `<!-- NAME -->` and `<!-- end -->`, and shows only runs that finished.
"""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import mean
from typing import Any

from augment_core.trial.compare import BASELINE, compare
from training import Setup, load_results

PAGE = Path(__file__).parents[1] / "docs/results.md"
NAMES = {
    "conll2003": "CoNLL-2003",
    "ncbi-disease": "NCBI-disease",
    "snips": "SNIPS",
    "mit-restaurant": "MIT Restaurant",
    "banking77": "BANKING77",
    "banking6": "BANKING77, 6 classes",
    "squad": "SQuAD",
    "samsum": "SAMSum",
}
_METRICS = ("accuracy", "rougeLsum", "f1")

BySeed = dict[int, dict[str, Any]]
# By set-up, whatever its seed, and recipe.
Groups = dict[tuple[Setup, str], BySeed]


def main() -> None:
    groups: Groups = {}
    for (setup, recipe), row in load_results().items():
        groups.setdefault((setup._replace(seed=0), recipe), {})[setup.seed] = row
    groups = dict(sorted(groups.items(), key=lambda group: _place(*group[0])))
    text = PAGE.read_text(encoding="utf-8")
    for name, table in {"recipes": _recipes(groups), "curves": _curves(groups)}.items():
        block = f"<!-- {name} -->\n{table}\n<!-- end -->"
        text = re.sub(f"<!-- {name} -->.*?<!-- end -->", block, text, flags=re.DOTALL)
    PAGE.write_text(text, encoding="utf-8")


def _place(setup: Setup, recipe: str) -> tuple[Any, ...]:
    data = list(NAMES).index(setup.data)
    return data, setup.model, setup.size, setup.rate, setup.steps, recipe != BASELINE, recipe


def _recipes(groups: Groups) -> str:
    """Each recipe on the seeds that it and `none` have both finished."""
    rows = []
    for (setup, recipe), runs in groups.items():
        baseline = groups[setup, BASELINE]
        seeds = [seed for seed, run in runs.items() if "test" in run and "test" in baseline[seed]]
        if not seeds:
            continue
        shown = re.sub(r"made/\S+", "FILE", recipe)
        cells = [NAMES[setup.data] if recipe == BASELINE else "", f"`{shown}`", str(len(seeds))]
        for part in ("dev", "test"):
            own, base = ([_score(of[seed][part]) for seed in seeds] for of in (runs, baseline))
            result = compare(own, None if recipe == BASELINE else base)
            cells += [f"{result['mean']:.1f}", _gain(result)]
        rows.append(cells)
    return _table(("Data", "Recipe", "Seeds", "Dev", "Gain on dev", "Test", "Gain on test"), rows)


def _curves(groups: Groups) -> str:
    """`none`, as the mean over the seeds that it has finished."""
    rows = []
    for (setup, recipe), by_seed in groups.items():
        if recipe == BASELINE:
            runs = by_seed.values()
            model = setup.model.partition("/")[2]
            rate = f"{setup.rate:.0e}".replace("e-0", "e-")
            means = (
                f"{mean(run['dev_halfway'] for run in runs):.1f}",
                f"{mean(_score(run['dev']) for run in runs):.1f}",
                f"{mean(run['last_loss'] for run in runs):.3f}",
            )
            rows.append(
                [NAMES[setup.data], model, setup.size, rate, setup.steps, len(runs), *means]
            )
    header = ("Data", "Model", "Size", "Rate", "Steps", "Seeds")
    return _table((*header, "Dev halfway", "Dev at the end", "Last loss"), rows)


def _score(scores: dict[str, float]) -> float:
    return next(scores[name] for name in _METRICS if name in scores)


def _gain(result: dict[str, Any]) -> str:
    if "gain" not in result:
        return ""
    if not result["interval"]:
        return f"{result['gain']:+.1f}"
    low, high = result["interval"]
    return f"{result['gain']:+.1f} ({low:+.1f} to {high:+.1f})"


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = (header, ["---"] * len(header), *rows)
    return "\n".join(f"| {' | '.join(map(str, cells))} |" for cells in lines)


if __name__ == "__main__":
    main()
