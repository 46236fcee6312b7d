"""json, csv, xlsx and spacy, as outside readers open them."""

import csv
import json
import subprocess
import zipfile

import openpyxl
import pandas as pd
import pytest
import spacy
from openpyxl.utils.escape import unescape
from spacy.tokens import DocBin
from spacy.training import Corpus

from augment_core.writers import FORMATS, xlsx
from checks import entities
from support import COMMAND, SAMPLES, overriding, qa_row, write_jsonl

INPUTS = {
    "qa_squad.json": "qa",
    "ner.conll": "ner",
    "ner_doccano.jsonl": "ner",
    "summarization.csv": "summarization",
    "classification.csv": "classification",
}
AWKWARD = [
    "=SUM(A1:A9)",
    "#N/A",
    "-3 degrees",
    ' "quoted", with a comma ',
    "two\r\nlines\rand\ttabs\n",
    "007",
    "<b>&amp; \N{HONEYBEE}",
]


def command_for(name):
    return ("augment", SAMPLES / name, "--task", INPUTS[name], "--method", "double", "--epochs", 2)


def texts_in(tmp_path, texts, **more):
    rows = [{"text": text, "label": "x", **more} for text in texts]
    return write_jsonl(tmp_path / "in.jsonl", rows)


def docs_in(path):
    return list(DocBin().from_disk(path).get_docs(spacy.blank("en").vocab))


@pytest.mark.parametrize("name", INPUTS)
def test_json_loads_as_run_qa_loads_it(name, cli, datasets, tmp_path):
    cli(*command_for(name), "--format", "json", "-o", path := tmp_path / "train.json")
    rows = cli(*command_for(name)).rows
    assert json.loads(path.read_text()) == {"data": rows}
    loaded = datasets.load_dataset("json", data_files=str(path), field="data", split="train")
    assert loaded.to_list() == rows


@pytest.mark.parametrize(("suffix", "read"), [("csv", pd.read_csv), ("xlsx", pd.read_excel)])
@pytest.mark.parametrize("name", INPUTS)
def test_pandas_reads_a_table(name, suffix, read, cli, tmp_path):
    cli(*command_for(name), "-o", path := tmp_path / f"train.{suffix}")
    table = read(path, dtype=str, keep_default_na=False).to_dict("records")
    for found, row in zip(table, cli(*command_for(name)).rows, strict=True):
        assert list(found) == list(row)
        for column, value in row.items():
            assert (found[column] if isinstance(value, str) else json.loads(found[column])) == value


def test_csv_is_exact_and_warns_of_formulas(convert, tmp_path):
    result = convert(texts_in(tmp_path, AWKWARD), "classification", "--format", "csv")
    assert "'text' for formulas" in result.err
    assert "--format xlsx" in result.err
    folder = ("--format", "csv", "-o", tmp_path / "out")
    assert "formulas" in convert(tmp_path / "in.jsonl", "classification", *folder).err
    with (tmp_path / "out/epoch-000/shard-00000.csv").open(encoding="utf-8", newline="") as file:
        assert [row["text"] for row in csv.DictReader(file)] == AWKWARD
    harmless = texts_in(tmp_path, ["-3", "a = b"])
    assert "formulas" not in convert(harmless, "classification", "--format", "csv").err


def test_text_stays_text_in_a_workbook(convert, tmp_path):
    spelt = ["bell\x07", "_x0041_"]
    source = texts_in(tmp_path, AWKWARD + spelt, **{"=big": 2**62 + 1, "share": 0.1 + 0.2})
    flags = ("--keep", "=big", "--keep", "share", "-o", tmp_path / "a.xlsx")
    assert convert(source, "classification", *flags).code == 0
    sheet = openpyxl.load_workbook(tmp_path / "a.xlsx").active
    texts = [cell.value for cell in sheet["A"][1:]]
    assert (texts[: len(AWKWARD)], list(map(unescape, texts[len(AWKWARD) :]))) == (AWKWARD, spelt)
    assert {cell.data_type for cell in (*sheet["A"], *sheet[1])} == {"s"}
    assert [cell.value for cell in sheet[2][-2:]] == [str(2**62 + 1), 0.1 + 0.2]
    with zipfile.ZipFile(tmp_path / "a.xlsx") as archive:
        assert {member.date_time[0] for member in archive.infolist()} == {1980}


@pytest.mark.parametrize(
    ("text", "fits"),
    [("a" * 32_767, True), ("a" * 32_768, False), ("\N{HONEYBEE}" * 16_384, False)],
    ids=["at", "past", "emoji"],
)
def test_a_text_past_excels_limit_is_refused(text, fits, convert, tmp_path):
    source, path = texts_in(tmp_path, [text]), tmp_path / "a.xlsx"
    result = convert(source, "classification", "-o", path)
    if fits:
        assert openpyxl.load_workbook(path).active["A2"].value == text
    else:
        assert "'text' of id '0' is past Excel's limit" in result.err
        assert list(tmp_path.iterdir()) == [source]


def test_a_folder_that_refused_its_first_shard_takes_another_format(convert, tmp_path):
    given = (texts_in(tmp_path, ["a" * 40_000]), "classification", "-o", tmp_path / "out")
    assert "Try --format csv" in convert(*given, "--format", "xlsx").err
    assert convert(*given, "--format", "csv").code == 0


def test_more_rows_than_a_sheet_holds_are_refused(convert, tmp_path, monkeypatch):
    monkeypatch.setattr(xlsx, "_MOST_ROWS", 3)
    given = (texts_in(tmp_path, "ab"), "classification", "--epochs", 2, "--format", "xlsx")
    assert "would have 4" in convert(*given, "-o", tmp_path / "a.xlsx").err
    assert convert(*given, "-o", tmp_path / "out").code == 0


@pytest.mark.parametrize("name", ["ner.conll", "ner_doccano.jsonl"])
def test_spacy_trains_from_our_entities(name, cli, tmp_path):
    cli(*command_for(name), "-o", path := tmp_path / "train.spacy")
    examples = list(Corpus(path)(spacy.blank("en")))
    for example, row in zip(examples, cli(*command_for(name)).rows, strict=True):
        doc = example.reference
        assert doc.text == (row.get("text") or " ".join(row["tokens"]))
        assert doc.has_annotation("ENT_IOB", require_complete=True)
        assert [(one.label_, one.text.replace(" ", "")) for one in doc.ents] == [
            (kind, "".join(words).replace(" ", "")) for kind, words in entities(row)
        ]


@pytest.mark.parametrize(
    "spans",
    [[[3, 6, "A"], [6, 8, "B"]], [[1, 10, "A"], [3, 6, "B"]]],
    ids=["inside a word", "overlapping"],
)
def test_no_span_is_dropped_from_a_docbin(spans, convert, tmp_path):
    text = " Liverpool  \nFC  "
    source = write_jsonl(tmp_path / "in.jsonl", [{"text": text, "spans": spans, "id": "k"}])
    [row] = convert(source, "ner").rows
    assert convert(source, "ner", "-o", tmp_path / "a.spacy").code == 0
    [doc] = docs_in(tmp_path / "a.spacy")
    found = [[one.start_char, one.end_char, one.label_] for one in doc.ents or doc.spans["sc"]]
    assert found == [list(span.values()) for span in row["spans"]]
    assert (doc.text, doc.user_data["id"], len(found)) == (text, "k", 2)


@pytest.mark.parametrize(
    ("labels", "flags", "cats"),
    [
        (["b", "a"], (), [{"a": 0, "b": 1}, {"a": 1, "b": 0}]),
        ([["a", "b"], []], (), [{"a": 1, "b": 1}, {"a": 0, "b": 0}]),
        ([1, 1], ("--labels", "no,yes"), [{"no": 0, "yes": 1}] * 2),
    ],
)
def test_labels_become_cats(labels, flags, cats, convert, tmp_path):
    source = write_jsonl(
        tmp_path / "in.jsonl", [{"text": "So, hi", "label": one} for one in labels]
    )
    assert convert(source, "classification", *flags, "-o", tmp_path / "a.spacy").code == 0
    assert [doc.cats for doc in docs_in(tmp_path / "a.spacy")] == cats


def test_spacy_is_not_for_questions(convert, tmp_path):
    source = write_jsonl(tmp_path / "in.jsonl", [qa_row(0, "a", "a")])
    result = convert(source, "qa", "--format", "spacy")
    assert (result.code, "ner or classification" in result.err) == (2, True)


@pytest.mark.parametrize("file_format", ["json", "csv", "xlsx", "spacy"])
def test_workers_and_stdout_give_the_same_bytes(file_format, cli, tmp_path):
    command = (*command_for("ner_doccano.jsonl"), "--format", file_format)
    cli(*command, "-o", path := tmp_path / f"a.{file_format}")
    with (tmp_path / "piped").open("wb") as piped:
        subprocess.run([*COMMAND, *map(str, command), "--workers", "2"], stdout=piped, check=True)
    assert (tmp_path / "piped").read_bytes() == path.read_bytes()


def own_columns(rows):
    """Without those that every run makes anew."""
    return [{**row, "source_ids": None, "epoch": None} for row in rows]


@pytest.mark.parametrize(
    ("name", "file_format"),
    [
        (name, file_format)
        for name, task in INPUTS.items()
        for file_format in ("json", "csv", "xlsx", "spacy")
        if task in FORMATS[file_format].tasks
    ],
)
def test_a_file_and_a_folder_read_back_to_the_same_rows(name, file_format, cli, convert, tmp_path):
    command = overriding(command_for(name), "--epochs", 1)
    rows = own_columns(cli(*command).rows)
    for path in (tmp_path / f"a.{file_format}", tmp_path / "out"):
        assert cli(*command, "--format", file_format, "--shard-size", 11, "-o", path).code == 0
        assert own_columns(convert(path, INPUTS[name]).rows) == rows
    assert cli("validate", tmp_path / "out").code == 0


ODD_TEXTS = [*AWKWARD, "bell\x07", "_x0041_", "[1, 2]", "NA", "a;b|c\u2028d"]
ODD_INPUTS = {
    "texts": ("classification", [{"text": text, "label": "x"} for text in ODD_TEXTS], ()),
    "many labels": ("classification", [{"text": "a", "label": one} for one in (["x"], [])], ()),
    "numbered labels": ("classification", [{"text": "a", "label": 1}], ()),
    "named labels": ("classification", [{"text": "a", "label": 1}], ("--labels", "no,yes")),
    "numbered tags": ("ner", [{"tokens": ["a"], "ner_tags": [1]}], ("--labels", "O,B-X,I-X")),
    "bioes": ("ner", [{"tokens": ["a", "b", "c"], "ner_tags": ["S-X", "B-X", "E-X"]}], ()),
    "bare types": ("ner", [{"tokens": ["a", "b", "c"], "ner_tags": ["X", "X", "O"]}], ()),
    "no entity": ("ner", [{"text": "a b", "spans": one} for one in ([], [[0, 1, "X"]])], ()),
    "contexts": ("qa", [qa_row(f"0{n}", f"{t} x", "x", t) for n, t in enumerate(ODD_TEXTS)], ()),
    "documents": ("summarization", [{"document": t, "summary": t} for t in ODD_TEXTS], ()),
}


@pytest.mark.parametrize(
    ("name", "file_format"),
    [
        (name, file_format)
        for name, (task, _, _) in ODD_INPUTS.items()
        for file_format in ("json", "csv", "xlsx", "spacy")
        if task in FORMATS[file_format].tasks
    ],
)
def test_odd_rows_read_back(name, file_format, cli, convert, tmp_path):
    task, rows, flags = ODD_INPUTS[name]
    source, out = write_jsonl(tmp_path / "in.jsonl", rows), tmp_path / "out"
    convert(source, task, *flags, "--format", file_format, "--shard-size", 1, "-o", out)
    assert cli("validate", out, "--json").json["problems"] == []
    assert convert(out, task).rows == convert(source, task, *flags).rows
