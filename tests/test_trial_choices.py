"""What a trial compares and scores on: folds, unlabelled text, and the hardware."""
# ruff: noqa: F401, F811  (pytest finds the imported fixtures by name)

import json
import shlex
import shutil

import pytest

import textmosaic
from support import ROOT, SAMPLES, write_jsonl
from trials import trial, trial_models

pytest.importorskip("transformers")
STORED = ROOT / "tests/stored_trials"


def runs_in(folder):
    return [
        json.loads(path.read_text())
        | {"scored": list(json.loads(path.with_name("eval-predictions.json").read_text()))}
        for path in sorted(folder.glob("runs/*/*/result.json"))
    ]


def test_folds_score_each_example_once_and_keep_groups_apart(trial_models, tmp_path):
    rows = [
        {"id": f"{client}{n}", "text": f"the {client} {n}", "label": "xy"[n % 2], "client": client}
        for client in "abcdef"
        for n in range(3)
    ]
    summary = textmosaic.trial(
        iter(rows),
        task="classification",
        model=trial_models / "bert",
        folds=3,
        group="client",
        compare="none",
        epochs=1,
        workers=1,
        output=tmp_path / "trial",
        save_model=tmp_path / "best",
    )
    runs = runs_in(tmp_path / "trial")
    assert sorted(name for run in runs for name in run["scored"]) == [row["id"] for row in rows]
    for run in runs:
        assert not {name[0] for name in run["scored"]} & {name[0] for name in run["trained_on"]}
    assert len(summary["results"][0]["eval"]["scores"]) == 3
    assert (summary["saved_model"]["examples"], summary["saved_model"]["scores"]) == (18, {})


def test_a_trial_needs_either_an_eval_set_or_folds(cli):
    data = SAMPLES / "ner.conll"
    for flags in ((), ("--eval", data, "--folds", 2)):
        result = cli("trial", data, "--task", "ner", *flags)
        assert (result.code, "--folds" in result.err) == (2, True)


def test_the_baseline_gets_the_student_s_steps_and_the_pool_is_in_the_key(trial, tmp_path):
    texts = tmp_path / "texts.txt"
    texts.write_text("the paper\nof china\n")
    result, runs = trial("ner", "--seeds", 1, "--unlabelled", texts, "--json")
    assert {run["recipe"]: run["steps"] for run in runs} == {"none": 300, "unlabelled": 300}
    texts.write_text("the paper\nof lisbon\n")
    result, runs = trial("ner", "--seeds", 1, "--unlabelled", texts)
    assert (result.err.count("saved run"), len(runs)) == (1, 3)
    assert "--unlabelled" in trial("ner", "--compare", "unlabelled+mosaic")[0].err


@pytest.mark.parametrize(("task", "is_advised"), [("ner", True), ("qa", False)])
def test_the_default_comparison_points_to_unlabelled_text(task, is_advised, trial):
    result, runs = trial(task, "--seeds", 1)
    assert {run["recipe"] for run in runs} == {"none", "mosaic"}
    assert ("try it with --unlabelled" in result.err) == is_advised


def test_one_seed_gives_no_advice_against_a_recipe(trial):
    result, _ = trial("classification", "--seeds", 1, "--learning-rate", 0, "--compare", "eda")
    assert "one seed cannot tell" in result.out
    assert "so train without" not in result.out
    [header] = [
        line.split() for line in result.out.splitlines() if "verdict" in line and "sd" in line
    ]
    assert "accuracy" in header


def test_the_closing_train_command_runs(trial, cli, tmp_path, monkeypatch):
    result, _ = trial("ner", "--seeds", 1, "--describe", "PER=a person", "--json")
    monkeypatch.chdir(tmp_path)
    assert cli(*shlex.split(result.json["train_command"])[1:]).code == 0


def test_a_run_in_another_precision_or_on_another_device_is_another_run(cli, tmp_path):
    folder, data = shutil.copytree(STORED / "format-2", tmp_path / "trial"), STORED / "data.conll"
    flags = ("--task", "ner", "--model", STORED / "bert", "--sample", 2, "--seeds", 1, "-o", folder)
    given = ("trial", data, "--eval", data, *flags, "--compare", "none")
    assert "saved run" in cli(*given).err  # auto keeps to the folder's bf16 on any processor
    assert "saved run" not in cli(*given, "--precision", "fp32").err
    for path in folder.glob("runs/*/*/result.json"):
        path.write_text(path.read_text().replace('"cpu"', '"cuda"'))
    assert "saved run" not in cli(*given, "--precision", "bf16").err
    new = [run["content"]["training"] for run in runs_in(folder) if run["device"] == "cpu"]
    assert [(one["device"], one["precision"]) for one in new] == [("cpu", "bf16")]


def test_a_lone_run_is_saved_without_training_twice(trial, tmp_path):
    flags = ("--seeds", 1, "--compare", "none", "--save-model", tmp_path / "best", "--json")
    result, [run] = trial("ner", *flags)
    assert "again" not in result.err
    assert result.json["saved_model"]["scores"] == run["scores"]
