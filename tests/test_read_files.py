"""QA layouts, tables, and the containers that any task may come in."""

import csv
import io
import json
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from xopen import xopen

from support import SAMPLES, qa_row, read_jsonl, run_process, write_jsonl

FLAT = SAMPLES / "qa_flat.jsonl"
PAIRS = [('Ann: "Hi", you;\nBo: hi', "A greeting."), ("Plain", "007")]


def content(result):
    return [(row["id"], row["question"], row["context"], row["answers"]) for row in result.rows]


def table(header=("document", "summary"), **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows([header, *PAIRS])
    return text.getvalue()


def test_the_qa_layouts_agree(convert, tmp_path):
    expected = content(convert(FLAT, "qa"))
    assert content(convert(SAMPLES / "qa_mrqa.jsonl", "qa")) == expected
    assert [
        row for row in content(convert(SAMPLES / "qa_squad.json", "qa")) if row[3]["text"]
    ] == expected
    headless = write_jsonl(tmp_path / "headless", read_jsonl(SAMPLES / "qa_mrqa.jsonl")[1:])
    assert content(convert(headless, "qa")) == expected
    for number, document in enumerate([{"data": read_jsonl(FLAT)}, read_jsonl(FLAT)]):
        (tmp_path / str(number)).write_text(json.dumps(document, indent=number or None))
        assert content(convert(tmp_path / str(number), "qa")) == expected


def test_rows_have_the_promised_columns(convert):
    for name, task, leading in [
        ("qa_squad.json", "qa", ["question", "context", "answers", "title"]),
        ("ner.conll", "ner", ["tokens", "ner_tags"]),
        ("ner_doccano.jsonl", "ner", ["text", "spans"]),
        ("summarization.csv", "summarization", ["document", "summary"]),
        ("classification.csv", "classification", ["text", "label"]),
    ]:
        assert list(convert(SAMPLES / name, task).rows[0]) == [
            *leading,
            "id",
            "source_ids",
            "epoch",
        ]


def test_mrqa_answers_come_from_the_context(convert, tmp_path):
    qa = {
        "qid": "q",
        "question": "?",
        "answers": ["x"],
        "detected_answers": [{"text": "The broncos", "char_spans": [[3, 9]]}],
    }
    path = write_jsonl(tmp_path / "in", [{"id": "", "context": "Go Broncos!", "qas": [qa]}])
    assert convert(path, "qa").rows[0]["answers"] == {"text": ["Broncos"], "answer_start": [3]}


def test_plausible_answers_never_become_answers(convert, tmp_path):
    qa = {
        "id": 7,
        "question": "?",
        "answers": [],
        "plausible_answers": [{"text": "a", "answer_start": 0}],
    }
    path = write_jsonl(
        tmp_path / "in",
        [{"data": [{"paragraphs": [{"context": "a", "document_id": 3, "qas": [qa]}]}]}],
    )
    row = convert(path, "qa", "--keep", "document_id").rows[0]
    assert (row["id"], row["answers"]["text"], row["title"], row["document_id"]) == ("7", [], "", 3)


def test_native_hotpot(convert, tmp_path):
    row = {
        "_id": "h",
        "question": "Where?",
        "answer": "Rome",
        "context": [
            ["Other", ["Rome is old."]],
            ["Ada", ["Rome is far.", " Romeo met Ada in Rome."]],
        ],
        "supporting_facts": [["Ada", 1]],
    }
    (tmp_path / "in").write_text(json.dumps([row, row | {"_id": "y", "answer": "yes"}]))
    result = convert(tmp_path / "in", "qa")
    [made] = result.rows
    assert made["context"][: made["answers"]["answer_start"][0]].endswith("Romeo met Ada in ")
    assert "1 unusable record" in result.err


def test_hotpot_with_only_the_supporting_paragraphs(cli, tmp_path):
    row = {
        "_id": "h",
        "question": "Where?",
        "answer": "Rome",
        "context": [["Bo", ["Bo sings."]], ["Other", ["Rome is old."]], ["Ada", ["In Rome."]]],
        "supporting_facts": [["Ada", 0], ["Bo", 0]],
    }
    data = write_jsonl(tmp_path / "in", [row, row | {"_id": "y", "answer": "yes"}])
    flags = ("--task", "qa", "--paragraphs", "supporting")
    [made] = cli("augment", data, *flags, "--method", "none").rows
    assert made["context"] == "Bo: Bo sings.\nAda: In Rome."
    assert made["answers"] == {"text": ["Rome"], "answer_start": [22]}

    predictions = write_jsonl(tmp_path / "predicted", [{"h": "Rome"}])
    scored = cli("score", data, predictions, *flags, "--json", "--by-length")
    assert (scored.json["examples"], scored.json["by_length"][0]["max_words"]) == (1, 6)
    assert "left out 1 record" in scored.err
    assert cli("score", data, predictions, "--task", "qa", "--json").json["examples"] == 2


def test_ids_are_strings_positions_or_made_unique(convert, tmp_path):
    rows = [qa_row(0, "a", "a") | {"id": name} for name in ("007", 7, None, "007", "007")]
    result = convert(write_jsonl(tmp_path / "in", rows), "qa")
    assert [row["id"] for row in result.rows] == ["007", "7", "2", "007#2", "007#3"]
    assert "2 repeated ids" in result.err


@pytest.mark.parametrize(("ids", "is_numbering"), [((None, "0"), True), (("q", "q"), False)])
def test_the_notice_of_repeated_ids_shows_one_and_its_cause(ids, is_numbering, convert, tmp_path):
    rows = [qa_row(0, "a", "a") | {"id": name} for name in ids]
    said = convert(write_jsonl(tmp_path / "in", rows), "qa").err
    assert f"The first is '{ids[1]}'." in said
    assert ("without an id are numbered" in said) == is_numbering


@pytest.mark.parametrize(
    "text",
    [
        table(),
        "\ufeff" + table(lineterminator="\r\n"),
        table(delimiter=";"),
        table(delimiter="\t"),
        table(quoting=csv.QUOTE_ALL),
        table(("Dialogue ", "SUMMARY")),
        table(("article", "Highlights")),
        "Export, March\n\n" + table() + "\n,\n",
        "sep=;\n" + table(delimiter=";"),
        json.dumps(
            [{"Text": document, "Summary": summary} for document, summary in PAIRS], indent=1
        ),
        "\n\n".join(
            json.dumps({"response": summary, "context": document}) for document, summary in PAIRS
        ),
    ],
)
def test_summaries_read_alike(text, convert, tmp_path):
    (tmp_path / "in").write_bytes(text.encode())
    assert [
        (row["document"], row["summary"]) for row in convert(tmp_path / "in", "summarization").rows
    ] == PAIRS


def test_quotes_in_an_unquoted_tsv_swallow_nothing(convert, tmp_path):
    texts = ['"open quote', "middle", 'close quote"']
    (tmp_path / "in.tsv").write_text(
        "sentence\tlabel\n" + "".join(f"{text}\t1\n" for text in texts)
    )
    assert [
        (row["text"], row["label"]) for row in convert(tmp_path / "in.tsv", "classification").rows
    ] == [(text, 1) for text in texts]


@pytest.mark.parametrize(
    ("labels", "expected"), [("0 -1", [0, -1]), ("007 1", ["007", "1"]), ("a b", ["a", "b"])]
)
def test_table_labels_are_numbers_only_if_nothing_is_lost(labels, expected, convert, tmp_path):
    (tmp_path / "in.csv").write_text("".join(f"{label},some text\n" for label in labels.split()))
    rows = convert(
        tmp_path / "in.csv", "classification", "--column", "text=2", "--column", "label=1"
    ).rows
    assert [row["label"] for row in rows] == expected


def test_unusual_or_ambiguous_columns_need_a_flag(convert, tmp_path):
    for row in (
        {"text": "d", "gist": "s"},
        {"text": "d", "summary": "x", "highlights": "y", "gist": "s"},
    ):
        path = write_jsonl(tmp_path / "in", [row])
        assert "--column summary=NAME" in convert(path, "summarization").err
        assert convert(path, "summarization", "--column", "summary=GIST").rows[0]["summary"] == "s"


@pytest.mark.parametrize("suffix", ["gz", "bz2", "xz", "zst"])
def test_compression_is_told_by_content(suffix, convert, tmp_path):
    with xopen(tmp_path / "in", "wb", format=suffix, threads=0) as file:
        file.write(FLAT.read_bytes())
    assert convert(tmp_path / "in", "qa").rows == convert(FLAT, "qa").rows


def test_tables_and_folders(convert, datasets, tmp_path):
    rows = pa.Table.from_pylist(read_jsonl(FLAT))
    pq.write_table(rows, tmp_path / "parquet")
    for name, writer in (("stream", pa.ipc.new_stream), ("file", pa.ipc.new_file)):
        with writer(tmp_path / name, rows.schema) as file:
            file.write_table(rows)
    data = datasets.Dataset(rows)
    data.save_to_disk(tmp_path / "saved")
    datasets.DatasetDict(train=data, test=data.select([0])).save_to_disk(tmp_path / "splits")
    (tmp_path / "repo").mkdir()
    shutil.copy(FLAT, tmp_path / "repo/train.jsonl")
    for name in ("parquet", "stream", "file", "saved", "splits", "repo"):
        assert convert(tmp_path / name, "qa").rows == convert(FLAT, "qa").rows
    assert len(convert(tmp_path / "splits", "qa", "--split", "test").rows) == 1


def test_hub_names_go_to_datasets(convert, datasets, monkeypatch):
    asked = []
    data = datasets.DatasetDict(train=datasets.Dataset.from_list(read_jsonl(FLAT)))
    monkeypatch.setattr(datasets, "load_dataset", lambda *names: asked.append(names) or data)
    assert convert("hf:owner/name:config", "qa").rows == convert(FLAT, "qa").rows
    assert asked == [("owner/name", "config")]


@pytest.mark.parametrize("file_format", ["arrow", "jsonl", "parquet", "squad", "mrqa"])
def test_our_own_output_reads_back(file_format, convert, tmp_path):
    convert(FLAT, "qa", "-o", tmp_path, "--format", file_format, "--shard-size", 5, "--epochs", 2)
    assert convert(tmp_path / "epoch-001", "qa").rows == convert(FLAT, "qa").rows
    assert len(convert(tmp_path, "qa").rows) == 2 * len(read_jsonl(FLAT))


def test_several_files_and_stdin_are_one_data_set(tmp_path):
    path = SAMPLES / "classification.csv"
    flags = ("--task", "classification", "--method", "none", "--no-shuffle")
    rows = run_process("augment", path, "-", *flags, input=path.read_bytes()).rows
    assert [row["id"] for row in rows] == [str(number) for number in range(20)]
    assert run_process("augment", *flags, input=path.read_bytes()).rows == rows[:10]


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16"])
def test_other_encodings_need_the_flag(encoding, convert, tmp_path):
    (tmp_path / "in").write_text("text,label\nplain,a\ncafé,b\n", encoding)
    error = convert(tmp_path / "in", "classification").err
    assert "--encoding" in error
    assert f"line {3 if encoding == 'latin-1' else 1} " in error
    assert (
        convert(tmp_path / "in", "classification", "--encoding", encoding).rows[1]["text"] == "café"
    )


def test_mrqa_saved_as_one_array(convert, tmp_path):
    (path := tmp_path / "array.json").write_text(json.dumps(read_jsonl(SAMPLES / "qa_mrqa.jsonl")))
    assert convert(path, "qa").rows == convert(SAMPLES / "qa_mrqa.jsonl", "qa").rows
