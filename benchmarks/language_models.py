"""The runs behind the table in docs/language-models.md. Only those that the results lack are trained.

Usage: language_models.py DATA_FOLDER OUTPUT_FOLDER [--llm NAME --llm-url URL]
       language_models.py --table

Without --llm, the runs of `rewrite` are left out.
"""

import csv
import io
import json
import sys
from collections import defaultdict
from contextlib import redirect_stdout
from pathlib import Path
from statistics import fmean
from typing import Any

from textmosaic.app import run as textmosaic

RESULTS = Path(__file__).parent / "results/language_models.jsonl"
SEEDS = (42, 43, 44, 45, 46)
MODEL = "distilbert/distilbert-base-uncased"
# Train, dev and test.
FILES = {
    "conll2003": (
        "conll2003-iob2/train.txt.gz",
        "conll2003-iob2/dev.txt",
        "conll2003-iob2/test.txt",
    ),
    "ncbi-disease": (
        "ncbi-disease/train.tsv.gz",
        "ncbi-disease/devel.tsv",
        "ncbi-disease/test.tsv",
    ),
    "snips": ("snips/train/seq.in", "snips/dev/seq.in", "snips/test/seq.in"),
}
GPT35_NAMES = "mention-replace:alpha=0.5,names=gpt35.json"
RUNS = (
    ("conll2003", "new-names"),
    ("ncbi-disease", "new-names"),
    ("snips", "new-names"),
    ("conll2003", GPT35_NAMES),
    ("mit-restaurant", GPT35_NAMES),
    ("banking77", "rewrite:p=0.5"),
)
_CONLL_TAGS = {"person": "PER", "location": "LOC", "organization": "ORG"}
_BANKING_CLASSES = 8


def main(data: Path, output: Path, llm_flags: list[str]) -> None:
    for name, recipe in RUNS:
        if recipe.startswith("rewrite") and not llm_flags:
            continue
        folder = output / f"{name}-inputs"
        folder.mkdir(parents=True, exist_ok=True)
        flags = [*_data_flags(name, data, folder), "-o", output / name]
        if recipe.startswith("rewrite"):
            flags += llm_flags
        spelt = recipe
        if recipe == GPT35_NAMES:
            spelt = recipe.replace("gpt35.json", str(_tagged_names(name, data, folder)))
        for seed in SEEDS:
            row = {"data": name, "recipe": recipe, "seed": seed}
            if not any(done == done | row for done in _results()):
                row |= _train([*flags, "--compare", spelt, "--seed", seed], output / name)
                with RESULTS.open("a") as file:
                    print(json.dumps(row), file=file)


def print_table() -> None:
    groups = defaultdict(list)
    for row in _results():
        groups[row["data"], row["recipe"]].append(row)
    print("| Data | Recipe | Seeds | `none` on test | Gain on dev | Gain on test | By seed |")
    print("| --- " * 7 + "|")
    for (name, recipe), rows in groups.items():
        dev, test = ([row[part] - row[f"none_{part}"] for row in rows] for part in ("dev", "test"))
        print(
            f"| {name} | `{recipe}` | {len(rows)} | {fmean(row['none_test'] for row in rows):.1f} "
            f"| {fmean(dev):+.1f} | {fmean(test):+.1f} | {' '.join(f'{x:+.1f}' for x in test)} |"
        )


def _results() -> list[dict[str, Any]]:
    return list(map(json.loads, RESULTS.read_text().splitlines())) if RESULTS.exists() else []


def _data_flags(name: str, data: Path, folder: Path) -> list[Any]:
    task: list[Any] = ["--task", "ner", "--sample", 32]
    if name == "banking77":
        task = ["--task", "classification", "--per-label", 5]
        train, dev, test = _few_classes(data / "classification/banking77", folder)
    elif name == "mit-restaurant":
        train, dev, test = _in_thirds(data / "ner/mit-restaurant/test.bio", folder)
    else:
        train, dev, test = (data / "ner" / path for path in FILES[name])
    flags = [train, *task, "--eval", dev, "--eval-sample", 300, "--test", test]
    return [*flags, "--test-sample", 1000 if name == "conll2003" else 500]


def _in_thirds(path: Path, folder: Path) -> list[Path]:
    """Only the test set of this corpus is on hand."""
    sentences = path.read_text(encoding="utf-8").strip().split("\n\n")
    parts = [folder / f"{part}.bio" for part in ("train", "dev", "test")]
    for first, part in enumerate(parts):
        part.write_text("\n\n".join(sentences[first::3]) + "\n", encoding="utf-8")
    return parts


def _few_classes(source: Path, folder: Path) -> list[Path]:
    """The first classes in the alphabet. Every fourth training row becomes the dev set."""
    tables = {}
    for part in ("train", "test"):
        with (source / f"{part}.csv").open(newline="", encoding="utf-8") as file:
            header, *tables[part] = csv.reader(file)
    chosen = sorted({label for _, label in tables["train"]}, key=str.lower)[:_BANKING_CLASSES]
    train, test = ([row for row in rows if row[1] in chosen] for rows in tables.values())
    rest = [row for number, row in enumerate(train) if number % 4]
    parts = {folder / "train.csv": rest, folder / "dev.csv": train[::4], folder / "test.csv": test}
    for path, rows in parts.items():
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([header, *rows])
    return list(parts)


def _tagged_names(name: str, data: Path, folder: Path) -> Path:
    """ProgGen's lists spell their types out, so they are renamed to the corpus's tags."""
    content = json.loads((data / f"names/{name}-gpt35.json").read_text(encoding="utf-8"))
    lists = content["entity-type2entity-names"]
    tagged = {_CONLL_TAGS.get(kind, kind.replace(" ", "_")): lists[kind] for kind in lists}
    (folder / "gpt35.json").write_text(json.dumps(tagged))
    return folder / "gpt35.json"


def _train(flags: list[Any], folder: Path) -> dict[str, Any]:
    flags = [*flags, "--seeds", 1, "--model", MODEL, "--precision", "fp32", "--workers", 1]
    with redirect_stdout(io.StringIO()) as printed:
        if code := textmosaic(["trial", *map(str, flags), "--json"]):
            sys.exit(code)
    summary, scores = json.loads(printed.getvalue()), {}
    for prefix, result in zip(("none_", ""), summary["results"], strict=True):
        run = json.loads((folder / result["runs"][0] / "result.json").read_text())
        for ours, theirs in (("dev", "eval"), ("test", "test")):
            scores[prefix + ours] = round(run["scores"][theirs][summary["metric"]], 2)
    return scores


if __name__ == "__main__":
    if sys.argv[1:] == ["--table"]:
        print_table()
    else:
        main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:])
