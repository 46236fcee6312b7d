"""Inputs that state their labels in different ways are read as one data set."""

import pytest

from support import write_jsonl

CONLL = "# a remark\nAda B-PER\nByron I-PER\nsaw O\n😀 O\nRome B-LOC\nOslo B-LOC\n\nHm O\n"
NESTED = {"text": "Bank of  Ayr's", "spans": [[0, 12, "ORG"], [9, 12, "LOC"]]}


def entities(row):
    return [(row["text"][span["start"] : span["end"]], span["label"]) for span in row["spans"]]


@pytest.mark.parametrize("step", [1, -1])
def test_tokens_beside_character_spans(cli, tmp_path, step):
    (tmp_path / "a.conll").write_text(CONLL)
    inputs = [tmp_path / "a.conll", write_jsonl(tmp_path / "b.jsonl", [NESTED])][::step]
    result = cli("augment", *inputs, "--task", "ner", "--method", "none")
    assert {row["text"]: entities(row) for row in result.rows} == {
        "Ada Byron saw 😀 Rome Oslo": [("Ada Byron", "PER"), ("Rome", "LOC"), ("Oslo", "LOC")],
        "Hm": [],
        "Bank of  Ayr's": [("Bank of  Ayr", "ORG"), ("Ayr", "LOC")],
    }
    assert "joined with spaces" in result.err
    assert cli("validate", *inputs, "--task", "ner").code == 0


def test_a_mix_can_be_written_as_conll(cli, tmp_path):
    (tmp_path / "a.conll").write_text(CONLL)
    spans = write_jsonl(tmp_path / "b.jsonl", [{"text": "In Ayr.", "spans": [[3, 6, "LOC"]]}])
    flags = ("--task", "ner", "--method", "none", "--no-shuffle", "--format", "conll")
    result = cli("augment", tmp_path / "a.conll", spans, *flags)
    assert result.out.split() == [*CONLL.split()[3:], "In", "O", "Ayr", "B-LOC", ".", "O"]
    assert "comments" in result.err


@pytest.mark.parametrize("numbered", ['{"text": "Awful.", "label": 0}\n', "text,label\nAwful.,0\n"])
def test_numbered_classes_beside_named_ones_need_their_names(cli, tmp_path, numbered):
    (tmp_path / "a").write_text(numbered)
    named = write_jsonl(tmp_path / "b", [{"text": "Fine.", "label": "good"}])
    command = ("augment", tmp_path / "a", named, "--task", "classification", "--method", "none")
    refused = cli(*command)
    assert (refused.code, "--labels" in refused.err) == (1, True)
    rows = cli(*command, "--labels", "bad,good").rows
    assert {row["text"]: row["label"] for row in rows} == {"Awful.": 0, "Fine.": 1}


def test_classes_that_a_file_numbers_and_names_join_named_ones(cli, convert, tmp_path):
    numbered = write_jsonl(tmp_path / "a", [{"text": "Awful.", "label": 0}])
    convert(numbered, "classification", "--labels", "bad,good", "-o", tmp_path / "a.parquet")
    named = write_jsonl(tmp_path / "b", [{"text": "Fine.", "label": "good"}])
    result = convert(tmp_path / "a.parquet", "classification", named)
    assert [row["label"] for row in result.rows] == ["bad", "good"]
    assert "by name" in result.err
