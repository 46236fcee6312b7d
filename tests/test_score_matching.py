"""Labelled files as predictions, matched with the gold by id or by text, and `score` in Python."""

import json

import numpy as np
import pytest

import textmosaic
from augment_core.writers import FORMATS
from support import SAMPLES, ner_row, qa_row, write_jsonl

FILES = {
    "qa": "qa_squad.json",
    "ner": "ner.conll",
    "summarization": "summarization.jsonl",
    "classification": "classification.csv",
}
TAGGED = [ner_row("Ines/B-PER Roux/I-PER , hello"), ner_row("Go to Metz/B-LOC !")]
MARKED = [
    {"text": "Go to  Metz!", "spans": [{"start": 7, "end": 11, "label": "LOC", "confidence": 0.8}]},
    {"text": "Ines Roux, hello", "spans": [{"start": 0, "end": 9, "label": "PER"}]},
]
MOODS = [{"text": f"A {word} day", "label": word} for word in ("good", "bad", "dull", "wild")]


@pytest.fixture
def score(cli, tmp_path):
    def run(task, gold, predictions, *flags, name="predictions"):
        path = tmp_path / name
        path.write_text(predictions if isinstance(predictions, str) else json.dumps(predictions))
        gold = write_jsonl(tmp_path / "gold", gold)
        return cli("score", gold, path, "--task", task, "--json", *flags)

    return run


@pytest.mark.parametrize(
    ("task", "name"),
    [
        (task, name)
        for name in ("jsonl", "csv", "arrow", "conll", "squad")
        for task in FORMATS[name].tasks
    ],
)
def test_the_gold_itself_in_another_order_and_format_scores_100(task, name, cli, tmp_path):
    gold, out = SAMPLES / FILES[task], tmp_path / "out"
    if name != "arrow":
        out = out.with_suffix(FORMATS[name].suffix)
    cli("augment", gold, "--task", task, "--method", "none", "--format", name, "-o", out)
    result = cli("score", gold, out, "--task", task, "--json")
    assert (set(result.json["scores"].values()), result.err) == ({100}, "")


def test_a_text_outweighs_an_id_that_is_only_a_rows_number(score):
    rows = [
        row | {"id": str(at), "confidence": 0.7, "model_labelled": True}
        for at, row in enumerate([MOODS[2], MOODS[0] | {"label": "bad"}, MOODS[3]])
    ]
    result = score("classification", MOODS, rows).json
    assert (result["scores"]["accuracy"], result["missing_ids"]) == (50, ["1"])
    assert "a model labelled 3 rows" in score("classification", rows, MOODS).err


def test_an_id_chooses_among_equal_texts(score):
    gold = [{"id": name, "text": "Same", "label": name} for name in "ab"]
    assert score("classification", gold, gold[::-1]).json["scores"]["accuracy"] == 100


def test_predictions_for_other_texts_stop_it(score):
    rows = [{"text": f"Nothing alike {at}", "prediction": "good"} for at in range(4)]
    assert "none of its texts is in the gold" in score("classification", MOODS, rows).err


def test_tokens_that_a_script_has_changed_go_by_their_order(score):
    lines = "ines B-PER\n[UNK] I-PER\n, O\nhello O\n\ngo O\nto O\n[UNK] B-LOC\n! O\n"
    result = score("ner", TAGGED, lines)
    assert (result.json["scores"]["f1"], "differs a little" in result.err) == (100, True)


def test_spans_score_against_tokens_and_tokens_against_spans(score):
    assert score("ner", TAGGED, MARKED).json["scores"]["f1"] == 100
    assert score("ner", MARKED, TAGGED).json["scores"]["f1"] == 100
    too_long = {"text": "Ines Roux, hello", "spans": [[0, 10, "PER"]]}
    assert score("ner", TAGGED, [MARKED[0], too_long]).json["scores"]["f1"] == 50


def test_the_output_of_a_transformers_pipeline(score):
    found = [[{"entity_group": "PER", "score": 0.9, "start": 0, "end": 9}], []]
    for gold in (TAGGED, MARKED[::-1]):
        assert score("ner", gold, found).json["by_label"]["PER"]["f1"] == 100
    pieces = [[{"entity": "B-PER", "index": 1, "start": 0, "end": 2}], []]
    assert "aggregation_strategy" in score("ner", TAGGED, pieces).err


def test_spans_that_count_tokens_are_refused(score):
    assert "seem to count tokens" in score("ner", TAGGED, [[[0, 2, "PER"]], [[2, 3, "LOC"]]]).err


@pytest.mark.parametrize(
    "table",
    [
        "id,prediction\n1,bad\n0,bad\n",
        "ID\tLabel\n1\tbad\n0\tbad\n",
        "text,label,prediction\nA bad day,bad,bad\nA good day,good,bad\n",
        "Results\n\ntext;label;Predicted class\nA bad day;bad;bad\nA good day;good;bad\n",
        "bad\nbad\n",
    ],
)
def test_a_tables_guess_is_scored_and_not_its_gold(table, score):
    result = score("classification", MOODS[:2], table, name="guesses.csv")
    assert result.json["scores"]["accuracy"] == 50


@pytest.mark.parametrize("spell", [list, lambda flags: ",".join(map(str, flags))])
def test_vectors_score_position_by_position(spell, score):
    gold = [{"text": "t", "label": spell(flags)} for flags in ([0, 0, 1], [1, 0, 1])]
    flags = ("--label-separator", ",")
    result = score("classification", gold, [spell([0, 1, 0]), spell([1, 0, 1])], *flags).json
    assert (result["scores"]["accuracy"], list(result["by_label"])) == (50, ["0", "1", "2"])
    assert "2 values for 3 classes" in score("classification", gold, [[0, 0], [1, 1]], *flags).err


def test_an_empty_list_of_answers_is_no_answer(score):
    gold = [qa_row("a", "Red or blue", "Red"), qa_row("b", "Red or blue", None, "Why?")]
    rows = [qa_row(0, "Red or blue", None, "Why?"), qa_row(1, "Red or blue", "blue")]
    assert score("qa", gold, rows).json["scores"]["exact_match"] == 50


def test_the_best_of_several_references_counts(score):
    gold = [{"document": "d", "summary": ["Trains stop at noon.", "No service after twelve."]}]
    joined = score("summarization", gold, ["No service after twelve."])
    assert (joined.json["scores"]["rouge1"] < 70, "--references" in joined.err) == (True, True)
    best = score("summarization", gold, ["No service after twelve."], "--references")
    assert (set(best.json["scores"].values()), best.err) == ({100}, "")
    assert score("classification", MOODS, MOODS, "--references").code == 2


def test_the_function_gives_what_the_command_prints(score, tmp_path):
    import pandas as pd

    guesses = ["good", "good", "dull", "wild"]
    printed = score("classification", MOODS, guesses, "--by-length").json
    rows = [row | {"label": guess} for row, guess in zip(MOODS, guesses, strict=True)][::-1]
    for predictions in (
        guesses,
        np.array(guesses),
        dict(enumerate(guesses)),
        iter(rows),
        pd.DataFrame(rows),
        tmp_path / "predictions",
    ):
        for gold in (MOODS, tmp_path / "gold")[: 1 if hasattr(predictions, "__next__") else 2]:
            options = {"task": "classification", "by_length": True}
            assert textmosaic.score(gold, predictions, **options) == printed


def test_the_function_names_keywords():
    with pytest.warns(textmosaic.TextmosaicWarning, match="give `labels`"):
        textmosaic.score(MOODS, [0, 1, 2, 3], task="classification")
