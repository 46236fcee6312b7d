"""Times textmosaic beside a rival script, a plain copy, its peers and an earlier release.

The parts are rival, small, methods, growth, peers (needs nlpaug and augmenty) and scale (writes
10 GB). docs/speed.md has the commands and the results.
"""

import argparse
import random
import tempfile
from collections.abc import Iterable
from itertools import count, islice
from pathlib import Path
from typing import Any

import orjson

import textmosaic
from peers import broken_share
from timing import Command, Cost, medians, run

HERE = Path(__file__).parent
SAMPLES = HERE.parent / "sample_data"
QUESTIONS = 88_000  # the size of SQuAD's training set
EPOCHS = 10


class Bench:
    def __init__(self, given: argparse.Namespace, scratch: Path) -> None:
        self.given, self.scratch, self.out = given, scratch, scratch / "out"

    def questions(self, size: int) -> Path:
        """Flat QA rows, repeated to any size. Each round has contexts and ids of its own."""
        rows = textmosaic.augment(self.given.qa, task="qa", method="none", shuffle=False)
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

    def examples(self, task: str) -> Path:
        """The given file for a task, as JSON Lines."""
        rows = textmosaic.augment(
            getattr(self.given, task), task=task, method="none", shuffle=False
        )
        return self.save(f"{task}.jsonl", rows)

    def ours(self, source: Path, recipe: str, *flags: Any, task: str = "qa") -> Command:
        """Flags may follow the recipe."""
        settings: list[Any] = ["--task", task, "--method", *recipe.split()]
        for flag, value in (("--epochs", EPOCHS), ("-o", self.out)):
            settings += [] if flag in flags else [flag, value]
        return Command(["-m", "textmosaic", "augment", source, *settings, *flags])

    def medians(self, *commands: Command) -> list[Cost]:
        return medians(list(commands), self.out, self.given.repeats)


def rival(bench: Bench) -> None:
    source = bench.questions(QUESTIONS)
    for method, file_format in (("concat", "arrow"), ("concat", "jsonl"), ("xrd", "arrow")):
        (ours, *_), (theirs, *_) = bench.medians(
            bench.ours(source, method, "--format", file_format),
            Command([bench.given.rival, source, bench.out, EPOCHS, method, file_format]),
        )
        print(
            f"{method} to {file_format}: {ours:.1f} s, rival {theirs:.1f} s: {theirs / ours:.2f}x"
        )
    (ours, *_), (floor, *_) = bench.medians(
        bench.ours(source, "mosaic", "--format", "jsonl"),
        Command([bench.given.floor, source, bench.out, EPOCHS]),
    )
    print(f"mosaic to jsonl: {ours:.1f} s, floor {floor:.1f} s: {ours / floor:.2f}x its time")


def small(bench: Bench) -> None:
    (ours, *_), (theirs, *_) = bench.medians(
        bench.ours(bench.questions(64), "mosaic"), Command(["-c", "import datasets"])
    )
    print(f"64 examples, mosaic: {ours:.2f} s, import datasets {theirs:.2f} s")


def methods(bench: Bench) -> None:
    """CPU time for each row, start-up included."""
    sources = {"qa": bench.questions(10_000)}
    sources |= {task: bench.examples(task) for task in ("ner", "classification")}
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
        commands = [bench.ours(sources[task], recipe, "--epochs", epochs, task=task)]
        if bench.given.earlier:
            commands.append(commands[0]._replace(checkout=bench.given.earlier))
        rows = epochs * len(sources[task].read_bytes().splitlines())
        ours, *earlier = (cost.cpu_seconds / rows * 1e6 for cost in bench.medians(*commands))
        beside = "".join(f", earlier {old:.0f} µs: {old / ours:.1f}x" for old in earlier)
        print(f"{task}, {recipe}: {ours:.0f} µs a row{beside}")


def growth(bench: Bench) -> None:
    """Inputs whose cost could grow with the square of their size."""
    for shape, task, recipe, size in (
        (_documents, "ner", "token-replace", 4_000),
        (_documents, "ner", "mention-replace", 4_000),
        (_ruled_line, "qa", "none --format mrqa", 100_000),
        (_emoji_run, "ner", "none --format conll", 100_000),
        (_one_context, "qa", "none --format squad", 3_000),
    ):
        sources = [bench.save(f"grown-{n}.jsonl", shape(n)) for n in (size, 10 * size)]
        commands = [bench.ours(source, recipe, "--epochs", 1, task=task) for source in sources]
        costs = [run(command, bench.out, watch=True) for command in commands]
        figures = " then ".join(f"{cost.seconds:.1f} s, {cost.megabytes:.0f} MB" for cost in costs)
        print(f"{shape.__name__[1:]} of {size:,} and ten times that, {recipe}: {figures}")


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


def peers(bench: Bench) -> None:
    made, epochs = bench.scratch / "made.jsonl", 2
    for tool, task, method, source in (
        ("nlpaug", "qa", "eda", bench.questions(10_000)),
        ("augmenty", "ner", "mention-replace", bench.examples("ner")),
    ):
        flags = ("--workers", 1, "--epochs", epochs, "--overwrite", "-o", made)
        commands = {
            "textmosaic": bench.ours(source, method, *flags, task=task),
            tool: Command([HERE / "peers.py", tool, source, made, epochs]),
        }
        for name, command in commands.items():
            [(seconds, *_)] = bench.medians(command)
            print(f"{method}, {name}: {seconds:.1f} s, {broken_share(source, made):.2%} broken")


def scale(bench: Bench) -> None:
    base, large = (
        run(bench.ours(bench.questions(size), "mosaic", "--format", "jsonl"), bench.out, watch=True)
        for size in (QUESTIONS, 10 * QUESTIONS)
    )
    ratio = large.seconds / base.seconds
    print(
        f"ten times as many: {large.seconds:.0f} s, {ratio:.1f}x the time, {large.megabytes:.0f} MB"
    )


def main() -> None:
    parts = {part.__name__: part for part in (rival, small, methods, growth, peers, scale)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["rival", "small"])
    parser.add_argument("--qa", type=Path, default=SAMPLES / "qa_flat.jsonl")
    parser.add_argument("--ner", type=Path, default=SAMPLES / "ner.conll", help="in IOB2")
    parser.add_argument("--classification", type=Path, default=SAMPLES / "classification.csv")
    parser.add_argument("--rival", type=Path, default=HERE / "rival.py")
    parser.add_argument("--floor", type=Path, default=HERE / "floor.py")
    parser.add_argument("--earlier", type=Path, help="a checkout of a release to compare with")
    parser.add_argument("--repeats", type=int, default=3)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in given.parts:
            parts[name](Bench(given, Path(scratch)))


if __name__ == "__main__":
    main()
