import json
import random

import pytest
from rouge_score.rouge_scorer import RougeScorer

from support import (
    DATA,
    SAMPLES,
    ask_oracle,
    needs_data,
    needs_oracle,
    ner_row,
    qa_row,
    read_text,
    write_jsonl,
)


@pytest.fixture
def score(cli, tmp_path):
    def run(task, gold, predictions, *flags):
        path = tmp_path / "predictions"
        path.write_text(predictions if isinstance(predictions, str) else json.dumps(predictions))
        gold = write_jsonl(tmp_path / "gold", gold) if isinstance(gold, list) else gold
        return cli("score", gold, path, "--task", task, "--json", *flags)

    return run


@pytest.mark.parametrize(
    ("answer", "prediction", "exact", "f1"),
    [
        ("The Cat!", "a cat", 100, 100),
        ("big big cat", "big dog", 0, 40),
        ("“cat”", "cat", 0, 0),
        (None, "", 100, 100),
        (None, "cat", 0, 0),
        ("cat", "", 0, 0),
    ],
)
def test_squad_rules(answer, prediction, exact, f1, score):
    scores = score("qa", [qa_row(1, answer or "text", answer)], {"1": prediction}).json["scores"]
    assert scores == pytest.approx({"exact_match": exact, "f1": f1})


@needs_oracle
@pytest.mark.parametrize(
    "path",
    [
        SAMPLES / "qa_squad.json",
        pytest.param(DATA / "qa/squad-v2.0/dev-v2.0-half.json.gz", marks=needs_data),
    ],
)
def test_qa_scores_match_transformers(path, score, tmp_path):
    (gold := tmp_path / "gold.json").write_text(read_text(path))
    draw, predictions = random.Random(0), {}
    for paragraph in (
        part for article in json.loads(gold.read_text())["data"] for part in article["paragraphs"]
    ):
        for qa in paragraph["qas"]:
            answer = draw.choice(qa["answers"] or [{"answer_start": 0, "text": ""}])
            start, end = answer["answer_start"], answer["answer_start"] + len(answer["text"])
            predictions[qa["id"]] = paragraph["context"][
                start : end + draw.choice([0, 0, 1, 4, 12])
            ]
    ours = score("qa", gold, predictions).json["scores"]
    theirs = ask_oracle("score", gold, tmp_path / "predictions")
    assert 20 < ours["exact_match"] < ours["f1"] < 95
    assert ours == pytest.approx({"exact_match": theirs["exact"], "f1": theirs["f1"]})


def test_mrqa_is_scored_on_its_accepted_answers(score):
    qa = {
        "qid": "q",
        "question": "?",
        "answers": ["NYC"],
        "detected_answers": [{"text": "x", "char_spans": [[0, 0]]}],
    }
    assert score("qa", [{"context": "x", "qas": [qa]}], {"q": "nyc"}).json["scores"]["f1"] == 100


def test_missing_and_unknown_ids_are_reported(score):
    gold = [qa_row("a", "x", "x"), qa_row("b", "x")]
    result = score(
        "qa", gold, [{"id": "a", "prediction_text": "x"}, {"id": "z", "prediction_text": ""}]
    )
    assert (result.json["missing_ids"], result.json["unknown_ids"]) == (["b"], ["z"])
    assert result.json["scores"]["f1"] == 50
    assert "1 missing id" in result.err
    assert "No prediction has a gold id" in score("qa", gold, {"z": "x"}).err


def test_ranges_of_length_fill_equally(score):
    gold = [qa_row(n, "x" + " y" * n, "x") for n in range(20)]
    parts = score("qa", gold, {str(n): "x" * (n < 6) for n in range(20)}, "--by-length").json[
        "by_length"
    ]
    assert [(part["min_words"], part["max_words"], part["examples"]) for part in parts] == [
        (n, n + 3, 4) for n in (1, 5, 9, 13, 17)
    ]
    assert [part["scores"]["f1"] for part in parts] == [100, 50, 0, 0, 0]


def test_the_table_speaks_of_words_only_by_length(cli):
    twice = ("score", SAMPLES / "ner.conll", SAMPLES / "ner.conll", "--task", "ner")
    assert cli(*twice, "--by-length").out.split()[0] == "words"
    assert cli(*twice).out.split()[0] == "examples"


@pytest.mark.parametrize(
    "predictions",
    [
        {"0": ["B-X", "L-X", "U-X", "U-X"], "1": ["O"]},
        [["I-X", "I-X", "B-X", "B-X"], ["O"]],
        "B-X I-X B-X B-X\nO\n",
        "aa B-X\nbb E-X\ncc S-X\ndd S-X\n\nee O\n",
    ],
)
def test_entities_are_scored_in_any_scheme(predictions, score):
    gold = [ner_row("aa/B-X bb/I-X cc/B-X dd/B-Y"), ner_row("ee/B-X")]
    assert score("ner", gold, predictions).json["scores"] == pytest.approx(
        {"precision": 200 / 3, "recall": 50, "f1": 400 / 7, "macro_f1": 100 / 3}
    )


def test_entity_scores_match_seqeval(score):
    metrics = pytest.importorskip("seqeval.metrics")
    draw = random.Random(0)
    gold, predicted = (
        [draw.choices(["O", "B-X", "I-X", "B-Y", "I-Y"], k=9) for _ in range(200)] for _ in "gp"
    )
    ours = score("ner", [{"tokens": ["w"] * 9, "ner_tags": tags} for tags in gold], predicted).json[
        "scores"
    ]
    assert ours["f1"] == pytest.approx(100 * metrics.f1_score(gold, predicted))


def test_character_spans_and_wrong_shapes(score):
    gold = [{"text": "Ada ran", "spans": [[0, 3, "PER"]]}]
    assert (
        score("ner", gold, {"0": [{"start": 0, "end": 3, "label": "PER"}]}).json["scores"]["f1"]
        == 100
    )
    assert "2 tags for 1 tokens" in score("ner", [ner_row("a")], {"0": ["O", "O"]}).err
    assert "2 predictions without ids" in score("ner", [ner_row("a")], "O\nO\n").err


def test_rouge_is_rouge_scores_with_one_sentence_a_line(score):
    ours = score(
        "summarization",
        [{"text": "d", "summary": "The cats ran. A dog sat."}],
        "A dog sits. The cat ran.\n",
    ).json
    theirs = RougeScorer(list(ours["scores"]), use_stemmer=True).score(
        "The cats ran.\nA dog sat.", "A dog sits.\nThe cat ran."
    )
    assert ours["scores"] == pytest.approx(
        {name: 100 * value.fmeasure for name, value in theirs.items()}
    )
    assert ours["scores"]["rougeLsum"] > ours["scores"]["rougeL"]


@pytest.mark.parametrize("text", ["Кот спит дома.", "猫在家睡觉。"])
def test_rouge_reads_other_scripts(text, score):
    assert set(
        score("summarization", [{"text": "d", "summary": text}], {"0": text})
        .json["scores"]
        .values()
    ) == {100}


def test_accuracy(score):
    gold = [{"text": "t", "label": label} for label in (0, 1, 1, 0)]
    assert score("classification", gold, ["0", "pos", 0, 0], "--labels", "neg,pos").json[
        "scores"
    ] == pytest.approx({"accuracy": 75, "macro_f1": (80 + 200 / 3) / 2})


def test_a_gold_answer_may_open_with_a_bracket(cli, tmp_path):
    row = {
        "id": "a",
        "question": "When?",
        "context": "On [old style] 6 May.",
        "answer": "[old style] 6 May",
    }
    gold = write_jsonl(tmp_path / "gold.jsonl", [row])
    (tmp_path / "guess.json").write_text('{"a": "[old style] 6 May"}')
    assert (
        cli("score", gold, tmp_path / "guess.json", "--task", "qa", "--json").json["scores"]["f1"]
        == 100
    )
