"""Real fine-tuning of tiny models that the tests make themselves."""
# ruff: noqa: F401, F811  (pytest finds the imported fixtures by name)

import json
import shlex
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import pytest

from augment_core.learning.evaluation import HeldOut
from augment_core.learning.schedules import Asked
from augment_core.settings import Settings
from augment_core.tasks import TASKS
from augment_core.trial.compare import compare
from augment_core.trial.request import Trial
from mock_llm import llm, reply_cache
from support import SAMPLES, files_in, overriding, write_jsonl
from textmosaic import augment
from textmosaic.display.trial import closing_commands
from trials import FILES, trial, trial_models

transformers = pytest.importorskip("transformers")
TO_LEARN = ("--epochs", 80, "--batch-size", 32, "--learning-rate", 0.01, "--seeds", 1)


@pytest.mark.parametrize(
    ("task", "name", "metric"),
    [
        ("qa", None, "f1"),
        ("ner", None, "f1"),
        ("ner", "ner_doccano.jsonl", "f1"),
        ("summarization", None, "rougeLsum"),
        ("classification", None, "macro_f1"),
    ],
)
def test_a_model_learns_its_training_data_and_score_agrees(
    task, name, metric, trial, cli, tmp_path
):
    result, [run] = trial(
        task, *overriding(TO_LEARN, "--epochs", 120), "--compare", "none", name=name
    )
    assert "also trained on" in result.err
    assert run["scores"]["eval"][metric] > 50
    scored = cli(
        "score",
        tmp_path / "trial/eval.jsonl",
        run["folder"] / "eval-predictions.json",
        "--task",
        task,
        "--json",
    )
    assert scored.json["scores"] == run["scores"]["eval"]


@pytest.mark.parametrize("task", ["qa", "ner", "summarization"])
def test_recipes_share_subset_weights_and_steps(task, trial, cli, monkeypatch, tmp_path):
    result, runs = trial(
        task, "--sample", 5, "--batch-size", 2, "--compare", "double", "--compare", "mosaic"
    )
    assert len(runs) == 6
    assert {run["steps"] for run in runs} == {6}
    assert {(run["recipe"], run["rows"]) for run in runs} == {
        ("none", 10),
        ("mosaic", 10),
        ("double", 20),
    }
    starts = {(run["seed"], run["initial_weight_sum"], *run["trained_on"]) for run in runs}
    assert len(starts) == 2
    for seed, _, *ids in starts:
        assert ids == [
            row["id"]
            for row in augment(
                SAMPLES / FILES[task], task=task, method="none", sample=5, seed=seed, shuffle=False
            )
        ]
    assert "95% interval" in result.out
    monkeypatch.chdir(tmp_path)
    assert cli(*shlex.split(result.out.splitlines()[-1])[1:]).code == 0


def test_a_trial_resumes_and_grows_but_keeps_to_one_eval_set(trial, tmp_path):
    trial("ner", "--sample", 4, "--test", SAMPLES / "ner.conll")
    saved = files_in(tmp_path / "trial/runs")
    result, runs = trial(
        "ner", "--sample", 4, "--sample", 8, "--test", SAMPLES / "ner.conll", "--json"
    )
    assert (result.err.count("saved run"), len(runs)) == (4, 8)
    assert saved.items() <= files_in(tmp_path / "trial/runs").items()
    assert [entry["examples"] for entry in result.json["results"]] == [4, 4, 8, 8]
    assert "gain" in result.json["results"][1]["test"]
    assert (tmp_path / "trial/gain.png").read_bytes().startswith(b"\x89PNG")
    assert len(trial("ner", "--sample", 4, "--learning-rate", 1)[1]) == 12
    assert "--overwrite" in trial("ner", "--eval-sample", 3)[0].err
    assert len(trial("ner", "--eval-sample", 3, "--overwrite")[1]) == 4


def test_the_closing_command_has_the_epochs_that_min_steps_added(trial):
    result, [run] = trial(
        "ner", "--min-steps", 7, "--batch-size", 8, "--compare", "none", "--seeds", 1
    )
    assert (run["examples"], run["steps"]) == (16, 8)
    assert " --epochs 4 " in result.out.splitlines()[-1]


def test_added_windows_are_reported(trial):
    assert "more windows" in trial("qa", "--window", 80, "--compare", "concat", "--seeds", 1)[0].out


def test_the_paired_interval():
    result = compare([12, 24, 36], [10, 20, 30])
    assert result["interval"] == pytest.approx([-0.968, 8.968], abs=0.001)
    assert result["verdict"] == "within noise"
    assert compare([15, 25.5, 35], [10, 20, 30])["verdict"] == "helps"
    assert compare([10, 20, 30], [15, 25.5, 35])["verdict"] == "hurts"


def test_workers_change_no_result(trial):
    _, alone = trial("ner", "--learning-rate", 0.01)
    result, together = trial("ner", "--learning-rate", 0.01, "--workers", 2, "--overwrite")
    assert "4 runs, 2 at a time" in result.err
    assert [run["loss"] for run in together] == pytest.approx([run["loss"] for run in alone])


def test_notices_come_first_and_progress_shows_in_a_pipe(trial):
    lines = trial("summarization", "--window", 32, "--compare", "none")[0].err.splitlines()
    first_step = lines.index("none, 8 examples, seed 42: step 1 of 2")
    assert [line for line in lines[:first_step] if "none: 6 of 8 texts will be cut" in line]
    assert not [line for line in lines[first_step:] if line.startswith("Note:")]
    assert lines[first_step + 1].startswith("Estimated total time: ")


def test_shared_texts_are_found_whatever_the_file(trial, tmp_path):
    [known, *_] = augment(SAMPLES / FILES["classification"], task="classification", method="none")
    rows = [
        {"text": text, "label": known["label"]} for text in (f" {known['text'].upper()}", "new")
    ]
    result, _ = trial("classification", "--eval", write_jsonl(tmp_path / "dev.jsonl", rows))
    assert "shares 1 of its 2 scored texts" in result.err
    assert "macro_f1" in result.out
    result, _ = trial(
        "classification", "--eval", write_jsonl(tmp_path / "new.jsonl", rows[1:]), "--overwrite"
    )
    assert (result.code, "shares" in result.err) == (0, False)


def _rows_of_split(split):
    return [{"text": f"{split} text {number}", "label": "ab"[number % 2]} for number in range(4)]


def _splits_in_one_object(path, splits):
    path.write_text(json.dumps({split: _rows_of_split(split) for split in splits}))
    return path


def _splits_in_a_folder(path, splits):
    path.mkdir()
    for split in splits:
        write_jsonl(path / f"{split}.jsonl", _rows_of_split(split))
    return path


@pytest.mark.parametrize("save", [_splits_in_one_object, _splits_in_a_folder])
def test_one_input_gives_each_set_its_own_split(save, trial, tmp_path):
    def scored(name):
        lines = (tmp_path / "trial" / f"{name}.jsonl").read_text().splitlines()
        return {json.loads(line)["text"].split()[0] for line in lines}

    data = save(tmp_path / "data", ["train", "val", "test", "extra"])
    flags = ("--test", data, "--compare", "none", "--seeds", 1)
    result, _ = trial("classification", *flags, name=data)
    assert (scored("eval"), scored("test")) == ({"val"}, {"test"})
    assert "--eval-split picks another" in result.err
    assert "shares" not in result.err

    chosen = ("--split", "extra", "--eval-split", "train", "--test-split", "dev", "--overwrite")
    result, _ = trial("classification", *flags, *chosen, name=data)
    assert (scored("eval"), scored("test")) == ({"train"}, {"val"})
    assert "shares" not in result.err
    assert "--split extra" in result.out


def test_the_input_is_known_by_another_spelling_of_its_path(trial, tmp_path, monkeypatch):
    data = _splits_in_a_folder(tmp_path / "data", ["train", "dev"])
    monkeypatch.chdir(tmp_path)
    trial("classification", "--eval", "data", "--compare", "none", "--seeds", 1, name=data)
    assert "dev text 0" in (tmp_path / "trial/eval.jsonl").read_text()


def test_an_input_with_no_dev_split_names_the_flag(trial, tmp_path):
    data = _splits_in_one_object(tmp_path / "data.json", ["train", "test"])
    result, runs = trial("classification", name=data)
    assert "Choose one of train, test with --eval-split" in result.err
    assert not runs


def test_the_verdict_says_when_the_baseline_is_still_climbing(trial):
    assert "none is still climbing" in trial("ner")[0].out
    assert "climbing" not in trial("ner", *TO_LEARN, "--compare", "none")[0].out


@pytest.mark.parametrize(
    ("flags", "steps"),
    [((), 120), (("--schedule", "paper"), 20), (("--epochs", 3), 6), (("--min-steps", 30), 30)],
)
def test_schedules_and_the_flags_that_override_them(flags, steps, cli, trial_models, tmp_path):
    data = SAMPLES / "ner.conll"
    given = ("--task", "ner", "--model", trial_models / "bert", "-o", tmp_path, "--json")
    result = cli("trial", data, "--eval", data, *given, "--seeds", 1, "--compare", "none", *flags)
    assert result.json["results"][0]["steps"] == steps


@pytest.mark.parametrize(("schedule", "ratio"), [("converged", 10), ("paper", 1)])
def test_how_much_faster_a_classifier_s_head_learns(schedule, ratio, trial, trial_models, tmp_path):
    import transformers

    flags = ("--schedule", schedule, "--epochs", 1, "--batch-size", 1000, "--seeds", 1)
    trial("classification", *flags, "--compare", "none", "--save-model", tmp_path / "best")
    before = transformers.AutoModel.from_pretrained(trial_models / "bert")
    after = transformers.AutoModelForSequenceClassification.from_pretrained(tmp_path / "best")
    # AdamW's first step moves a weight by the rate, and the head's bias starts at zero.
    body_step = after.bert.embeddings.LayerNorm.bias - before.embeddings.LayerNorm.bias
    head_step = after.classifier.bias
    assert (head_step.abs().max() / body_step.abs().max()).item() == pytest.approx(ratio, rel=0.01)


def test_a_window_beyond_the_model_is_refused_before_the_data_is_read(trial):
    result, _ = trial("ner", "--window", 513, name="no such file")
    assert (result.code, "more than the 512 tokens" in result.err) == (2, True)


def test_entities_past_the_window_are_learnt_and_found(trial, tmp_path):
    tokens = ["the", "of", "and"] * 40
    tokens[5] = tokens[29] = tokens[30] = tokens[77] = tokens[119] = "lisbon"
    tags = ["B-LOC" if token == "lisbon" else "O" for token in tokens]
    data = write_jsonl(tmp_path / "long.jsonl", [{"tokens": tokens, "ner_tags": tags}])
    _, [run] = trial("ner", *TO_LEARN, "--window", 32, "--compare", "none", name=data)
    assert run["scores"]["eval"]["f1"] == 100


def test_several_labels_for_each_text(trial, tmp_path):
    labels = {"the": ["a"], "of": ["a", "b"], "and": []}
    rows = [{"text": text, "label": own} for text, own in labels.items()]
    data = write_jsonl(tmp_path / "multi.jsonl", rows)
    _, [run] = trial("classification", *TO_LEARN, "--compare", "none", name=data)
    assert run["scores"]["eval"]["accuracy"] == 100


def test_per_label_trains_on_the_sample_that_augment_takes(trial):
    result, runs = trial("classification", "--per-label", 2, "--on-error", "skip")
    data = SAMPLES / FILES["classification"]
    for run in runs:
        rows = augment(data, task="classification", method="none", per_label=2, seed=run["seed"])
        assert sorted(run["trained_on"]) == sorted(row["id"] for row in rows)
    assert len(runs) == 4
    assert result.out.endswith(" --on-error skip -o out/\n")


def test_a_race_halves_its_field_and_confirms_on_fresh_seeds(trial, llm):
    flags = ("--compare", "auto", "--sample", 4, "--learning-rate", 0, *llm.flags)
    summary = trial("ner", *flags, "--json")[0].json
    assert [len(one["means"]) for one in summary["race"]] == [9, 5, 3]
    assert "new-names" in summary["race"][0]["means"]
    assert all("none" in one["means"] for one in summary["race"])
    assert set(summary["seeds"]).isdisjoint(summary["race"][-1]["seeds"])
    assert [entry["recipe"] for entry in summary["results"]][1:] == summary["race"][-1]["kept"]
    assert summary["best"] == "none"  # at a rate of 0, no recipe can help
    again, _ = trial("ner", *flags)
    assert "Use no augmentation" in again.out
    assert "step 1" not in again.err


@pytest.mark.parametrize("task", TASKS)
def test_every_shortlisted_recipe_serves_its_task(task, cli, llm):
    for recipe in TASKS[task].defaults.shortlist:
        given = (SAMPLES / FILES[task], "--task", task, "--method", recipe, *llm.flags)
        result = cli("preview", *given, "--rows", 1)
        assert result.code == 0, result.err


def test_rewrite_joins_a_classifiers_race_when_there_is_an_llm(trial, llm, monkeypatch):
    task = TASKS["classification"]
    short = replace(task, defaults=task.defaults._replace(shortlist=()))
    monkeypatch.setitem(TASKS, "classification", short)
    flags = ("--compare", "auto", "--sample", 4, "--epochs", 1, "--json", *llm.flags)
    summary = trial("classification", *flags)[0].json
    assert "rewrite:k=2,p=0.5" in summary["race"][0]["means"]


def test_a_race_goes_on_without_a_model_that_cannot_be_loaded(trial, reply_cache, tmp_path):
    (tmp_path / "no-model").mkdir()
    flags = ("--compare", "auto", "--sample", 4, "--llm", tmp_path / "no-model", "--json")
    result, _ = trial("ner", *flags)
    assert "new-names is left out of the race" in result.err
    assert len(result.json["race"][0]["means"]) == 7


def test_the_race_goes_by_all_seeds_so_far():
    from augment_core.trial.race import race

    scores = {"none": [5] * 4, "lucky": [9, 6, 0, 0], "steady": [7] * 4}
    scores |= {f"poor{number}": [number] * 4 for number in range(4)}
    rounds = race(
        list(scores)[1:],
        0,
        lambda recipes, seeds: {r: fmean(scores[r][: len(seeds)]) for r in recipes},
    )
    assert [one["kept"][0] for one in rounds] == ["lucky", "lucky", "steady"]


@pytest.mark.parametrize("task", ["ner", "classification"])
def test_the_saved_model_is_the_one_that_was_scored(task, trial, tmp_path):
    flags = (*TO_LEARN, "--compare", "none", "--save-model", tmp_path / "best")
    _, [run] = trial(task, *flags)
    rows = list(augment(SAMPLES / FILES[task], task=task, method="none", shuffle=False))
    if task == "ner":
        found = transformers.pipeline("ner", str(tmp_path / "best"))(" ".join(rows[0]["tokens"]))
        assert found[0]["entity"] == next(tag for tag in rows[0]["ner_tags"] if tag != "O")
    else:
        classify = transformers.pipeline("text-classification", str(tmp_path / "best"))
        predicted = json.loads((run["folder"] / "eval-predictions.json").read_text())
        assert {row["id"]: classify(row["text"])[0]["label"] for row in rows} == predicted
    assert "again, to save it" not in trial(task, *flags)[0].err


def test_save_model_replaces_nothing_of_the_users(trial, trial_models, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/config.json").write_text("{}")
    for folder in (tmp_path / "mine", trial_models / "bert", tmp_path / "mine/config.json/x"):
        result, runs = trial("ner", "--save-model", folder)
        assert (result.code, runs) == (2, [])


def test_overwrite_discards_no_input(trial, tmp_path):
    trial("ner", "--seeds", 1)
    assert trial("ner", "--eval", tmp_path / "trial/eval.jsonl", "--overwrite")[0].code == 2


def test_the_closing_command_carries_the_shared_settings(trial, cli, tmp_path, monkeypatch):
    flags = ("--chunk", 8, "--protect", "the,of", "--column", "ner_tags=2", "--seeds", 1)
    result, [run] = trial("ner", *flags, "--compare", "none", "--json")
    monkeypatch.chdir(tmp_path)
    assert cli(*shlex.split(result.json["command"])[1:]).code == 0
    recorded = json.loads((tmp_path / "out/manifest.json").read_text())["settings"]
    assert (recorded["chunk"], sorted(recorded["protect"])) == (8, ["of", "the"])
    assert run["examples"] > 16


def test_until_keeps_its_share_of_the_epochs_in_the_closing_command():
    held_out = {"eval": HeldOut(["dev.conll"])}
    plan = Trial(["in.conll"], held_out, Settings(task="ner"), Asked(), [], [], [42], Path())
    winner = {"recipe": "mosaic:until=16", "examples": 32, "epochs": 20}
    summary = {"best": winner["recipe"], "results": [winner], "epochs_for_whole_input": 10}
    commands = closing_commands(plan, summary | {"model": "any"})
    assert "--method mosaic:until=8 --epochs 10" in commands["command"]
