"""Spans with keys of their own, and texts that come in labelled pieces."""

import pytest

from support import write_jsonl

TEXT = "Ivo sails to Bergen."
WANTED = [{"start": 13, "end": 19, "label": "CITY"}]


@pytest.mark.parametrize(
    ("span", "advice", "roles"),
    [
        ({"at": [13, 19], "type": "CITY"}, "span_range=at", ["span_range=at"]),
        (
            {"From": 13, "stop": 19, "label": "CITY"},
            "span_start=KEY --column span_end=KEY",
            ["span_start=from", "span_end=stop"],
        ),
        ({"start": 13, "end": 19, "kind": "CITY"}, "span_label=KEY", ["span_label=kind"]),
    ],
)
def test_the_message_leads_to_the_keys(convert, tmp_path, span, advice, roles):
    data = write_jsonl(tmp_path / "in", [{"text": TEXT, "entities": [span]}])
    refused = convert(data, "ner")
    assert (refused.code, f"--column {advice}" in refused.err) == (1, True)
    [row] = convert(data, "ner", *(f"--column={role}" for role in roles)).rows
    assert row["spans"] == WANTED


def test_a_named_key_wins_over_a_usual_one_and_must_be_there(convert, tmp_path):
    span = {"start_offset": 3, "end_offset": 4, "chars": [13, 19], "label": 7, "text": "CITY"}
    data = write_jsonl(tmp_path / "in", [{"text": TEXT, "spans": [span]}])
    [row] = convert(data, "ner", "--column=span_range=chars", "--column=span_label=text").rows
    assert row["spans"] == WANTED
    assert "'kind' is missing" in convert(data, "ner", "--column=span_label=kind").err
    assert "a start and an end" in convert(data, "ner", "--column=span_range=label").err


def test_keys_of_spans_that_count_tokens(convert, tmp_path):
    row = {"tokens": ["to", "New", "York"], "entities": [{"at": [1, 3], "type": "CITY"}]}
    data = write_jsonl(tmp_path / "in", [row])
    assert "span_range=at" in convert(data, "ner").err
    [made] = convert(data, "ner", "--column=span_range=at").rows
    assert made["ner_tags"] == ["O", "B-CITY", "I-CITY"]


def pieces(key):
    return [{"text": "Ivo sails to"}, {"text": " Bergen", key: "CITY"}, {"text": "."}]


def test_pieces_are_joined_and_entities_trimmed(convert, tmp_path):
    rows = [{"data": pieces("entity")}, {"data": [{"text": "Hello"}]}]
    made = convert(write_jsonl(tmp_path / "in", [{"Sail": rows}]), "ner").rows
    assert [(row["text"], row["spans"]) for row in made] == [(TEXT, WANTED), ("Hello", [])]


def test_pieces_with_an_unknown_key_are_not_read_as_unlabelled(convert, tmp_path):
    data = write_jsonl(tmp_path / "in", [{"parts": pieces("alias")}] * 2)
    assert "span_label=KEY" in convert(data, "ner", "--column=text=parts").err
    rows = convert(data, "ner", "--column=text=parts", "--column=span_label=alias").rows
    assert rows[0]["spans"] == WANTED


def test_tagged_tokens_are_not_glued_together(convert, tmp_path):
    tokens = [{"text": "Ivo", "label": "B-PER"}, {"text": "sails", "label": "O"}]
    data = write_jsonl(tmp_path / "in", [{"parts": tokens}] * 2)
    assert convert(data, "ner", "--column=text=parts").code == 1
