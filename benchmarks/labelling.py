"""How fast `label` is beside a transformers pipeline, and how its memory grows with the input.

Usage: labelling.py MODEL TASK FILE [--texts 1000] [--memory]

MODEL is a classifier or a tagger that transformers can load, and FILE has its texts. Loading the
model is not timed. --memory runs the whole command on 100,000 and a million texts, with a tiny
model so that the model's own memory hides nothing.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from typing import Any

from augment_core.readers.model import Report
from augment_core.readers.unlabelled import read_texts
from augment_core.tasks import read_options
from augment_core.text.units import as_string

TINY_MODEL = Path(__file__).parents[1] / "tests/stored_trials/saved-1/classification"
PIPELINES: dict[str, dict[str, Any]] = {
    "classification": {"task": "text-classification"},
    "ner": {"task": "token-classification", "aggregation_strategy": "simple"},
}
REPEATS = 2


def compare_speed(model: str, task: str, texts: list[str]) -> None:
    from transformers import pipeline

    import textmosaic
    from augment_core.models.saved import open_model

    piped = pipeline(model=model, **PIPELINES[task])
    ways: dict[str, Callable[[list[str]], object]] = {
        "textmosaic.label": lambda some: textmosaic.label(some, model=model, task=task),
        "pipeline, defaults": piped,
        "pipeline, sorted batches of 32": lambda some: piped(sorted(some, key=len), batch_size=32),
    }
    for way in ways.values():
        way(texts[:8])
    # They take turns, so that a slow spell of the machine hits all alike.
    rounds = [[seconds_for(way, texts) for way in ways.values()] for _ in range(REPEATS)]
    seconds = list(map(median, zip(*rounds, strict=True)))
    hardware = open_model(model, task).load().hardware
    print(f"{len(texts):,} texts. label used {hardware.precision} on the {hardware.device}.")
    for name, own in zip(ways, seconds, strict=True):
        print(f"{name:32}{len(texts) / own:8.1f} texts/s{own / seconds[0]:7.2f}x label's time")


def seconds_for(way: Callable[[list[str]], object], texts: list[str]) -> float:
    began = time.perf_counter()
    way(texts)
    return time.perf_counter() - began


def compare_memory(texts: list[str]) -> None:
    few, many = (peak_megabytes(texts, count) for count in (100_000, 1_000_000))
    print(
        f"Peak RSS: {few:.0f} MB for 100,000 texts, {many:.0f} MB for a million: {many / few:.2f}x"
    )


def peak_megabytes(texts: list[str], count: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "texts.txt")
        with source.open("w", encoding="utf-8") as file:
            for number, text in enumerate(islice(cycle(texts), count)):
                print(number, *text.split()[:12], file=file)  # short, or it would take long
        flags = ["--model", str(TINY_MODEL), "-o", f"{folder}/out", "--quiet"]
        process = subprocess.Popen([sys.executable, "-m", "textmosaic", "label", source, *flags])
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit("label failed.")
    return usage.ru_maxrss * 1024 / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("task", choices=PIPELINES)
    parser.add_argument("file")
    parser.add_argument("--texts", type=int, default=1000)
    parser.add_argument("--memory", action="store_true")
    given = parser.parse_args()
    records = read_texts([given.file], read_options(given.task), Report())
    texts = [as_string(record.text) for record in islice(records, given.texts)]
    if given.memory:  # first, since a child's peak starts from the size of its parent
        compare_memory(texts)
    compare_speed(given.model, given.task, texts)


if __name__ == "__main__":
    main()
