"""Offsets that count something other than characters."""

import json

import pytest

from support import ner_row, qa_row, write_jsonl

# For each unit: a text, and what that unit makes of any start of it.
UNITS = {
    "utf16": ("Wow 🚲🚲 we rode to Ghent and Ghent won", lambda s: len(s.encode("utf-16-le")) // 2),
    "bytes": ("Déjà vu: über Köln to Ghent or Ghent", lambda s: len(s.encode())),
    "lf": ("One\r\ntwo\r\nthen Ghent and Ghent won", lambda s: len(s.replace("\r\n", "\n"))),
    "crlf": ("One\ntwo\nthen Ghent and Ghent won", lambda s: len(s.replace("\n", "\r\n"))),
    "tokens": ("Yesterday afternoon Ghent and Ghent won", lambda s: len(s.split())),
}


def counted(unit):
    text, count = UNITS[unit]
    start = text.index("Ghent")
    return text, start, [count(text[:start]), count(text[: start + 5])]


@pytest.mark.parametrize("unit", UNITS)
def test_spans_in_another_unit_stop_the_run_until_it_is_named(unit, convert, tmp_path):
    text, start, edges = counted(unit)
    path = write_jsonl(tmp_path / "in", [{"text": text, "label": [[*edges, "LOC"]]}] * 5)
    for flags in ([], ["--on-error", "skip"], ["--repair-offsets"]):
        refused = convert(path, "ner", *flags)
        assert (refused.code, refused.out) == (1, "")
        assert f"--offsets {unit} " in refused.err
    [span] = convert(path, "ner", "--offsets", unit).rows[0]["spans"]
    assert (span["start"], span["end"]) == (start, start + 5)
    [span] = convert(path, "ner", "--offsets", "chars").rows[0]["spans"]
    assert [span["start"], span["end"]] == edges


@pytest.mark.parametrize("unit", UNITS)
def test_answers_in_another_unit(unit, convert, tmp_path):
    text, start, edges = counted(unit)
    row = qa_row(0, text) | {"answers": {"text": ["Ghent"], "answer_start": edges[:1]}}
    path = write_jsonl(tmp_path / "in", [row])
    assert f"--offsets {unit} " in convert(path, "qa").err
    for flags in (["--offsets", unit], ["--repair-offsets"]):
        assert convert(path, "qa", *flags).rows[0]["answers"]["answer_start"] == [start]


def test_repair_prefers_the_unit_to_the_nearest_occurrence(convert, tmp_path):
    row = qa_row(0, "Чай и кофе: tea or tea") | {"answers": [{"text": "tea", "answer_start": 20}]}
    made = convert(write_jsonl(tmp_path / "in", [row]), "qa", "--repair-offsets").rows[0]
    assert made["answers"]["answer_start"] == [12]


@pytest.mark.parametrize(
    "row",
    [
        {"text": "Great 🚲 ride to Ghent today", "label": [[17, 22, "LOC"]]},
        {"text": "我们住在北京", "label": [[12, 18, "LOC"]]},
        {
            "text": "Harwich has boats",
            "tokens": ["Harwich", "has", "boats"],
            "spans": [[0, 1, "X"]],
        },
    ],
)
def test_one_plain_span_is_enough(row, convert, tmp_path):
    assert "its offsets seem to count" in convert(write_jsonl(tmp_path / "in", [row]), "ner").err


def test_one_careless_span_does_not_condemn_a_file(convert, tmp_path):
    rows = [{"text": "Café in Lyon now", "label": [[8, 12, "LOC"]]}] * 3
    rows.append({"text": "Café in Lyon now", "label": [[9, 13, "LOC"]]})
    result = convert(write_jsonl(tmp_path / "in", rows), "ner")
    assert len(result.rows) == 4
    assert "1 span would fit better if offsets counted UTF-8 bytes" in result.err


def test_spans_that_mostly_cut_words_get_a_notice(convert, tmp_path):
    rows = [{"text": "We flew to Lyon today", "label": [[11, 14, "LOC"]]}]
    assert "1 of 1 span cut a word" in convert(write_jsonl(tmp_path / "in", rows), "ner").err


WORDS = ["Ada", "King", "left", "Rome", "today"]


@pytest.mark.parametrize(
    ("row", "flags"),
    [
        ({"tokenized_text": WORDS, "ner": [[0, 1, "PER"]]}, []),
        ({"tokens": WORDS, "entities": [{"type": "PER", "start": 0, "end": 2}]}, []),
        ({"tokens": WORDS, "spans": [[0, 2, "PER"]]}, ["--offsets", "tokens"]),
        ({"tokens": WORDS, "spans": [[0, 1, "PER"]]}, ["--offsets", "tokens-inclusive"]),
    ],
)
def test_spans_over_tokens_become_tags(row, flags, convert, tmp_path):
    (path := tmp_path / "in").write_text(json.dumps([row]))
    made = convert(path, "ner", *flags).rows[0]
    assert made["ner_tags"] == ner_row("Ada/B-PER King/I-PER left Rome today")["ner_tags"]
    if flags:
        assert "--offsets tokens-inclusive" in convert(path, "ner").err


def test_token_spans_that_overlap_are_all_kept(convert, tmp_path):
    row = {"tokens": WORDS, "ner": [[0, 1, "PER"], [1, 1, "TITLE"]]}
    made = convert(write_jsonl(tmp_path / "in", [row]), "ner").rows[0]
    assert [made["text"][span["start"] : span["end"]] for span in made["spans"]] == [
        "Ada King",
        "King",
    ]
