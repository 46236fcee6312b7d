"""Whether the rows that `label --least-sure` picks teach more than as many random ones.

Usage: least_sure.py DATA_FOLDER OUTPUT_FOLDER DATA SEED...

The corpus's own labels stand in for a person's. Each seed adds a line to results/least_sure.jsonl.
"""

import json
import sys
from pathlib import Path
from typing import Any

import textmosaic
from training import RESULTS, load_plan, prepare

# The first examples, and how many are added.
_SIZES: dict[str, tuple[dict[str, Any], int]] = {
    "ner": ({"sample": 32}, 32),
    "classification": ({"per_label": 5}, 154),
}
_POOL = 2000


def measure(name: str, seed: int) -> dict[str, Any]:
    data = load_plan()["data"][name]
    path, _, task, *_ = data["train"].split()
    subset, count = _SIZES[task]
    first = textmosaic.augment(path, task=task, method="none", seed=seed, **subset)
    known = {row["id"] for row in first}
    shuffled = textmosaic.augment(path, task=task, method="none", seed=seed)
    pool = {row["id"]: row for row in shuffled if row["id"] not in known}
    candidates = list(pool.values())[:_POOL]
    model = textmosaic.train(first, task=task, seed=seed)
    picked = textmosaic.label(candidates, model=model, least_sure=count)
    added = {"least-sure": [pool[row["id"]] for row in picked], "random": candidates[:count]}
    result: dict[str, Any] = {"data": name, "seed": seed, "added": count}
    for way, rows in added.items():
        model = textmosaic.train(first + rows, task=task, seed=seed, eval=data["test"].split()[1])
        words = sum(len(row.get("tokens") or row["text"].split()) for row in rows)
        result[way] = {"scores": model.facts["scores"]["eval"], "words": words}
    return result


if __name__ == "__main__":
    prepare(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve())
    for seed in map(int, sys.argv[4:]):
        line = json.dumps(measure(sys.argv[3], seed))
        with RESULTS.with_name("least_sure.jsonl").open("a") as file:
            print(line, file=file)
