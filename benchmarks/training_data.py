"""The files that training.toml names under `made/`, since their corpora do not come that way."""

import csv
import gzip
import json
import random
from pathlib import Path
from typing import Any

import textmosaic

_FEW_CLASSES = 6
_CONLL_TAGS = {"person": "PER", "location": "LOC", "organization": "ORG"}

Table = list[list[str]]


def make_files(data: Path, made: Path) -> None:
    made.mkdir()
    _banking77(data / "classification/banking77", made)
    _in_thirds(data / "ner/mit-restaurant/test.bio", made)
    _hotpotqa(data / "qa/hotpotqa", made)
    _covid_qa(data / "qa/covidqa-haystack/200423_covidQA.json.gz", made)
    conll = _rows(data / "ner/conll2003-iob2/train.txt.gz", "ner")
    _hostile_pools(conll, _rows(data / "ner/ncbi-disease/train.tsv.gz", "ner"), made / "conll2003")
    for corpus in ("conll2003", "mit-restaurant"):
        _tagged_names(data / f"names/{corpus}-gpt35.json", made)


def _banking77(source: Path, made: Path) -> None:
    """It has no dev set, so some training rows are set aside."""
    header, *train = _read_csv(source / "train.csv")
    test = _read_csv(source / "test.csv")[1:]
    # Classes that share their words, so that five texts of each leave something to learn.
    few = sorted({label for _, label in train if label.startswith("card_")})[:_FEW_CLASSES]
    few_train = [row for row in train if row[1] in few]
    tables = {
        "banking77-train": _without_every(10, train),
        "banking77-dev": train[::10],
        "banking6-train": _without_every(4, few_train),
        "banking6-dev": few_train[::4],
        "banking6-test": [row for row in test if row[1] in few],
    }
    for name, rows in tables.items():
        with (made / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([header, *rows])


def _read_csv(path: Path) -> Table:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


def _without_every(step: int, rows: Table) -> Table:
    return [row for number, row in enumerate(rows) if number % step]


def _in_thirds(path: Path, made: Path) -> None:
    """Only the test set of this corpus is on hand."""
    sentences = path.read_text(encoding="utf-8").strip().split("\n\n")
    for first, part in enumerate(("train", "dev", "test")):
        text = "\n\n".join(sentences[first::3]) + "\n"
        (made / f"{path.parent.name}-{part}.bio").write_text(text, encoding="utf-8")


def _hotpotqa(source: Path, made: Path) -> None:
    """Nothing is chosen on this set, so its two small held-out files are scored as one."""
    parts = [
        gzip.decompress((source / f"{part}.jsonl.gz").read_bytes()) for part in ("dev", "test")
    ]
    (made / "hotpotqa-test.jsonl").write_bytes(b"\n".join(part.strip() for part in parts))


def _covid_qa(path: Path, made: Path) -> None:
    """In thirds by article, so that no article is in two sets."""
    articles = json.loads(gzip.decompress(path.read_bytes()))["data"]
    for first, part in enumerate(("train", "dev", "test")):
        (made / f"covid-qa-{part}.json").write_text(json.dumps({"data": articles[first::3]}))


def _rows(path: Path, task: str, **options: Any) -> list[dict[str, Any]]:
    return textmosaic.augment(path, task=task, method="none", **options)


def _hostile_pools(own: list[dict[str, Any]], others: list[dict[str, Any]], stem: Path) -> None:
    """Unlabelled texts that could mislead self-training. The rows come shuffled."""

    def labels_of(row: dict[str, Any]) -> set[str]:
        tags = row.get("ner_tags")
        return {tag[2:] for tag in tags if tag != "O"} if tags else {str(row["label"])}

    def numbered(row: dict[str, Any], number: int) -> dict[str, Any]:
        """Exact repeats would simply be left out."""
        if "tokens" in row:
            return {"tokens": [*row["tokens"], str(number)]}
        return {"text": f"{row['text']} {number}"}

    draws = random.Random(0)
    labels = sorted({label for row in own for label in labels_of(row)})
    draws.shuffle(labels)
    shares = {label: 0.05 ** (rank / (len(labels) - 1)) for rank, label in enumerate(labels)}
    half = min(len(own), len(others), 2000)
    pools = {
        "uneven": [
            row for row in own if draws.random() < min(map(shares.__getitem__, labels_of(row)), default=1)
        ],
        "off-topic": own[:half] + others[:half],
        "50-texts": own[:50],
        "repeats": own[:1000] + [numbered(row, n) for row in own[:20] for n in range(100)],
    }
    for name, rows in pools.items():
        texts = ({key: row[key] for key in ("text", "tokens") if key in row} for row in rows)
        Path(f"{stem}-{name}.jsonl").write_text("".join(f"{json.dumps(one)}\n" for one in texts))


def _tagged_names(path: Path, made: Path) -> None:
    """ProgGen's lists spell their types out, so they are renamed to the corpus's tags."""
    lists = json.loads(path.read_text(encoding="utf-8"))["entity-type2entity-names"]
    tagged = {_CONLL_TAGS.get(kind, kind.replace(" ", "_")): lists[kind] for kind in lists}
    (made / path.name).write_text(json.dumps(tagged))
