"""--config: a TOML file of flags, or a manifest whose run is to be repeated."""

import json
import shutil
from pathlib import Path

import pytest

import textmosaic
from augment_core.methods import METHODS
from support import ROOT, SAMPLES, files_in

FLAGS = ("augment", "reviews.csv", "--task", "classification")
TOML = """
input = "reviews.csv"
task = "classification"
method = "rd:alpha=0.4"
epochs = 2
keep_original = true
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(SAMPLES / "classification.csv", "reviews.csv")
    Path("run.toml").write_text(TOML)
    Path("words.tsv").write_text("room\tchamber\tcabin\nsoup\tbroth\n")


@pytest.fixture
def first_run(cli):
    """Writes the folder `first`, and gives a function that changes its manifest's settings."""
    flags = ("--method", "sr:synonyms=words.tsv+rd", "--epochs", 2, "--seed", 7, "--no-shuffle")
    layout = ("--column", "text=text", "--sample", "80%", "--format", "jsonl", "--shard-size", 5)
    assert cli(*FLAGS, *flags, *layout, "-o", "first/").code == 0

    def edited(**settings):
        manifest = json.loads(Path("first/manifest.json").read_text())
        manifest["settings"] |= settings
        Path("edited.json").write_text(json.dumps(manifest))
        return "edited.json"

    return edited


def test_a_config_stands_for_its_flags_and_flags_win(cli):
    flags = (*FLAGS, "--method", "rd:alpha=0.4")
    configured = ("augment", "--config", "run.toml")
    assert cli(*configured).rows == cli(*flags, "--epochs", 2, "--keep-original").rows
    assert cli(*configured, "--epochs", 1, "--no-keep-original").rows == cli(*flags).rows


def test_lists_tables_and_the_commands_own_flags(cli):
    Path("a.csv").write_text("body,kind,client\nGood food.,yes,c1\n")
    Path("run.toml").write_text(
        '\ufeffinput = ["a.csv"]\r\ntask = "classification"\nmethod = "none"\nkeep = ["client"]\n'
        'no-shuffle = true\noutput = "out"\nformat = "jsonl"\njson = true\nquiet = true\n'
        '[column]\ntext = "body"\nlabel = "kind"\n'
    )
    assert cli("augment", "--config", "run.toml").json["format"] == "jsonl"
    row = json.loads(next(Path("out").rglob("shard*")).read_text())
    assert (row["text"], row["label"], row["client"]) == ("Good food.", "yes", "c1")


def test_one_file_serves_several_commands(cli):
    Path("run.toml").write_text(f'{TOML}[split]\ndev = 4\noutput = "sets"\n[preview]\nrows = 1\n')
    shown = cli("preview", "--config", "run.toml")
    assert shown.out.count("Row ") == 1
    assert "preview does not use epochs" in shown.err
    assert cli("split", "--config", "run.toml", "--json").json["dev"]["examples"] == 4
    assert cli("validate", "--config", "run.toml").code == 0
    assert len(cli("augment", "--config", "run.toml").rows) == 40


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("max_lenght = 3", "Did you mean 'max_length'?"),
        ("[augmnet]\nseed = 1", "Did you mean 'augment'?"),
        ('config = "other.toml"', "Unknown key 'config'"),
        ("seed = seven", "not valid TOML"),
        ('seed = "seven"', "--seed takes a whole number"),
        ("seed = 1.5", "--seed takes a whole number"),
        ('shuffle = "no"', "--shuffle takes true or false"),
        ("lang = 3", "--lang takes text"),
        ("keep = 3", "--keep takes"),
        ('workers = "many"', "--workers"),
        ("output = [1]", "--output"),
        ("max_length = 3\nmax-length = 4", "twice"),
    ],
)
def test_a_mistake_in_a_config_is_named(line, message, cli):
    Path("run.toml").write_text(TOML + line)
    result = cli("augment", "--config", "run.toml")
    assert (result.code, result.out) == (2, "")
    assert message in result.err


def test_a_config_is_never_overwritten(cli):
    Path("run.txt").write_text(TOML)
    result = cli("preview", "--config", "run.txt", "--html", "run.txt")
    assert (result.code, Path("run.txt").read_text()) == (1, TOML)


@pytest.mark.parametrize("name", ["first/manifest.json", "first"])
def test_a_manifest_repeats_its_run_to_the_byte(name, first_run, cli):
    assert cli("augment", "--config", name, "-o", "second/", "-q") == (0, "", "")
    assert files_in(Path("second")) == files_in(Path("first"))


@pytest.mark.parametrize("name", [name for name, one in METHODS.items() if not one.uses_model])
def test_a_manifest_repeats_every_method(name, cli):
    shutil.copy(SAMPLES / "ner_doccano.jsonl", "spans.jsonl")
    Path("keep.txt").write_text("the\nnight train\n")
    recipe = f"{name}+sr:synonyms=strict,until=1"
    flags = ("--task", "ner", "--method", recipe, "--protect", "keep.txt", "--chunk", 12)
    assert cli("augment", "spans.jsonl", *flags, "--epochs", 2, "-o", "first/").code == 0
    Path("keep.txt").unlink()  # its words are in the manifest
    assert cli("augment", "--config", "first", "-o", "second/").code == 0
    assert files_in(Path("second")) == files_in(Path("first"))


def test_a_manifest_of_format_1_repeats_its_rows(cli):
    stored = ROOT / "tests/stored/format-1"
    result = cli("augment", "--config", stored, SAMPLES / "qa_squad.json", "-o", "again/", "-q")
    [note] = result.err.splitlines()
    assert "from textmosaic '0.1.0'" in note
    copy = ("--task", "qa", "--method", "none")
    assert cli("augment", "again", *copy).rows == cli("augment", stored, *copy).rows


def test_files_are_found_beside_the_folder_and_one_file_takes_its_own_format(
    first_run, cli, monkeypatch
):
    expected = "".join(path.read_text() for path in sorted(Path("first").rglob("shard*")))
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    assert cli("augment", "--config", "../first").out == expected
    assert cli("augment", "--config", "../first", "-o", "rows.parquet").code == 0


@pytest.mark.parametrize(
    ("name", "remedy"), [("reviews.csv", "Name the input"), ("words.tsv", "--method")]
)
def test_a_missing_or_changed_file_stops_a_repeat(name, remedy, first_run, cli):
    with Path(name).open("a") as file:
        file.write("more\twords,positive\n")
    changed = cli("augment", "--config", "first")
    Path(name).unlink()
    for result in (changed, cli("augment", "--config", "first")):
        assert result.code
        assert (result.out, remedy in result.err) == ("", True)


def test_another_input_may_be_named_and_is_pointed_out(first_run, cli):
    Path("other.csv").write_text("text,label\nA quiet room.,positive\n")
    result = cli("augment", "other.csv", "--config", "first", "-q")
    assert len(result.rows) == 2
    assert "is not the one that" in result.err


@pytest.mark.parametrize(
    ("settings", "flag"),
    [
        ({"spacy_model": "this"}, "--spacy-model"),
        ({"llm": "somebody/model"}, "--llm"),
        ({"llm_url": "http://127.0.0.1:9/v1"}, "--llm-url"),
        ({"tokenizer": "somebody/not-on-this-machine"}, "--tokenizer"),
        ({"method": "sr:synonyms=first/../words.tsv"}, "--method"),
        ({"labels": "first/README.md"}, "--labels"),
        ({"output": "somewhere"}, "Unknown setting"),
        ({"ray": "auto"}, "Unknown setting"),
    ],
)
def test_a_manifest_runs_no_code_calls_nobody_and_names_no_path(settings, flag, first_run, cli):
    result = cli("augment", "--config", first_run(**settings))
    assert (result.code, result.out) == (2, "")
    assert flag in result.err


@pytest.mark.parametrize("content", [TOML, "", "[]", '{"tool": "textmosaic"}', '{"tool": "te'])
def test_what_is_named_as_a_manifest_must_be_one(content, cli):
    Path("manifest.json").write_text(content)
    result = cli("augment", "--config", "manifest.json")
    assert (result.code, "not a whole manifest" in result.err) == (2, True)


def test_the_api_takes_a_config_too(first_run, cli):
    for name in ("run.toml", Path("first")):
        expected = cli("augment", "--config", name, "--seed", 3).rows
        assert textmosaic.augment("reviews.csv", config=name, seed=3) == expected
    assert len(textmosaic.EpochDataset("reviews.csv", config="run.toml")) == 20
    with pytest.raises(textmosaic.UsageError, match='spacy_model="this"'):
        textmosaic.augment("reviews.csv", config=first_run(spacy_model="this"))


@pytest.mark.parametrize("config", ["run.toml", "first"])
def test_trial_compares_the_configs_method(config, first_run, cli, monkeypatch):
    pytest.importorskip("torch")
    plans = []

    def stop(plan, progress):
        plans.append(plan)
        raise textmosaic.RunError("far enough")

    monkeypatch.setattr("augment_core.trial.grid.run_trial", stop)
    assert "far enough" in cli("trial", "--config", config, "--eval", "reviews.csv").err
    [plan] = plans
    assert [Path(name).name for name in plan.inputs] == ["reviews.csv"]
    assert ["rd:alpha=" in recipe for recipe in plan.recipes] == [True]
