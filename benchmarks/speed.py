"""Times textmosaic beside a rival script, a plain copy, other libraries and earlier releases.

Each part prints a table. The parts are whole, recipes, peers (needs nlpaug and augmenty), growth
and scale (writes 10 GB). It needs Linux and the extra `dev`. For docs/speed.md:

    python benchmarks/speed.py whole recipes peers --write --qa squad_dev.jsonl.gz
        --ner conll2003/train.txt --classification banking77/train.csv
"""

import argparse
import os
import platform
import random
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from importlib.metadata import version
from itertools import count, islice
from pathlib import Path
from typing import Any

import orjson

import textmosaic
from peers import broken_share
from timing import Command, Cost, medians, run

HERE = Path(__file__).parent
SAMPLES = HERE.parent / "sample_data"
PAGE = HERE.parent / "docs" / "speed.md"
EPOCHS = 10

Table = Iterator[Sequence[str]]  # the header, and then the rows


class Bench:
    def __init__(self, given: argparse.Namespace, scratch: Path) -> None:
        self.given, self.scratch, self.out = given, scratch, scratch / "out"
        self._rows: dict[str, list[Any]] = {}

    def rows(self, task: str) -> list[Any]:
        """Those of the given file for a task."""
        if task not in self._rows:
            source = getattr(self.given, task)
            self._rows[task] = textmosaic.augment(source, task=task, method="none", shuffle=False)
        return self._rows[task]

    def questions(self, size: int) -> Path:
        """Flat QA rows, repeated to any size. Each round has contexts and ids of its own."""
        repeated = (
            {
                "id": f"{row['id']}-{turn}",
                "context": f"{row['context']} This is copy {turn}.",
                "question": row["question"],
                "answers": {key: values[:1] for key, values in row["answers"].items()},
            }
            for turn in count()
            for row in self.rows("qa")
            if row["answers"]["text"]
        )
        return self.save(f"qa-{size}.jsonl", islice(repeated, size))

    def save(self, name: str, rows: Iterable[Any]) -> Path:
        with (self.scratch / name).open("wb") as file:
            file.writelines(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE) for row in rows)
        return self.scratch / name

    def examples(self, task: str) -> Path:
        """The given file for a task, as JSON Lines."""
        return self.save(f"{task}.jsonl", self.rows(task))

    def ours(
        self,
        source: Path,
        recipe: str,
        task: str = "qa",
        epochs: int = EPOCHS,
        to: Path | None = None,
    ) -> Command:
        """Flags may follow the recipe."""
        flags = [
            "--task",
            task,
            "--epochs",
            epochs,
            "-o",
            to or self.out,
            "--method",
            *recipe.split(),
        ]
        return Command(["-m", "textmosaic", "augment", source, *flags])

    def medians(self, *commands: Command) -> list[Cost]:
        return medians(list(commands), self.out, self.given.repeats)

    def beside_earlier(self, name: str, command: Command, cost: Cost) -> None:
        """Print a command's CPU time, and that of one run in each earlier checkout."""
        for checkout in self.given.earlier:
            old = run(command._replace(checkout=checkout), self.out).cpu_seconds
            share = f"{cost.cpu_seconds / old:.2f} of the {old:.1f} s in {checkout.name}"
            print(f"    {name}: {cost.cpu_seconds:.1f} s of CPU, {share}", flush=True)


def whole(bench: Bench) -> Table:
    given, source = bench.given, bench.questions(bench.given.questions)
    yield "Job", "textmosaic", "Versus", "Our speed, as a multiple of theirs"
    for method, form in (
        ("concat", "Arrow"),
        ("concat", "JSONL"),
        ("xrd", "Arrow"),
        ("mosaic", "JSONL"),
    ):
        name, command = (
            f"`{method}` to {form}",
            bench.ours(source, f"{method} --format {form.lower()}"),
        )
        if method == "mosaic":
            versus, other = "copy", Command([given.floor, source, bench.out, EPOCHS])
        else:
            versus = "script"
            other = Command([given.rival, source, bench.out, EPOCHS, method, form.lower()])
        ours, theirs = bench.medians(command, other)
        yield name, *_beside(ours.seconds, versus, theirs.seconds)
        bench.beside_earlier(name, command, ours)
    small = bench.ours(bench.questions(64), "mosaic")
    ours, theirs = bench.medians(small, Command(["-c", "import datasets"]))
    yield "`mosaic`, only 64 questions", *_beside(ours.seconds, "`import datasets`", theirs.seconds)


def _beside(ours: float, versus: str, theirs: float) -> tuple[str, ...]:
    return f"{ours:.1f} s", f"{versus}, {theirs:.1f} s", f"{theirs / ours:.2f}x"


def recipes(bench: Bench) -> Table:
    sources = {"qa": bench.questions(min(10_000, bench.given.questions))}
    sources |= {task: bench.examples(task) for task in ("ner", "classification")}
    yield "Recipe", "CPU time per row"
    for task, recipe, epochs in (
        ("qa", "masking", EPOCHS),
        ("qa", "eda", EPOCHS),
        ("qa", "xrd+mosaic", EPOCHS),
        ("qa", "mosaic --max-length 200", EPOCHS),
        ("qa", "mosaic --max-length 384 --tokenizer google-bert/bert-base-uncased", 3),
        ("ner", "mosaic", EPOCHS),
        ("ner", "mention-replace", EPOCHS),
        ("classification", "eda", EPOCHS),
    ):
        command = bench.ours(sources[task], recipe, task, epochs)
        cost = run(command, bench.out)
        rows = epochs * len(sources[task].read_bytes().splitlines())
        yield f"{task}, `{recipe}`", f"{cost.cpu_seconds / rows * 1e6:.0f} µs"
        bench.beside_earlier(f"{task}, {recipe}", command, cost)


def peers(bench: Bench) -> Table:
    made, epochs = bench.scratch / "made.jsonl", 2
    yield "Method", "Tool", "Time", "Rows with a broken label"
    for tool, task, method, source in (
        ("nlpaug", "qa", "eda", bench.questions(min(10_000, bench.given.questions))),
        ("augmenty", "ner", "mention-replace", bench.examples("ner")),
    ):
        ours = bench.ours(source, f"{method} --workers 1 --overwrite", task, epochs, to=made)
        theirs = Command([HERE / "peers.py", tool, source, made, epochs])
        for name, command in (("textmosaic", ours), (f"{tool} {version(tool)}", theirs)):
            seconds = run(command, bench.out).seconds
            yield f"`{method}`", name, f"{seconds:.1f} s", f"{broken_share(source, made):.1%}"


def scale(bench: Bench) -> Table:
    yield "Questions", "Time", "Memory"
    for size in (bench.given.questions, 10 * bench.given.questions):
        command = bench.ours(bench.questions(size), "mosaic --format jsonl")
        cost = run(command, bench.out, watch=True)
        yield f"{size:,}", f"{cost.seconds:.0f} s", f"{cost.megabytes:.0f} MB"


def growth(bench: Bench) -> Table:
    """Inputs whose cost could grow with the square of their size."""
    yield "Input", "Recipe", "Cost", "With ten times the size"
    for shape, task, recipe, size in (
        (_documents, "ner", "token-replace", 4_000),
        (_documents, "ner", "mention-replace", 4_000),
        (_ruled_line, "qa", "none --format mrqa", 100_000),
        (_emoji_run, "ner", "none --format conll", 100_000),
        (_one_context, "qa", "none --format squad", 3_000),
    ):
        sources = [bench.save(f"grown-{n}.jsonl", shape(n)) for n in (size, 10 * size)]
        commands = [bench.ours(source, recipe, task, epochs=1) for source in sources]
        costs = [run(command, bench.out, watch=True) for command in commands]
        figures = [f"{cost.cpu_seconds:.1f} s of CPU, {cost.megabytes:.0f} MB" for cost in costs]
        yield f"{shape.__name__[1:]} of {size:,}", recipe, *figures
        bench.beside_earlier(recipe, commands[1], costs[1])


def _documents(tokens: int) -> list[Any]:
    draw, tags = random.Random(0), ["O" if at % 12 else "B-PER" for at in range(tokens)]
    return [
        {"tokens": [f"w{draw.randrange(5000)}" for _ in tags], "ner_tags": tags} for _ in "abcd"
    ]


def _ruled_line(length: int) -> list[Any]:
    answers = [{"text": "Rome", "answer_start": 0}]
    return [{"question": "Where?", "context": f"Rome {'=' * length} End.", "answers": answers}]


def _emoji_run(length: int) -> list[Any]:
    return [{"text": "Rome " + "\N{SUN WITH FACE}" * length, "spans": [[0, 4, "LOC"]]}]


def _one_context(questions: int) -> list[Any]:
    words = [f"w{number:06}" for number in range(10 * questions)]
    qas = [
        {"id": at, "question": "Which?", "answers": [{"text": words[at], "answer_start": 8 * at}]}
        for at in range(0, len(words), 10)
    ]
    return [{"context": " ".join(words), "qas": qas}]


def _machine() -> str:
    cpus = Path("/proc/cpuinfo").read_text()
    model = next(iter(re.findall(r"model name\s*: (.+)", cpus)), platform.machine())
    libraries = ", ".join(f"{name} {version(name)}" for name in ("datasets", "pyarrow"))
    python = platform.python_version()
    return f"The machine has {os.cpu_count()} {model} cores, with Python {python}, {libraries}."


def _put_in_page(name: str, text: str) -> None:
    place = rf"(?s)(?<=<!-- {name} -->\n).*?(?=<!-- end -->)"
    page = PAGE.read_text(encoding="utf-8")
    PAGE.write_text(re.sub(place, lambda _: f"{text}\n", page, count=1), encoding="utf-8")


def main() -> None:
    parts = {part.__name__: part for part in (whole, recipes, peers, growth, scale)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", default=["whole"])
    parser.add_argument("--qa", type=Path, default=SAMPLES / "qa_flat.jsonl")
    parser.add_argument("--ner", type=Path, default=SAMPLES / "ner.conll", help="in IOB2")
    parser.add_argument("--classification", type=Path, default=SAMPLES / "classification.csv")
    parser.add_argument("--questions", type=int, default=88_000, help="SQuAD has 88,000")
    parser.add_argument("--rival", type=Path, default=HERE / "rival.py")
    parser.add_argument("--floor", type=Path, default=HERE / "floor.py")
    parser.add_argument("--earlier", type=Path, action="append", default=[], help="a checkout")
    parser.add_argument("--repeats", type=int, default=2, help="for the part `whole`")
    parser.add_argument("--write", action="store_true", help="put the tables in docs/speed.md")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(given, Path(scratch))
        warm_up = bench.ours(SAMPLES / "qa_flat.jsonl", "xrd")
        for checkout in (None, *given.earlier):
            run(warm_up._replace(checkout=checkout), bench.out)
        for name in given.parts:
            lines = []
            for cells in parts[name](bench):
                lines.append(f"| {' | '.join(cells)} |")
                print(lines[-1], flush=True)
            lines.insert(1, "| --- " * len(cells) + "|")
            if given.write:
                _put_in_page(name, "\n".join(lines))
                _put_in_page("machine", _machine())


if __name__ == "__main__":
    main()
