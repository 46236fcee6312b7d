"""Outside readers open what we write."""

import json

import pytest
import spacy
from spacy.cli import convert as spacy_convert
from spacy.tokens import DocBin
from xopen import xopen

from checks import entities
from support import SAMPLES, ask_oracle, needs_oracle, qa_row, write_jsonl

MOSAIC = ("augment", SAMPLES / "qa_flat.jsonl", "--task", "qa", "--method", "mosaic")
LOADABLE = ["arrow", "jsonl", "parquet"]


@pytest.mark.parametrize("file_format", LOADABLE)
@pytest.mark.parametrize(
    ("name", "task"),
    [
        ("qa_squad.json", "qa"),
        ("ner.conll", "ner"),
        ("ner_doccano.jsonl", "ner"),
        ("summarization.csv", "summarization"),
        ("classification.csv", "classification"),
    ],
)
def test_datasets_loads_one_epoch_or_all(name, task, file_format, cli, datasets, tmp_path):
    command = ("augment", SAMPLES / name, "--task", task, "--method", "double", "--epochs", 3)
    expected, out = cli(*command).rows, str(tmp_path / "out")
    cli(*command, "-o", out, "--format", file_format, "--shard-size", 11)
    assert datasets.load_dataset(out, split="train").to_list() == expected
    assert datasets.load_dataset(out, "epoch-001", split="train").to_list() == [
        row for row in expected if row["epoch"] == 1
    ]


@pytest.mark.parametrize("file_format", LOADABLE)
def test_unanswerable_shards_kept_columns_and_skipped_records_load(
    file_format, convert, datasets, tmp_path
):
    odd = 'no: "x"\n---\n<b>'
    extra = {"meta": {"tags": [["a"]], "score": 0.5, "seen": [{"by": 1}]}, odd: True}
    rows = [qa_row("007", "a"), qa_row(8, "b", "b", **extra), {"question": "bad"}]
    source, out = write_jsonl(tmp_path / "<i>`in`.jsonl", rows), tmp_path / "out"
    flags = ("--shard-size", 1, "--keep", "meta", "--keep", odd, "--on-error", "skip")
    assert convert(source, "qa", "-o", out, "--format", file_format, *flags).code == 0
    first, second = datasets.load_dataset(str(out), split="train")
    assert (first["id"], first["answers"]["text"], first["meta"]) == ("007", [], None)
    assert second | extra == second
    body = (out / "README.md").read_text().split("\n---\n")[1]
    assert all(line.startswith("    ") for line in body.splitlines() if "<" in line)


def test_an_arrow_shard_opens_alone(cli, datasets, tmp_path):
    cli(*MOSAIC, "-o", tmp_path / "out")
    shard = datasets.Dataset.from_file(str(tmp_path / "out/epoch-000/shard-00000.arrow"))
    assert shard.to_list() == cli(*MOSAIC).rows


@pytest.mark.parametrize(
    "name", ["a.jsonl", "a.jsonl.gz", "a.JSONL.zst", "new/a.jsonl.bz2", "a.jsonl.xz"]
)
def test_a_single_file(name, cli, tmp_path):
    assert cli(*MOSAIC, "--epochs", 2, "-o", tmp_path / name).code == 0
    with xopen(tmp_path / name, "rb", threads=0) as file:
        assert file.read().decode() == cli(*MOSAIC, "--epochs", 2).out
    assert list((tmp_path / name).parent.iterdir()) == [tmp_path / name]


def test_the_summary_names_columns_left_out(convert, tmp_path):
    path = write_jsonl(tmp_path / "in", [qa_row(0, "a", "a", url="u", year=1)])
    assert "Columns left out: year." in convert(path, "qa", "--keep", "url").err
    assert "names no column" in convert(path, "qa", "--keep", "nope").err


def test_dates_in_jsonl_get_a_warning(convert, tmp_path):
    path = write_jsonl(
        tmp_path / "in",
        [qa_row(0, "On 2016-02-07", "2016-02-07"), qa_row(1, "On Monday", "Monday")],
    )
    assert "date" not in convert(path, "qa").err
    assert (
        "'answers' in a file looks like a date"
        in convert(path, "qa", "-o", tmp_path / "a", "--format", "jsonl", "--shard-size", 1).err
    )
    assert "looks like" not in convert(path, "qa", "-o", tmp_path / "b", "--shard-size", 1).err


@needs_oracle
def test_transformers_reads_squad(cli, tmp_path):
    command = ("augment", SAMPLES / "qa_squad.json", "--task", "qa", "--method", "mosaic")
    cli(*command, "-o", tmp_path / "train.json")
    examples = ask_oracle("read", tmp_path / "train.json")
    for (id_, words), row in zip(examples, cli(*command).rows, strict=True):
        assert (id_, words is None) == (row["id"], not row["answers"]["text"])
        assert words is None or row["answers"]["text"][0] in words


def test_mrqa_tokens_and_spans_are_rebuilt(cli, tmp_path):
    extra = write_jsonl(
        tmp_path / "in", [qa_row(0, "[PAR] A well-known\n  co-op. [SEP]", "ell-known\n  co")]
    )
    header, *passages = cli(
        *MOSAIC[:2], extra, "--task", "qa", "--method", "concat", "--format", "mrqa"
    ).rows
    assert "header" in header
    assert any("[PAR]" in dict(passage["context_tokens"]) for passage in passages)
    for passage in passages:
        context, tokens = passage["context"], passage["context_tokens"]
        assert all(context.startswith(token, at) for token, at in tokens)
        assert "".join(token for token, _ in tokens) == "".join(context.split())
        for answer in (answer for qa in passage["qas"] for answer in qa["detected_answers"]):
            [[start, last]], [[first_token, last_token]] = (
                answer["char_spans"],
                answer["token_spans"],
            )
            assert context[start : last + 1] == answer["text"]
            assert (tokens[first_token][1], tokens[last_token][1] + len(tokens[last_token][0])) == (
                start,
                last + 1,
            )


@pytest.mark.parametrize("name", ["ner.conll", "ner_doccano.jsonl"])
def test_spacy_converts_conll(name, cli, tmp_path):
    command = ("augment", SAMPLES / name, "--task", "ner", "--method", "mosaic")
    cli(*command, "-o", tmp_path / "train.conll")
    spacy_convert(tmp_path / "train.conll", tmp_path, converter="ner", file_type="spacy", n_sents=1)
    docs = DocBin().from_disk(tmp_path / "train.spacy").get_docs(spacy.blank("xx").vocab)
    expected = [
        (kind, "".join(words).replace(" ", ""))
        for row in cli(*command).rows
        for kind, words in entities(row)
    ]
    assert [
        (entity.label_, entity.text.replace(" ", "")) for doc in docs for entity in doc.ents
    ] == expected


def test_none_round_trips(convert):
    assert (
        convert(SAMPLES / "ner.conll", "ner", "--format", "conll").out
        == (SAMPLES / "ner.conll").read_text()
    )
    written = convert(SAMPLES / "qa_squad.json", "qa", "--format", "squad").json
    for qa in (
        qa for article in written["data"] for part in article["paragraphs"] for qa in part["qas"]
    ):
        del qa["source_ids"], qa["epoch"]
    assert written == json.loads((SAMPLES / "qa_squad.json").read_text())


@pytest.mark.parametrize(
    ("row", "task", "file_format", "cause"),
    [
        (qa_row(0, "a"), "qa", "mrqa", "unanswerable"),
        ({"tokens": ["a\nb"], "ner_tags": ["O"]}, "ner", "conll", "would be lost"),
        ({"text": "a b", "spans": [[0, 3, "X"], [2, 3, "Y"]]}, "ner", "conll", "overlap"),
    ],
)
def test_what_a_format_cannot_hold_is_refused(row, task, file_format, cause, convert, tmp_path):
    result = convert(write_jsonl(tmp_path / "in", [row]), task, "--format", file_format)
    assert (result.code, result.out) == (1, "")
    assert cause in result.err
