"""Awkward values come out whole in each format."""

import datetime
import decimal
import json
import uuid

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from support import files_in, qa_row, write_jsonl

SEPARATED = "one\u2028two\u2029three\x85four"
KEPT = {
    "at": datetime.time(3, 4, 5),
    "took": datetime.timedelta(days=1, seconds=5),
    "day": datetime.date(2020, 1, 2),
    "when": datetime.datetime(2020, 1, 2, 3, 4, 5, 678, datetime.UTC),
    "price": decimal.Decimal("1.50"),
    "laps": {"ends": [datetime.time(1, 2)]},
}
AS_TEXT = {"at": "03:04:05", "took": "1 day, 0:00:05", "laps": {"ends": ["01:02:00"]}}


def parquet_of(path, rows):
    pq.write_table(pa.Table.from_pylist(rows), path)
    return path


@pytest.mark.parametrize("file_format", ["arrow", "parquet", "jsonl"])
def test_kept_times_load_in_datasets(file_format, convert, datasets, tmp_path):
    source = parquet_of(tmp_path / "in.parquet", [qa_row(0, "a", "a", **KEPT)])
    keep = [f"--keep={name}" for name in KEPT]
    assert convert(source, "qa", *keep, "--format", file_format, "-o", tmp_path / "out").code == 0
    [row] = datasets.load_dataset(str(tmp_path / "out"), split="train")
    assert {name: row[name] for name in KEPT} == (
        KEPT | AS_TEXT if file_format == "jsonl" else KEPT
    )


@pytest.mark.parametrize("file_format", ["arrow", "parquet", "jsonl"])
def test_a_kept_uuid_loads_in_datasets(file_format, convert, datasets, tmp_path):
    key = uuid.UUID(int=7)
    table = pa.table({"text": ["a"], "label": ["x"], "key": pa.array([key.bytes], pa.uuid())})
    pq.write_table(table, source := tmp_path / "in.parquet")
    flags = ("--keep", "key", "--format", file_format, "-o", tmp_path / "out")
    assert convert(source, "classification", *flags).code == 0
    [row] = datasets.load_dataset(str(tmp_path / "out"), split="train")
    assert row["key"] in (str(key), key.bytes)


@pytest.mark.parametrize("file_format", ["json", "squad", "mrqa", "csv"])
def test_kept_times_are_text_elsewhere(file_format, convert, tmp_path):
    source = parquet_of(tmp_path / "in.parquet", [qa_row(0, "a", "a", **KEPT)])
    out = convert(source, "qa", *(f"--keep={name}" for name in KEPT), "--format", file_format).out
    for text in ("03:04:05", "1 day, 0:00:05", "2020-01-02T03:04:05.000678+00:00", "1.50"):
        assert text in out


@pytest.mark.parametrize("file_format", ["jsonl", "json", "squad", "mrqa"])
def test_line_separators_are_escaped_in_json(file_format, convert, tmp_path):
    row = qa_row(SEPARATED, SEPARATED, "two", SEPARATED, title=SEPARATED, note=[SEPARATED])
    source = write_jsonl(tmp_path / f"{SEPARATED}.jsonl", [row, {"question": SEPARATED}])
    flags = ("--keep", "note", "--on-error", "skip", "--format", file_format)
    assert convert(source, "qa", *flags, "-o", tmp_path / "out").code == 0
    for name, content in files_in(tmp_path / "out").items():
        if name.endswith(("json", "jsonl")):
            assert json.dumps(SEPARATED)[1:-1] in content.decode()
            assert len(content.decode().splitlines()) == content.count(b"\n")


def test_mrqa_keeps_the_other_accepted_answers(convert, tmp_path):
    question = {
        "qid": "q",
        "question": "Who?",
        "answers": ["Lovelace", "Ada", "the countess"],
        "detected_answers": [{"text": "Ada", "char_spans": [[0, 2]]}],
    }
    source = write_jsonl(tmp_path / "in.jsonl", [{"context": "Ada wrote.", "qas": [question]}])
    _, passage = convert(source, "qa", "--format", "mrqa").rows
    assert passage["qas"][0]["answers"] == question["answers"]
    assert "accepted_answers" not in passage["qas"][0]


@pytest.mark.parametrize("flags", [(), ("--lang", "xx")])
@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("我明天去北京开会。", "我 明 天 去 北 京 开 会 。"),
        ("あしたは東京でiPadを買う", "あ し た は 東 京 で iPad を 買 う"),
        ("ฉันไปที่นั่น", "ฉั น ไ ป ที่ นั่ น"),
    ],
)
def test_unspaced_scripts_give_a_token_a_character(text, tokens, flags, convert, tmp_path):
    source = write_jsonl(tmp_path / "ner.jsonl", [{"text": text, "spans": [[3, 5, "LOC"]]}])
    lines = convert(source, "ner", "--format", "conll", *flags).out.strip().split("\n")
    assert [line.split("\t")[0] for line in lines] == tokens.split()
    source = write_jsonl(tmp_path / "qa.jsonl", [qa_row(0, text, text[3:5], text)])
    _, passage = convert(source, "qa", "--format", "mrqa", *flags).rows
    assert [token for token, _ in passage["context_tokens"]] == tokens.split()


@pytest.mark.parametrize("symbol", ["=", "\N{HONEYBEE}"])
def test_a_long_run_of_one_symbol_is_written(symbol, convert, tmp_path):
    """Given to spaCy whole, it would take hours."""
    row = {"text": f"Oslo {symbol * 100_000}", "spans": [[0, 4, "LOC"]]}
    out = convert(write_jsonl(tmp_path / "in.jsonl", [row]), "ner", "--format", "conll").out
    assert out == "Oslo\tB-LOC\n" + f"{symbol}\tO\n" * 100_000 + "\n"


@pytest.mark.parametrize("workers", [1, 2])
def test_questions_share_their_context_across_batches(workers, convert, tmp_path):
    contexts = ["Bees hum."] * 2500 + ["Bees sting.", "Bees dance."] + ["Bees sleep."] * 1000
    rows = [qa_row(number, context, "Bees") for number, context in enumerate(contexts)]
    source = write_jsonl(tmp_path / "in.jsonl", rows)
    _, *mrqa = convert(source, "qa", "--format", "mrqa", "--workers", workers).rows
    [article] = convert(source, "qa", "--format", "squad", "--workers", workers).json["data"]
    for passages in (mrqa, article["paragraphs"]):
        assert [len(passage["qas"]) for passage in passages] == [2500, 1, 1, 1000]
        assert [(one["context"], qa["id"]) for one in passages for qa in one["qas"]] == [
            (row["context"], row["id"]) for row in rows
        ]
