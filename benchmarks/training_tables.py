"""Rewrites the tables of docs/results.md from the files in results/.

Usage: training_tables.py

A table stands between `<!-- NAME -->` and `<!-- end -->`, and shows only runs that finished.
"""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from augment_core.trial.compare import BASELINE, compare
from training import RESULTS, load_results

PAGE = Path(__file__).parents[1] / "docs/results.md"
NAMES = {
    "banking77-5shot": "BANKING77, published split",
    "banking77": "BANKING77",
    "banking6": "BANKING77, 6 classes",
    "clinc150": "CLINC150",
    "emotion": "Emotions",
    "conll2003": "CoNLL-2003",
    "ncbi-disease": "NCBI-disease",
    "wnut17": "WNUT-17",
    "germeval": "GermEval",
    "relations": "Relation questions",
    "covid-qa": "COVID-QA",
    "squad": "SQuAD",
    "hotpotqa": "HotpotQA",
}
_METRICS = ("accuracy", "rougeLsum", "f1")
_POOLS = ("uneven", "off-topic", "50-texts", "repeats")
_NER_SETS = ("conll2003", "ncbi-disease", "wnut17")
_QA_RECIPES = (BASELINE, "concat", "mosaic")
_PAPER = {
    ("squad", 16): (8.6, 8.7, 11.2),
    ("squad", 64): (30.6, 34.7, 36.6),
    ("squad", 256): (55.7, 61.3, 59.1),
    ("hotpotqa", 16): (10.8, 11.5, 8.5),
    ("hotpotqa", 64): (15.7, 27.8, 22.9),
    ("hotpotqa", 256): (43.1, 50.2, 45.2),
}

Row = Sequence[object]
BySeed = dict[Any, dict[str, Any]]  # or by set and seed, once pooled
_RUNS = load_results()


def _runs(data: str, setup: str, recipe: str = BASELINE, size: int | None = None) -> BySeed:
    return {
        cell.seed: row
        for (cell, own), row in _RUNS.items()
        if (cell.data, cell.setup, own) == (data, setup, recipe) and size in (None, cell.size)
    }


def _plain(data: str, setup: str = "unlabelled") -> BySeed:
    """A frozen classifier has no steps, so beside unlabelled text its baseline is the default."""
    runs = _runs(data, setup)
    return _runs(data, "default") | {seed: run for seed, run in runs.items() if not run["steps"]}


def _score(run: dict[str, Any]) -> float:
    return float(next(run["scores"][name] for name in _METRICS if name in run["scores"]))


def _mean(runs: BySeed) -> str:
    return f"{fmean(map(_score, runs.values())):.1f}" if runs else ""


def _gain(runs: BySeed, baseline: BySeed) -> str:
    """On the seeds that both have."""
    if not (seeds := sorted(runs.keys() & baseline.keys())):
        return ""
    result = compare(*([_score(own[seed]) for seed in seeds] for own in (runs, baseline)))
    interval = " ({:+.1f} to {:+.1f})".format(*result["interval"]) if result["interval"] else ""
    return f"{result['gain']:+.1f}{interval}"


def _defaults() -> Iterator[Row]:
    yield "Data", "Seeds", "Mean score", "Lowest", "Highest"
    for data, name in NAMES.items():
        if scores := list(map(_score, (runs := _plain(data)).values())):
            spread = (f"{min(scores):.1f}", f"{max(scores):.1f}") if len(runs) > 1 else ("", "")
            yield name, len(runs), _mean(runs), *spread


def _unlabelled() -> Iterator[Row]:
    yield "Data", "Seeds", "Score", "Gain"
    for data, name in NAMES.items():
        if runs := _runs(data, "unlabelled", "unlabelled"):
            yield name, len(runs), _mean(runs), _gain(runs, _plain(data))
    students = _pooled(_runs(data, "unlabelled", "unlabelled") for data in _NER_SETS)
    teachers = _pooled(map(_plain, _NER_SETS))
    yield "All NER runs", len(students), _mean(students), _gain(students, teachers)


def _pooled(sets: Iterable[BySeed]) -> BySeed:
    return {(at, seed): run for at, runs in enumerate(sets) for seed, run in runs.items()}


def _hostile() -> Iterator[Row]:
    yield "Data", "Uneven", "Half off-topic", "50 texts", "Near-repeats"
    for data, name in NAMES.items():
        gains = [_gain(_runs(data, pool, "unlabelled"), _plain(data, pool)) for pool in _POOLS]
        if any(gains):
            yield name, *gains


def _recipes() -> Iterator[Row]:
    yield "Data", "Recipe", "Seeds", "Gain"
    for data, name in NAMES.items():
        for setup in ("default", "llm"):
            tried = {own for cell, own in _RUNS if (cell.data, cell.setup) == (data, setup)}
            for recipe in sorted(tried - {BASELINE}):
                runs, shown = _runs(data, setup, recipe), re.sub(r"made/\S+", "FILE", recipe)
                yield name, f"`{shown}`", len(runs), _gain(runs, _runs(data, setup))


def _confidence() -> Iterator[Row]:
    yield "Data", "Least sure quarter", "Second", "Third", "Surest", "All"
    for data, name in NAMES.items():
        if bands := [run["by_confidence"] for run in _plain(data).values() if run["by_confidence"]]:
            means = [
                [100 * fmean(own) for own in zip(*band, strict=True)]
                for band in zip(*bands, strict=True)
            ]
            means.append(list(map(fmean, zip(*means, strict=True))))
            yield name, *(f"{sure:.0f}/{right:.0f}" for sure, right in means)


def _least_sure() -> Iterator[Row]:
    yield (
        "Data",
        "Rows added",
        "Seeds",
        "Gain over random rows",
        "Text length, relative to random rows",
    )
    rows = list(map(json.loads, RESULTS.with_name("least_sure.jsonl").read_text().splitlines()))
    for data, name in NAMES.items():
        if own := [row for row in rows if row["data"] == data]:
            ways = [{row["seed"]: row[way] for row in own} for way in ("least-sure", "random")]
            chosen, random = (sum(run["words"] for run in runs.values()) for runs in ways)
            yield name, own[0]["added"], len(own), _gain(*ways), f"{chosen / random:.1f}x"


def _paper() -> Iterator[Row]:
    yield "Data", "Questions", "Run by", "`none`", "Gain of `concat`", "Gain of `mosaic`"
    for (data, size), (none, *others) in _PAPER.items():
        baseline, *runs = (_runs(data, "paper", recipe, size) for recipe in _QA_RECIPES)
        if seeds := set(baseline).intersection(*filter(None, runs)):
            baseline = {seed: baseline[seed] for seed in seeds}
            gains = (_gain(own, baseline) or "Not run" for own in runs)
            yield NAMES[data], size, f"Us, {len(seeds)} seeds", _mean(baseline), *gains
            yield "", "", "The paper", none, *(f"{score - none:+.1f}" for score in others)


def _markdown(rows: Iterable[Row]) -> str:
    header, *body = rows
    lines = (header, ["---"] * len(header), *body)
    return "".join(f"| {' | '.join(map(str, cells))} |\n" for cells in lines)


def main() -> None:
    text = PAGE.read_text(encoding="utf-8")
    for table in (_defaults, _unlabelled, _hostile, _recipes, _confidence, _least_sure, _paper):
        opening = f"<!-- {table.__name__[1:]} -->\n"
        block = f"{opening}{_markdown(table())}<!-- end -->"
        text = re.sub(f"{opening}.*?<!-- end -->", block, text, flags=re.DOTALL)
    PAGE.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
