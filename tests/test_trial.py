"""Real fine-tuning of tiny models that the tests make themselves."""

import json
import shlex

import pytest

from augment_core.trial.compare import compare
from support import SAMPLES, files_in
from textmosaic import augment
from tiny_models import build_tiny_models

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")
FILES = {"qa": "qa_squad.json", "ner": "ner.conll", "summarization": "summarization.jsonl"}


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    return build_tiny_models(tmp_path_factory.mktemp("models"))


@pytest.fixture
def trial(cli, models, tmp_path):
    def run(task, *flags, name=None):
        data, model = (
            SAMPLES / (name or FILES[task]),
            models / ("t5" if task == "summarization" else "bert"),
        )
        small = (
            "--epochs",
            2,
            "--min-steps",
            0,
            "--seeds",
            2,
            "--precision",
            "fp32",
            "--longest-output",
            12,
        )
        result = cli(
            "trial",
            data,
            "--eval",
            data,
            "--task",
            task,
            "--model",
            model,
            "-o",
            tmp_path / "trial",
            *small,
            *flags,
        )
        runs = [
            json.loads(path.read_text()) | {"folder": path.parent}
            for path in sorted(tmp_path.glob("trial/runs/*/*/result.json"))
        ]
        return result, runs

    return run


@pytest.mark.parametrize(
    ("task", "name", "metric"),
    [
        ("qa", None, "f1"),
        ("ner", None, "f1"),
        ("ner", "ner_doccano.jsonl", "f1"),
        ("summarization", None, "rougeLsum"),
    ],
)
def test_a_model_learns_its_training_data_and_score_agrees(
    task, name, metric, trial, cli, tmp_path
):
    flags = (
        "--epochs",
        120,
        "--batch-size",
        32,
        "--learning-rate",
        0.01,
        "--seeds",
        1,
        "--compare",
        "none",
    )
    result, [run] = trial(task, *flags, name=name)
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


@pytest.mark.parametrize("task", FILES)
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


def test_a_trial_resumes_and_grows_but_does_not_change(trial, tmp_path):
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
    assert "--overwrite" in trial("ner", "--learning-rate", 1)[0].err
    assert len(trial("ner", "--learning-rate", 1, "--overwrite")[1]) == 4


def test_the_closing_command_has_the_epochs_that_min_steps_added(trial):
    result, [run] = trial(
        "ner", "--min-steps", 7, "--batch-size", 8, "--compare", "none", "--seeds", 1
    )
    assert (run["examples"], run["steps"]) == (16, 8)
    assert " --epochs 4 " in result.out.splitlines()[-1]


def test_added_windows_are_reported(trial):
    assert "more windows" in trial("qa", "--window", 80, "--compare", "concat", "--seeds", 1)[0].out


@pytest.mark.parametrize("copies", [1, 40])  # 40 take several backward passes
def test_training_in_parts_gives_the_whole_batchs_loss_and_gradient(copies, models):
    from augment_core.trial.trainer import partwise_loss

    model = transformers.AutoModelForTokenClassification.from_pretrained(models / "bert").eval()
    mask = (torch.arange(200) < torch.tensor([[200], [3], [90], [5]] * copies)).long()
    ids = torch.randint(5, 50, mask.shape)
    batch = {
        "input_ids": ids,
        "attention_mask": mask,
        "labels": (ids % 2).masked_fill(mask == 0, -100),
    }

    def with_gradient(loss):
        loss.backward()
        gradients = [weights.grad for weights in model.parameters()]
        model.zero_grad()
        return loss, gradients

    expected = with_gradient(model(**batch).loss)
    torch.testing.assert_close(with_gradient(partwise_loss(model, batch)), expected)


def test_the_paired_interval():
    result = compare([12, 24, 36], [10, 20, 30])
    assert result["interval"] == pytest.approx([-0.968, 8.968], abs=0.001)
    assert result["verdict"] == "within noise"
    assert compare([15, 25.5, 35], [10, 20, 30])["verdict"] == "helps"
    assert compare([10, 20, 30], [15, 25.5, 35])["verdict"] == "hurts"
