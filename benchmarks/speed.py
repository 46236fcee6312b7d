"""Times textmosaic beside the rival script, the floor and its peers. Whole processes, medians.

Usage: python benchmarks/speed.py [--qa FILE] [--ner IOB2_FILE] [--repeats N] [PART...]
The parts are rival, small, peers (needs nlpaug and augmenty) and scale (writes 10 GB).
"""

import argparse
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from contextlib import suppress
from itertools import count, islice
from pathlib import Path
from typing import Any

import orjson
import psutil

import textmosaic
from peers import broken_share

HERE = Path(__file__).parent
QUESTIONS = 88_000  # the size of SQuAD's training set
EPOCHS = 10
Command = list[Any]


class Bench:
    def __init__(self, qa: Path, ner: Path, repeats: int, scratch: Path) -> None:
        self.qa, self.ner, self.repeats, self.scratch = qa, ner, repeats, scratch
        self.out = scratch / "out"

    def questions(self, size: int) -> Path:
        """Flat QA rows, repeated to any size. Each round has contexts and ids of its own."""
        rows = textmosaic.augment(self.qa, task="qa", method="none", shuffle=False)
        repeated = (
            {
                "id": f"{row['id']}-{turn}",
                "context": f"{row['context']} This is copy {turn}.",
                "question": row["question"],
                "answers": {key: values[:1] for key, values in row["answers"].items()},
            }
            for turn in count()
            for row in rows
            if row["answers"]["text"]
        )
        return self.save(f"qa-{size}.jsonl", islice(repeated, size))

    def save(self, name: str, rows: Iterable[Any]) -> Path:
        with (self.scratch / name).open("wb") as file:
            file.writelines(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE) for row in rows)
        return self.scratch / name

    def ours(self, source: Path, method: str, *flags: Any, task: str = "qa") -> Command:
        settings = ["--task", task, "--method", method, "--epochs", EPOCHS, "-o", self.out]
        return ["-m", "textmosaic", "augment", source, *settings, *flags]

    def run(self, command: Command, *, watch: bool = False) -> tuple[float, int]:
        """Seconds taken and, if watched, the peak of anonymous memory over all its processes."""
        shutil.rmtree(self.out, ignore_errors=True)
        began, peak = time.perf_counter(), 0
        with tempfile.TemporaryFile() as log:
            process = subprocess.Popen([sys.executable, *map(str, command)], stderr=log)
            while watch and process.poll() is None:
                peak = max(peak, private_memory(process.pid))
                time.sleep(0.25)
            if process.wait():
                log.seek(0)
                raise SystemExit(log.read().decode())
        return time.perf_counter() - began, peak

    def medians(self, *commands: Command) -> list[float]:
        """The commands take turns, so that a slow spell of the machine hits all alike."""
        rounds = [[self.run(command)[0] for command in commands] for _ in range(self.repeats)]
        return [statistics.median(times) for times in zip(*rounds, strict=True)]


def private_memory(pid: int) -> int:
    """Heap pages, each counted once. Mapped files are left out: the kernel can drop them."""
    total = 0
    with suppress(psutil.Error, OSError):
        for process in (parent := psutil.Process(pid), *parent.children(recursive=True)):
            lines = Path(f"/proc/{process.pid}/smaps_rollup").read_text().splitlines()
            total += sum(int(line.split()[1]) for line in lines if line.startswith("Pss_Anon"))
    return total * 1024


def rival(bench: Bench) -> None:
    source = bench.questions(QUESTIONS)
    for method, file_format in (("concat", "arrow"), ("concat", "jsonl"), ("xrd", "arrow")):
        ours, theirs = bench.medians(
            bench.ours(source, method, "--format", file_format),
            [HERE / "rival.py", source, bench.out, EPOCHS, method, file_format],
        )
        print(
            f"{method} to {file_format}: {ours:.1f} s, rival {theirs:.1f} s: {theirs / ours:.2f}x"
        )
    ours, floor = bench.medians(
        bench.ours(source, "mosaic", "--format", "jsonl"),
        [HERE / "floor.py", source, bench.out, EPOCHS],
    )
    print(f"mosaic to jsonl: {ours:.1f} s, floor {floor:.1f} s: {ours / floor:.2f}x its time")


def small(bench: Bench) -> None:
    ours, theirs = bench.medians(
        bench.ours(bench.questions(64), "mosaic"), ["-c", "import datasets"]
    )
    print(f"64 examples, mosaic: {ours:.2f} s, import datasets {theirs:.2f} s")


def peers(bench: Bench) -> None:
    sentences = textmosaic.augment(bench.ner, task="ner", method="none", shuffle=False)
    made, epochs = bench.scratch / "made.jsonl", 2
    for tool, task, method, source in (
        ("nlpaug", "qa", "eda", bench.questions(10_000)),
        ("augmenty", "ner", "mention-replace", bench.save("ner.jsonl", sentences)),
    ):
        flags = ("--workers", 1, "--epochs", epochs, "--overwrite", "-o", made)
        commands = {
            "textmosaic": bench.ours(source, method, *flags, task=task),
            tool: [HERE / "peers.py", tool, source, made, epochs],
        }
        for name, command in commands.items():
            [seconds] = bench.medians(command)
            print(f"{method}, {name}: {seconds:.1f} s, {broken_share(source, made):.2%} broken")


def scale(bench: Bench) -> None:
    commands = [
        bench.ours(bench.questions(size), "mosaic", "--format", "jsonl")
        for size in (QUESTIONS, 10 * QUESTIONS)
    ]
    base, large = bench.medians(*commands)
    _, memory = bench.run(commands[1], watch=True)
    print(f"ten times as many: {large:.0f} s, {large / base:.1f}x the time, {memory / 1e6:.0f} MB")


def main() -> None:
    parts = {part.__name__: part for part in (rival, small, peers, scale)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["rival", "small"])
    parser.add_argument("--qa", type=Path, default=HERE.parent / "sample_data/qa_flat.jsonl")
    parser.add_argument("--ner", type=Path, default=HERE.parent / "sample_data/ner.conll")
    parser.add_argument("--repeats", type=int, default=3)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in given.parts:
            parts[name](Bench(given.qa, given.ner, given.repeats, Path(scratch)))


if __name__ == "__main__":
    main()
