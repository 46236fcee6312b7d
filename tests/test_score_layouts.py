"""Prediction files as training scripts write them, and the scores for each label."""

import json
import random

import pytest

from support import ner_row, write_jsonl

ENTITIES = [ner_row("Ada/B-PER met Bo/B-PER"), ner_row("in Oslo/B-LOC")]
WORDS = [("Ada", "B-PER"), ("met", "O"), ("Bo", "B-PER"), None, ("in", "O"), ("Oslo", "B-LOC")]
CLASSES = [{"text": "t", "label": label} for label in (1, 0, 1, 1)]


@pytest.fixture
def score(cli, tmp_path):
    def run(task, gold, predictions, *flags):
        path = tmp_path / "predictions"
        path.write_text(predictions if isinstance(predictions, str) else json.dumps(predictions))
        return cli("score", write_jsonl(tmp_path / "gold", gold), path, "--task", task, *flags)

    return run


def columns(layout, guess, heading=""):
    lines = [
        layout.format(word=pair[0], gold=pair[1], guess=guess(pair[1])) if pair else ""
        for pair in WORDS
    ]
    return heading + "\n".join(lines) + "\n"


@pytest.mark.parametrize(
    ("layout", "heading"),
    [
        ("{word} {gold} {guess}", ""),
        ("{word} {gold} {guess}", "-DOCSTART- O O\n\n"),
        ("{word}\t{gold}\t{guess}", ""),
        ("{word},{gold},{guess}", ""),
        ("{word} NN B-NP {gold} {guess}", ""),
        ("{word} {gold} {guess} 0.97", ""),
        ("{word}\t{gold}\t{guess}", "token\tlabel\tprediction\n"),
        ("{word}\t{guess}\t{gold}", "token\tpred\tlabel\n"),
    ],
)
@pytest.mark.parametrize(
    ("guess", "f1"),
    [(lambda tag: "O", 0), (lambda tag: tag if "LOC" in tag else "O", 50), (lambda tag: tag, 100)],
)
def test_the_guess_is_scored_and_not_the_gold_beside_it(layout, heading, guess, f1, score):
    assert (
        score("ner", ENTITIES, columns(layout, guess, heading), "--json").json["scores"]["f1"] == f1
    )


@pytest.mark.parametrize(
    "predictions",
    [
        [["PER", "O", "PER"], ["O", "LOC"]],
        "PER O PER\nO LOC\n",
        columns("{word} {gold} {guess}", lambda tag: tag.removeprefix("B-")),
    ],
)
def test_tags_without_prefixes(predictions, score):
    assert score("ner", ENTITIES, predictions, "--json").json["scores"]["f1"] == 100


def test_gold_in_the_last_column_is_refused(score):
    result = score("ner", ENTITIES, columns("{word} {guess} {gold}", lambda tag: "O"))
    assert (result.code, "Put the guess in the last column" in result.err) == (1, True)


@pytest.mark.parametrize(
    "predictions",
    [
        "[1.0, 0.0, 0.0, 1.0]",
        "[\n  1e0,\n  0,\n  0,\n  1\n]\n",
        "[1, 0, null, 1]",
        "[null, 0, 1, 1]",
        "1.0\n0.0\n0.0\n1.0\n",
        '"1"\n"0"\n"0"\n"1"\n',
        [
            {"label": gold, "predicted_label": guess}
            for gold, guess in zip("1011", "1001", strict=True)
        ],
        [{"label": "1", "y_pred": guess, "pred_score": 0.9} for guess in "1001"],
    ],
)
def test_classes_in_any_spelling(predictions, score):
    assert score("classification", CLASSES, predictions, "--json").json["scores"]["accuracy"] == 75


def test_a_list_of_one_number(score):
    assert score("classification", CLASSES[:1], "[1]", "--json").json["scores"]["accuracy"] == 100


@pytest.mark.parametrize("predictions", [[0.9, 0.2, 0.7, 0.6], [[0.1, 0.9]] * 4])
def test_probabilities_are_refused(predictions, score):
    assert "should be a class and not scores" in score("classification", CLASSES, predictions).err


def test_labels_that_the_gold_lacks_are_named(score):
    assert "'LABEL_1'" in score("classification", CLASSES, ["LABEL_1"] * 4).err


def test_a_summary_may_begin_with_a_bracket(score):
    gold = [{"text": "d", "summary": "[1] Cats ran."}]
    assert score("summarization", gold, "[1] Cats ran.\n", "--json").json["scores"]["rouge1"] == 100


def test_each_entity_type_has_its_own_scores(score):
    guesses = [["B-PER", "O", "B-LOC"], ["O", "B-LOC"]]
    assert score("ner", ENTITIES, guesses, "--json").json["by_label"] == {
        "LOC": {"gold": 1, "predicted": 2, "precision": 50, "recall": 100, "f1": 200 / 3},
        "PER": {"gold": 2, "predicted": 1, "precision": 100, "recall": 50, "f1": 200 / 3},
    }
    assert score("ner", ENTITIES, guesses).out.splitlines()[-1].split()[:3] == ["PER", "2", "1"]


def test_macro_f1_matches_scikit_learn(score):
    metrics = pytest.importorskip("sklearn.metrics")
    draw = random.Random(0)
    gold, predicted = draw.choices("aaabcd", k=90), draw.choices("abce", k=90)
    rows = [{"text": "t", "label": label} for label in gold]
    ours = score("classification", rows, predicted, "--json").json["scores"]["macro_f1"]
    assert ours == pytest.approx(100 * metrics.f1_score(gold, predicted, average="macro"))
