"""The runs behind docs/results.md. Only those that results/training.jsonl lacks are trained.

Usage: training.py DATA_FOLDER OUTPUT_FOLDER [TABLE...]

training.toml lists the runs of each table, the most wanted first. Several processes may share
the list. Then training_tables.py rewrites the tables.
"""

import io
import json
import os
import sys
import tomllib
from collections.abc import Iterator
from contextlib import redirect_stdout, suppress
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock, Timeout

from textmosaic.app import run as textmosaic
from training_data import make_files

PLAN = Path(__file__).resolve().with_suffix(".toml")
RESULTS = PLAN.parent / "results/training.jsonl"
_FACTS = ("steps", "device", "precision", "cpu_seconds")


class Cell(NamedTuple):
    """What a baseline shares with the recipes that are compared with it: one `trial`."""

    data: str
    size: int  # 0 is all of the data
    setup: str
    seed: int


def load_plan() -> dict[str, Any]:
    return tomllib.loads(PLAN.read_text())


def load_results() -> dict[tuple[Cell, str], dict[str, Any]]:
    """By cell and recipe. Of two lines for one run, the later counts."""
    rows = map(json.loads, RESULTS.read_text().splitlines()) if RESULTS.exists() else ()
    return {(Cell(*(row[name] for name in Cell._fields)), row["recipe"]): row for row in rows}


def cells_of(group: dict[str, Any]) -> Iterator[Cell]:
    setups = group.get("setups", ["default"])
    for seed, data, size, setup in product(group["seeds"], group["data"], group["sizes"], setups):
        yield Cell(data, size, setup, seed)


def main(data_folder: Path, output: Path, tables: list[str]) -> None:
    prepare(data_folder, output)
    plan = load_plan()
    for group in plan["runs"]:
        for cell in cells_of(group) if not tables or group["table"] in tables else ():
            name = "-".join(map(str, cell))
            # Setups that train the same baseline find it there.
            folder = f"{cell.data}-{cell.size}-{cell.seed}-{'test' if group.get('test') else 'dev'}"
            with suppress(Timeout), FileLock(f"locks/{name}", timeout=0):
                for recipe in reversed(["none", *group.get("recipes", ())]):
                    if (cell, recipe) not in load_results():
                        _train(cell, recipe, _flags(plan, group, cell), Path("trials", folder))


def prepare(data_folder: Path, output: Path) -> None:
    """Moves to the output folder, where the plan finds its files under data/ and made/."""
    (output / "locks").mkdir(parents=True, exist_ok=True)
    os.chdir(output)
    with FileLock("locks/made"):
        if not Path("made").exists():
            Path("data").symlink_to(data_folder)
            make_files(Path("data"), Path("made"))


def _flags(plan: dict[str, Any], group: dict[str, Any], cell: Cell) -> list[str]:
    data = plan["data"][cell.data]
    flags = f"{data['train']} {plan['setups'][cell.setup]} --seed {cell.seed} --seeds 1"
    flags += f" {data['test' if group.get('test') else 'dev']}"
    if cell.size and "size_flag" in data:
        flags += f" {data['size_flag']} {cell.size}"
    return flags.format(**cell._asdict(), pool=data.get("pool")).split()


def _train(cell: Cell, recipe: str, flags: list[str], folder: Path) -> None:
    flags += [f"--compare={recipe}"]
    with redirect_stdout(io.StringIO()) as printed:
        if code := textmosaic(["trial", *flags, "--workers=1", "-o", str(folder), "--json"]):
            sys.exit(code)
    for entry in json.loads(printed.getvalue())["results"]:
        result = json.loads((folder / entry["runs"][0] / "result.json").read_text())
        row = {**cell._asdict(), "recipe": entry["recipe"]}
        row["scores"] = {name: round(value, 2) for name, value in result["scores"]["eval"].items()}
        row["by_confidence"] = [
            [round(band["confidence"], 3), round(band["right"], 3)]
            for band in result["confidence"]["eval"]
        ]
        row |= {name: result[name] for name in _FACTS}
        row["windows_per_row"] = round(result["windows"] / result["rows"], 2)
        if (cell, entry["recipe"]) not in load_results():
            with FileLock("locks/results"), RESULTS.open("a") as file:
                print(json.dumps(row), file=file)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve(), sys.argv[3:])
