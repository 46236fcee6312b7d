"""The runs behind docs/results.md. Only those that results/training.jsonl lacks are trained.

Usage: training.py DATA_FOLDER OUTPUT_FOLDER

training.toml lists the runs, the most wanted first. Start one process for each core, with
OMP_NUM_THREADS=1: they share the list. Then training_tables.py rewrites the tables.
"""

import io
import json
import os
import sys
import tomllib
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock, Timeout

from textmosaic.app import run as textmosaic
from training_data import make_files

PLAN = Path(__file__).resolve().with_suffix(".toml")
RESULTS = PLAN.parent / "results/training.jsonl"


class Setup(NamedTuple):
    """What a baseline shares with the recipes that are compared with it."""

    data: str
    model: str
    size: int
    steps: int
    rate: float
    seed: int


def load_results() -> dict[tuple[Setup, str], dict[str, Any]]:
    """By set-up and recipe. Of two lines for one run, the later counts."""
    rows = map(json.loads, RESULTS.read_text().splitlines()) if RESULTS.exists() else ()
    return {(Setup(*(row[name] for name in Setup._fields)), row["recipe"]): row for row in rows}


def main(data_folder: Path, output: Path) -> None:
    (output / "locks").mkdir(parents=True, exist_ok=True)
    os.chdir(output)  # so that the plan, and the recipes in it, can name files under made/
    with FileLock(output / "locks/made"):
        if not Path("made").exists():
            make_files(data_folder, Path("made"))
    while _do_first_missing(data_folder, output):
        pass


def _do_first_missing(data_folder: Path, output: Path) -> bool:
    plan = tomllib.loads(PLAN.read_text())
    for group in plan["runs"]:
        data, on_test = plan["data"][group["data"]], group.get("test", False)
        for seed in group["seeds"]:
            fixed = {**plan["default"], **data, **group, "seed": seed}
            setup = Setup(*(fixed[name] for name in Setup._fields))
            name = "-".join(map(str, setup)).replace("/", "-")
            try:  # one process takes a whole set-up, so that its baseline is trained once
                with FileLock(output / "locks" / name, timeout=0):
                    results = load_results()
                    for recipe in group.get("recipes", ["none"]):
                        if ("test" if on_test else "dev") not in results.get((setup, recipe), {}):
                            flags = _data_flags(data, setup, data_folder, on_test=on_test)
                            flags += group.get("flags", [])
                            _train(setup, recipe, flags, output / setup.data)
                            return True
            except Timeout:
                continue
    return False


def _data_flags(data: dict[str, Any], setup: Setup, folder: Path, *, on_test: bool) -> list[Any]:
    def path(part: str) -> Path:
        return Path(data[part]) if data[part].startswith("made/") else folder / data[part]

    flags = [path("train"), "--task", data["task"], data.get("size_flag", "--sample"), setup.size]
    flags += ["--eval", path("dev"), "--eval-sample", data["dev_sample"]]
    if on_test:
        flags += ["--test", path("test"), "--test-sample", data["test_sample"]]
    return flags


def _train(setup: Setup, recipe: str, data_flags: list[Any], folder: Path) -> None:
    flags = [*data_flags, "--compare", recipe, "--seed", setup.seed, "--seeds", 1]
    flags += ["--model", setup.model, "--learning-rate", setup.rate]
    flags += ["--epochs", 1, "--min-steps", setup.steps, "--workers", 1, "-o", folder, "--json"]
    with redirect_stdout(io.StringIO()) as printed:
        if code := textmosaic(["trial", *map(str, flags)]):
            sys.exit(code)
    summary = json.loads(printed.getvalue())
    [run_folder] = summary["results"][-1]["runs"]
    result = json.loads((folder / run_folder / "result.json").read_text())
    row = {**setup._asdict(), "recipe": recipe, "precision": result["precision"]}
    for ours, theirs in (("dev", "eval"), ("test", "test")):
        if theirs in result["scores"]:
            row[ours] = {name: round(value, 2) for name, value in result["scores"][theirs].items()}
    if "halfway_scores" in result:
        row["dev_halfway"] = round(result["halfway_scores"][summary["metric"]], 2)
    row |= {"last_loss": round(result["last_loss"], 5), "cpu_seconds": result["cpu_seconds"]}
    with FileLock(folder.parent / "locks/results"), RESULTS.open("a") as file:
        print(json.dumps(row), file=file)


if __name__ == "__main__":
    main(*(Path(folder).resolve() for folder in sys.argv[1:]))
