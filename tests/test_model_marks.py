"""A model's labels stay marked as such, whatever is made of their rows."""

import pytest

from support import read_jsonl, write_jsonl


def row(number, confidence=None):
    span = {"start": 0, "end": 3, "label": "PER"}
    made = {"id": str(number), "text": f"Ada wrote note {number}.", "spans": [span]}
    if confidence is None:
        return made
    spans = [span | {"confidence": 0.9}]
    return made | {"spans": spans, "confidence": confidence, "model_labelled": True}


def marks(rows):
    return {one["id"]: (one["model_labelled"], one["confidence"]) for one in rows}


@pytest.mark.parametrize("suffix", ["jsonl", "json", "csv", "xlsx", "parquet", "spacy"])
def test_marks_last_through_a_format_with_no_complaint(convert, tmp_path, suffix):
    data, out = write_jsonl(tmp_path / "in", [row(0, 0.25), row(1)]), tmp_path / f"out.{suffix}"
    first, second = convert(data, "ner", "-o", out), convert(out, "ner")
    assert marks(second.rows) == {"0": (True, 0.25), "1": (False, None)}
    for result in (first, second):
        assert "Note" not in result.err
        assert "left out" not in result.err


def test_marks_are_found_after_many_rows_without_them(convert, tmp_path):
    data = write_jsonl(tmp_path / "in", [*map(row, range(150)), row(150, 0.5)])
    assert [one["id"] for one in convert(data, "ner").rows if one["model_labelled"]] == ["150"]


def test_a_joined_row_has_the_marks_of_all_its_sources(cli, tmp_path):
    sure = {str(number): number / 10 for number in range(1, 5)}
    people = write_jsonl(tmp_path / "a", map(row, range(10, 18)))
    model = write_jsonl(tmp_path / "b", [row(*pair) for pair in sure.items()])
    rows = cli("augment", people, model, "--task", "ner", "--method", "concat", "--epochs", 4).rows
    for one in rows:
        found = [sure[name] for name in one["source_ids"] if name in sure]
        assert (one["model_labelled"], one["confidence"]) == (bool(found), min(found, default=None))
    assert {one["model_labelled"] for one in rows if one["source_ids"][0] not in sure} == {
        True,
        False,
    }


def test_split_keeps_the_marks(cli, tmp_path):
    data = write_jsonl(tmp_path / "in", [row(0, 0.25), row(1), row(2, 0.5), row(3)])
    assert cli("split", data, "--task", "ner", "--dev", "2", "-o", tmp_path / "sets").code == 0
    rows = [one for path in (tmp_path / "sets").glob("*.jsonl") for one in read_jsonl(path)]
    assert marks(rows) == {
        "0": (True, 0.25),
        "1": (False, None),
        "2": (True, 0.5),
        "3": (False, None),
    }


def test_conll_has_no_place_for_the_marks_and_says_so(convert, tmp_path):
    result = convert(write_jsonl(tmp_path / "in", [row(0, 0.25)]), "ner", "--format", "conll")
    assert result.out.startswith("Ada\tB-PER\n")
    assert "no place for these columns: id, model_labelled, confidence." in result.err
