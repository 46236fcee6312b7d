"""An MRQA file's span outranks the text beside it."""

import pytest

from augment_core.readers import read_records
from augment_core.readers.model import Report
from augment_core.tasks import read_options
from support import write_jsonl

CONTEXT = "A well-known café in New York sold 1,500 ice creams. It is well known."


def passage(text, marked, shift=0):
    start = CONTEXT.index(marked) + shift
    detected = {"text": text, "char_spans": [[start, start + len(marked) - 1]]}
    question = {"qid": "q", "question": "?", "answers": [text, "x"], "detected_answers": [detected]}
    return {"context": CONTEXT, "qas": [question]}


@pytest.mark.parametrize(
    ("text", "marked", "noticed"),
    [
        ("well known", "well-known", False),
        ("icecreams", "ice creams", False),
        ("1 500", "1,500", False),
        ("the Cafe", "café", False),
        ("NYC", "New York", True),
        ("York", "New York", True),
    ],
)
def test_the_span_gives_the_answer(text, marked, noticed, convert, tmp_path):
    result = convert(write_jsonl(tmp_path / "in", [passage(text, marked)]), "qa")
    assert result.rows[0]["answers"] == {"text": [marked], "answer_start": [CONTEXT.index(marked)]}
    assert ("took 1 answer from the span" in result.err) == noticed


def test_a_span_that_has_slipped_is_still_caught(convert, tmp_path):
    path = write_jsonl(tmp_path / "in", [passage("New York", "New York", shift=2)])
    assert "wrong offset" in convert(path, "qa").err
    assert convert(path, "qa", "--repair-offsets").rows[0]["answers"]["text"] == ["New York"]


def test_accepted_answers_are_carried_for_the_mrqa_writer():
    options = read_options("qa", keep_layout=True)
    [record] = read_records([[passage("NYC", "New York")]], options, Report())
    assert record.kept == {"accepted_answers": ["NYC", "x"]}
