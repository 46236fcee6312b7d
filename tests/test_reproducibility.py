import hashlib
import json

import pyarrow.parquet as pq
import pytest

from support import SAMPLES, files_in, numbered_qa, read_jsonl, run_process, write_jsonl
from textmosaic import augment

RECIPE = "eda+masking:alpha=0.5+mosaic+xri"


@pytest.fixture
def source(tmp_path):
    return write_jsonl(
        tmp_path / "in.jsonl", read_jsonl(SAMPLES / "qa_flat.jsonl") + numbered_qa(1100)
    )


@pytest.mark.parametrize("target", ["arrow", "jsonl", "parquet", "one.jsonl.gz", "one.arrow"])
def test_bytes_do_not_depend_on_workers_or_hash_seed(target, source, tmp_path):
    for workers in (1, 3):
        out = tmp_path / f"by-{workers}"
        where = (
            ("-o", out / target)
            if "." in target
            else ("-o", out, "--format", target, "--shard-size", 401)
        )
        flags = ("--task", "qa", "--method", RECIPE, "--epochs", 2, "--workers", workers)
        result = run_process(
            "augment", source, *flags, *where, env={"PYTHONHASHSEED": str(workers)}
        )
        assert result.code == 0, result.err
    assert files_in(tmp_path / "by-1") == files_in(tmp_path / "by-3")


def test_rows_do_not_depend_on_shard_size_format_or_epoch_total(cli, source, tmp_path):
    base = ("augment", source, "--task", "qa", "--method", RECIPE)
    expected = cli(*base, "--epochs", 2).rows
    assert augment(source, task="qa", method=RECIPE, epochs=2) == expected
    cli(*base, "--epochs", 3, "--shard-size", 77, "--format", "jsonl", "-o", tmp_path / "a")
    assert [
        row for path in sorted(tmp_path.glob("a/epoch-00[01]/*")) for row in read_jsonl(path)
    ] == expected
    cli(*base, "--shard-size", 1000, "--format", "parquet", "-o", tmp_path / "b")
    assert pq.read_table(tmp_path / "b/epoch-000").to_pylist() == expected[: len(expected) // 2]


@pytest.mark.parametrize(
    "recipe", [RECIPE, "concat+concat:tiles=3", "double+mosaic", "mosaic+double+rd"]
)
def test_no_shuffle_gives_the_same_rows_in_input_order(recipe):
    shuffled, ordered = (
        augment(numbered_qa(301), task="qa", method=recipe, shuffle=on) for on in (True, False)
    )
    assert shuffled != ordered
    assert sorted(shuffled, key=lambda row: (int(row["source_ids"][0]), row["id"])) == ordered


def test_seeds_and_epochs_are_unrelated():
    rows = [
        augment(numbered_qa(50), task="qa", method="mosaic", seed=seed, epochs=2) for seed in (1, 2)
    ]
    variants = {
        tuple(row["context"] for row in run[start : start + 50])
        for run in rows
        for start in (0, 50)
    }
    assert len(variants) == 4


def test_the_manifest_holds_no_path(cli, source, tmp_path):
    (table := tmp_path / "words.tsv").write_text("bees\tinsects\n")
    cli(
        "augment",
        source,
        "--task",
        "qa",
        "--method",
        f"sr:synonyms={table}",
        "-o",
        tmp_path / "out",
    )
    text = (tmp_path / "out/manifest.json").read_text()
    assert tmp_path.name not in text + (tmp_path / "out/README.md").read_text()
    assert (
        json.loads(text)["inputs"][0]["sha256"] == hashlib.sha256(source.read_bytes()).hexdigest()
    )


# A change here changes users' rows for the same seed, so it needs a very good reason.
@pytest.mark.parametrize(
    ("name", "task", "recipe", "digest"),
    [
        ("qa_squad.json", "qa", "mosaic", "84b30a0b9a4b"),
        ("qa_squad.json", "qa", "masking+xrd+xri+simple-xri+xrs", "ff18fc33e838"),
        ("ner.conll", "ner", "mosaic:tiles=3", "298e43849f72"),
        ("ner.conll", "ner", "mention-replace+token-replace+segment-shuffle", "fb39af61d39d"),
        ("summarization.jsonl", "summarization", "concat", "51799615d1f7"),
        ("classification.csv", "classification", "eda", "bda57cb0f651"),
    ],
)
def test_pinned_rows(name, task, recipe, digest):
    rows = augment(SAMPLES / name, task=task, method=recipe, epochs=3)
    assert hashlib.sha256(json.dumps(rows).encode()).hexdigest()[:12] == digest
