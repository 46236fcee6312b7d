"""Runs are known by their content, and a folder of format 1 keeps its runs."""
# ruff: noqa: F401, F811  (pytest finds the imported fixtures by name)

import shutil

import pytest

from support import ROOT, SAMPLES, files_in, overriding
from tiny_models import build_tiny_models
from trials import trial, trial_models

STORED = ROOT / "tests/stored_trials"
ONE_RUN = ("--seeds", 1, "--compare", "none")


def test_a_model_is_known_by_its_files_and_not_its_name(trial, trial_models, tmp_path):
    trial("ner", *ONE_RUN)
    moved = shutil.copytree(trial_models / "bert", tmp_path / "moved")
    assert "saved run" in trial("ner", *ONE_RUN, "--model", moved)[0].err
    namesake = build_tiny_models(tmp_path / "other", seed=1) / "bert"
    result, runs = trial("ner", *ONE_RUN, "--model", namesake)
    assert ("saved run" in result.err, len(runs)) == (False, 2)


def test_an_edited_synonym_file_is_another_recipe(trial, tmp_path):
    for synonym, stored in (("this", 2), ("that", 3), ("this", 3)):
        (tmp_path / "words.tsv").write_text(f"the\t{synonym}\n")
        recipe = f"sr:synonyms={tmp_path / 'words.tsv'}"
        assert len(trial("ner", "--seeds", 1, "--compare", recipe)[1]) == stored


def test_edited_training_data_is_trained_on_again(trial, tmp_path):
    trial("ner", *ONE_RUN)
    edited = tmp_path / "ner.conll"
    edited.write_text((SAMPLES / "ner.conll").read_text().replace("the", "a", 1))
    assert len(trial("ner", *ONE_RUN, "--eval", SAMPLES / "ner.conll", name=edited)[1]) == 2


def test_two_spellings_of_a_recipe_count_once(trial):
    result, runs = trial("ner", "--compare", "mosaic", "--compare", "Mosaic:p=1.0", "--json")
    assert ([entry["recipe"] for entry in result.json["results"]], len(runs)) == (
        ["none", "mosaic"],
        4,
    )


def test_a_key_holds_no_setting_that_is_unused_or_at_its_default(trial):
    _, [run] = trial("ner", *ONE_RUN, "--lang", "de", "--llm", "unused")
    assert set(run["content"]["job"]) == {"task", "method", "epochs", "lang"}


def test_a_half_precision_checkpoint_trains_in_full_precision(trial, trial_models, tmp_path):
    import torch
    from safetensors.torch import load_file
    from transformers import AutoModel

    half = shutil.copytree(trial_models / "bert", tmp_path / "half")
    AutoModel.from_pretrained(half).to(torch.bfloat16).save_pretrained(half)
    trial("ner", *ONE_RUN, "--model", half, "--save-model", tmp_path / "best")
    saved = load_file(tmp_path / "best/model.safetensors")
    assert {weights.dtype for weights in saved.values()} == {torch.float32}


@pytest.fixture
def released(cli, tmp_path):
    """Repeats the command with which release 0.1.0 made the stored folder."""
    pytest.importorskip("transformers")
    folder = shutil.copytree(STORED / "format-1", tmp_path / "trial")

    def run(*flags):
        data = STORED / "data.conll"
        given = ("--task", "ner", "--model", STORED / "bert", "--sample", 2, "--seeds", 2)
        recipes = ("--compare", "mosaic", "--compare", "sr")
        return cli(
            "trial", data, "--eval", data, *recipes, "-o", folder, *overriding(given, *flags)
        )

    return run


def test_a_folder_of_format_1_resumes_and_grows(released, tmp_path):
    result = released()
    assert (result.code, result.err.count("saved run")) == (0, 6)
    assert "step 1" not in result.err
    grown = released("--seeds", 3, "--workers", 1)
    assert (grown.err.count("saved run"), grown.err.count("step 1 of 10")) == (6, 3)
    assert files_in(STORED / "format-1/runs").items() <= files_in(tmp_path / "trial/runs").items()


def test_runs_of_format_1_are_kept_but_not_taken_for_others(released, tmp_path):
    namesake = shutil.copytree(STORED / "bert", tmp_path / "bert")
    from transformers import AutoModel

    AutoModel.from_config(AutoModel.from_pretrained(namesake).config).save_pretrained(namesake)
    for flags in (("--model", namesake), ("--learning-rate", 0.1)):
        result = released("--seeds", 1, "--workers", 1, *flags)
        assert (result.code, "saved run" in result.err) == (0, False)
    assert released().err.count("saved run") == 6


def test_a_folder_of_format_2_resumes_and_grows(cli, tmp_path):
    pytest.importorskip("transformers")
    folder = shutil.copytree(STORED / "format-2", tmp_path / "trial")
    data = STORED / "data.conll"
    given = ("--task", "ner", "--model", STORED / "bert", "--sample", 2, "--workers", 1)
    grown = cli("trial", data, "--eval", data, *given, "--seeds", 3, "-o", folder)
    assert (grown.err.count("saved run"), grown.err.count("step 1 of 120")) == (4, 2)
    assert files_in(STORED / "format-2/runs").items() <= files_in(folder / "runs").items()


def test_a_folder_of_format_3_resumes_and_grows(cli, tmp_path):
    pytest.importorskip("transformers")
    folder = shutil.copytree(STORED / "format-3", tmp_path / "trial")
    data = STORED / "data.conll"
    given = ("--task", "ner", "--model", STORED / "bert", "--sample", 2, "--min-steps", 4)
    recipes = ("--unlabelled", STORED / "texts.txt", "--compare=unlabelled", "--compare=mosaic")
    flags = (*given, *recipes, "--seeds", 2, "--workers", 1, "-o", folder)
    grown = cli("trial", data, "--eval", data, *flags)
    assert (grown.code, grown.err.count("seed 42: "), grown.err.count("saved run")) == (0, 3, 3)
    assert files_in(STORED / "format-3/runs").items() <= files_in(folder / "runs").items()
