import json
import random

import pytest

from support import qa_row, write_jsonl


@pytest.fixture
def save(tmp_path):
    def write(name, answers):
        (tmp_path / name).write_text(json.dumps(answers))
        return tmp_path / name

    return write


def questions(prefix, count=40):
    return [qa_row(f"{prefix}{n}", "right" + " pad" * n, "right") for n in range(count)]


def test_votes_go_by_normalised_answer_and_ties_to_the_first_file(cli, save):
    models = [
        {"most": "dog", "tie": "one", "empty": "x"},
        {"most": "The Cat", "tie": "two", "empty": ""},
        {"most": "cat.", "tie": "three", "empty": "", "alone": "only"},
    ]
    result = cli(
        "ensemble",
        *(save(f"{n}.json", model) for n, model in enumerate(models)),
        "--strategy",
        "vote",
    )
    assert result.json == {"most": "The Cat", "tie": "one", "empty": "", "alone": "only"}
    assert "1 id missing" in result.err


def test_adaptive_picks_by_length_on_one_set_and_applies_to_another(cli, save, tmp_path):
    gold = write_jsonl(tmp_path / "dev", questions("d"))
    unlabelled = write_jsonl(
        tmp_path / "test",
        [{key: row[key] for key in ("id", "question", "context")} for row in questions("t")],
    )
    short = save("short.json", {f"d{n}": "right" * (n < 16) for n in range(40)})
    long = save("long.json", {f"d{n}": "right" * (n >= 16) for n in range(40)})
    applied = [
        flag
        for name in "sl"
        for flag in ("--apply", save(name, {f"t{n}": name for n in range(40)}))
    ]
    out = tmp_path / "merged.json"
    result = cli(
        "ensemble",
        short,
        long,
        "--strategy",
        "adaptive",
        "--gold",
        gold,
        "--apply-to",
        unlabelled,
        *applied,
        "-o",
        out,
        "--json",
    )
    assert "".join(json.loads(out.read_text()).values()) == "s" * 16 + "l" * 24
    assert result.json["scores"]["adaptive_fitted"]["f1"] == 100
    assert result.json["scores"]["adaptive_cross_validated"]["f1"] >= 90


def test_cross_validation_exposes_a_choice_among_coin_flips(cli, save, tmp_path):
    gold, draw = write_jsonl(tmp_path / "dev", questions("d", 100)), random.Random(0)
    models = [
        save(f"{m}.json", {f"d{n}": "right" * draw.randrange(2) for n in range(100)})
        for m in range(12)
    ]
    scores = cli(
        "ensemble",
        *models,
        "--strategy",
        "adaptive",
        "--gold",
        gold,
        "-o",
        tmp_path / "out",
        "--json",
    ).json["scores"]
    assert scores["adaptive_fitted"]["f1"] > 62 > scores["adaptive_cross_validated"]["f1"]


def test_mistakes(cli, save):
    one, wrong = save("one.json", {"a": "x"}), save("wrong.json", {"a": 1})
    assert "--gold" in cli("ensemble", one, one, "--strategy", "adaptive").err
    assert "not text" in cli("ensemble", one, wrong).err
    assert "never overwritten" in cli("ensemble", one, one, "-o", one).err
