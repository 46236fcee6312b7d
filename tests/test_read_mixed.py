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
