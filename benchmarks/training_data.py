"""The files that training.toml names under `made/`, since their corpora do not come that way."""

import csv
import gzip
import json
import random
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import textmosaic

_FEW_CLASSES = 6
_CONLL_TAGS = {"person": "PER", "location": "LOC", "organization": "ORG"}

Table = list[list[str]]


def make_files(data: Path, made: Path) -> None:
    made.mkdir()
    _banking77(data / "classification/banking77", made)
    _hotpotqa(data / "qa/hotpotqa", made)
    _covid_qa(data / "qa/covidqa-haystack/200423_covidQA.json.gz", made)
    _relations(data / "qa/robustqa", made)
    german = _rows(data / "ner/germeval2014/NER-de-dev.tsv", "ner", columns={"ner_tags": 3})
    _write_jsonl(made / "germeval-train.jsonl", german[::2])
    _write_jsonl(made / "germeval-test.jsonl", german[1::2])
    dialogues = data / "summarization/dialogsum/dialogsum.test.jsonl"
    rows = _rows(dialogues, "summarization", columns={"summary": "summary1"})
    _write_jsonl(made / "dialogsum-dev.jsonl", rows)
    emotion = data / "classification/tweeteval-emotion"
    for part in ("train", "dev", "test"):
        _copy_classes(data / "classification/clinc150/data_small.json.gz", part, made / "clinc150")
        _copy_classes(emotion, part, made / "emotion", names=emotion / "mapping.txt")
    conll = _rows(data / "ner/conll2003-iob2/train.txt.gz", "ner")
    _hostile_pools(conll, _rows(data / "ner/ncbi-disease/train.tsv.gz", "ner"), made / "conll2003")
    banking, tweets = (
        _rows(made / f"{name}-train.csv", "classification") for name in ("banking77", "emotion")
    )
    _hostile_pools(banking, tweets, made / "banking77")
    _hostile_pools(tweets, banking, made / "emotion")
    _tagged_names(data / "names/conll2003-gpt35.json", made)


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
        _write_csv(made / f"{name}.csv", [header, *rows])


def _copy_classes(source: Path, part: str, stem: Path, names: Path | None = None) -> None:
    """One split as a file of its own, with the classes by name."""
    name_of = dict(line.split() for line in names.read_text().splitlines()) if names else {}
    rows = _rows(source, "classification", split=part, shuffle=False)
    table = [[row["text"], name_of.get(str(row["label"]), row["label"])] for row in rows]
    _write_csv(Path(f"{stem}-{part}.csv"), [["text", "label"], *table])


def _write_csv(path: Path, table: Table) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(table)


def _read_csv(path: Path) -> Table:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


def _without_every(step: int, rows: Table) -> Table:
    return [row for number, row in enumerate(rows) if number % step]


def _hotpotqa(source: Path, made: Path) -> None:
    """Nothing is chosen on this set, so its two small held-out files are scored as one."""
    parts = [
        gzip.decompress((source / f"{part}.jsonl.gz").read_bytes()) for part in ("dev", "test")
    ]
    (made / "hotpotqa-test.jsonl").write_bytes(b"\n".join(part.strip() for part in parts))


def _covid_qa(path: Path, made: Path) -> None:
    """By article, so that no article is in both sets."""
    articles = json.loads(gzip.decompress(path.read_bytes()))["data"]
    for first, part in enumerate(("train", "test")):
        (made / f"covid-qa-{part}.json").write_text(json.dumps({"data": articles[first::2]}))


def _relations(source: Path, made: Path) -> None:
    """Four of its held-out questions are also in its training set, in other words."""
    train, test = (
        _rows(source / f"oodomain_{part}/relation_extraction", "qa") for part in ("train", "val")
    )
    known = {row["context"] for row in train}
    _write_jsonl(made / "relations-test.jsonl", (r for r in test if r["context"] not in known))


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

    def share_of(row: dict[str, Any]) -> float:
        return float(min((shares[label] for label in labels_of(row)), default=1))

    half = min(len(own), len(others), 2000)
    pools = {
        "uneven": [row for row in own if draws.random() < share_of(row)],
        "off-topic": own[:half] + others[:half],
        "50-texts": own[:50],
        "repeats": own[:1000] + [numbered(row, n) for row in own[:20] for n in range(100)],
    }
    for name, rows in pools.items():
        texts = ({key: row[key] for key in row if key in ("text", "tokens")} for row in rows)
        _write_jsonl(Path(f"{stem}-{name}.jsonl"), texts)


def _write_jsonl(path: Path, rows: Iterable[dict[str, Any]]) -> None:
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))


def _tagged_names(path: Path, made: Path) -> None:
    """ProgGen's lists spell their types out, so they are renamed to the corpus's tags."""
    lists = json.loads(path.read_text(encoding="utf-8"))["entity-type2entity-names"]
    tagged = {_CONLL_TAGS[kind]: lists[kind] for kind in lists}
    (made / path.name).write_text(json.dumps(tagged))
