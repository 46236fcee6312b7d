"""`label`, with the tiny models that a release saved. Each has learnt its three rows by heart."""

import importlib.util
import json
import shutil
import subprocess
import sys
from itertools import product
from pathlib import Path

import pytest

import textmosaic
from augment_core.models.saved import SavedModel
from augment_core.writers import FORMATS
from support import COMMAND, ROOT, SAMPLES, files_in, read_jsonl, run_process, write_jsonl
from test_docs import blocks, checkout, run_commands  # noqa: F401
from test_faults import OWN_NETWORK, can_unshare, shards_in, start, wait_until
from textmosaic.display.terminal import Bar
from trials import FILES, trial, trial_models  # noqa: F401

pytestmark = pytest.mark.skipif(
    not importlib.util.find_spec("torch"), reason="needs the train extra"
)

STORED = ROOT / "tests/stored_trials"
DATA = {"ner": "data.conll", "qa": "data.jsonl", "classification": "data.csv"}
CLASSIFIER, TAGGER = STORED / "saved-1/classification", STORED / "saved-1/ner"
CLASSES = {"Ada saw Oslo": "visit", "Bo left": "leave", "Rome is big": "place"}
WORDS = ["Ada", "saw", "Oslo", "Bo", "left", "Rome", "is", "big"]


def lines(path, texts):
    path.write_text("".join(f"{text}\n" for text in texts))
    return path


def varied(count):
    return [
        " ".join(words[: 2 + at % 4])
        for at, words in zip(range(count), product(WORDS, repeat=5), strict=False)
    ]


@pytest.mark.parametrize("task", DATA)
def test_a_saved_model_labels_rightly_and_its_rows_go_on(task, cli, convert, tmp_path):
    data, out = STORED / DATA[task], tmp_path / "out.jsonl"
    assert cli("label", data, "--model", STORED / "saved-1" / task, "-o", out).code == 0
    for row, right in zip(read_jsonl(out), convert(data, task).rows, strict=True):
        del right["source_ids"], right["epoch"]
        assert row.items() >= right.items()
        assert row["model_labelled"] is True and 0.9 < row["confidence"] <= 1
    scored = cli("score", data, out, "--task", task, "--json").json["scores"]
    assert scored.get("f1", scored.get("accuracy")) == 100
    augmented = cli("augment", out, "--task", task, "--method", "typo")
    assert all(row["model_labelled"] for row in augmented.rows)
    assert "left out" not in augmented.err


@pytest.mark.parametrize("task", FILES)
def test_its_rows_score_what_the_trial_scored(task, trial, cli, tmp_path):  # noqa: F811
    data, model, out = SAMPLES / FILES[task], tmp_path / "best", tmp_path / "out.jsonl"
    flags = ("--compare", "none", "--seeds", 1, "--epochs", 30, "--learning-rate", 0.01)
    _, [run] = trial(task, *flags, "--precision", "auto", "--save-model", model)
    assert cli("label", data, "--model", model, "-o", out).code == 0
    ours, trials = (
        cli("score", data, path, "--task", task, "--json").json["scores"]
        for path in (out, run["folder"] / "eval-predictions.json")
    )
    assert ours == trials and any(ours.values())


def test_spans_point_into_the_users_own_text_however_long(cli, tmp_path):
    text = "Ada  saw\tOslo\r\n" * 400
    (tmp_path / "a.txt").write_bytes(text.encode())
    [row] = cli("label", tmp_path, "--model", TAGGER).rows
    assert (row["id"], row["text"]) == ("a.txt", text)
    assert all(span.keys() == {"start", "end", "label", "confidence"} for span in row["spans"])
    assert all(text[span["start"]] in "AsO" for span in row["spans"])
    assert row["spans"][-1]["end"] > len(text) - 100


def test_a_model_from_elsewhere_needs_its_task(cli, trial_models, tmp_path):  # noqa: F811
    command = ("label", lines(tmp_path / "a.txt", CLASSES), "--model", trial_models / "t5")
    assert "--task summarization" in cli(*command).err
    rows = cli(*command, "--task", "summarization").rows
    assert [row["document"] for row in rows] == list(CLASSES)
    assert all(isinstance(row["summary"], str) for row in rows)


@pytest.mark.parametrize(
    ("task", "name"),
    [(task, name) for name, one in FORMATS.items() for task in DATA if task in one.tasks],
)
def test_every_format_makes_a_sound_folder(task, name, cli, tmp_path):
    flags = ("--model", STORED / "saved-1" / task, "--format", name, "--shard-size", 2)
    result = cli("label", STORED / DATA[task], *flags, "-o", tmp_path)
    assert result.code == 0, result.err
    assert ("no place for these columns: id, model_labelled" in result.err) == (name == "conll")
    checked = cli("validate", tmp_path)
    assert checked.code == 0, checked.out
    assert "A model gave these labels" in (tmp_path / "README.md").read_text()
    assert json.loads((tmp_path / "manifest.json").read_text())["settings"]["model"] == task


def test_empty_and_overlong_texts_are_counted_and_shift_nothing(cli, tmp_path):
    texts = ["Bo left", "", "Rome is big " * 500, "Ada saw Oslo"]
    data = write_jsonl(tmp_path / "in.jsonl", [{"text": text} for text in texts])
    result = cli("label", data, "--model", CLASSIFIER, "-o", tmp_path / "out.jsonl", "--json")
    assert (result.json["rows"], result.json["unusable"], result.json["cut"]) == (3, 1, 1)
    rows = read_jsonl(tmp_path / "out.jsonl")
    assert all(row["text"] == texts[int(row["id"])] for row in rows)
    assert (rows[0]["label"], rows[2]["label"]) == ("leave", "visit")


def test_kept_columns_never_take_the_place_of_the_models(cli, tmp_path):
    given = [{"text": "Bo left", "label": "old", "confidence": "high", "stars": None}] * 1000
    data = write_jsonl(tmp_path / "in.jsonl", [*given, given[0] | {"stars": 4}])
    keep = ("--keep", "label", "--keep", "confidence", "--keep", "stars")
    last = cli("label", data, "--model", CLASSIFIER, *keep).rows[-1]
    assert (last["label"], last["input_label"], last["stars"]) == ("leave", "old", 4)
    assert (last["input_confidence"], type(last["confidence"])) == ("high", float)


@pytest.mark.parametrize("name", ["jsonl", "arrow", "parquet"])
def test_min_confidence_counts_the_others_even_of_a_whole_shard(name, cli, datasets, tmp_path):
    command = ("label", lines(tmp_path / "a.txt", varied(12)), "--model", CLASSIFIER)
    rows = cli(*command).rows
    least = sorted(row["confidence"] for row in rows)[-3]
    sure, out = [row for row in rows if row["confidence"] >= least], tmp_path / "out"
    flags = ("--min-confidence", least, "--format", name, "--shard-size", 1, "--json")
    assert cli(*command, *flags, "-o", out).json["left_out"] == 12 - len(sure) > 0
    assert cli("validate", out).code == 0
    assert datasets.load_dataset(str(out), split="train").to_list() == sure


def test_least_sure_takes_doubtful_texts_and_no_near_copies(cli, tmp_path):
    copies = ["left Oslo", "Left oslo!", "left  Oslo"]
    data = lines(tmp_path / "a.txt", [*CLASSES, *copies * 700, "big Ada"])
    command = ("label", data, "--model", CLASSIFIER, "--least-sure")
    first, second = cli(*command, 2).rows
    assert (first["text"] in copies, second["text"]) == (True, "big Ada")
    everything = cli(*command, 40)
    assert len(everything.rows) == 5 and "Chose only 5" in everything.err


def test_least_sure_skips_what_a_person_has_labelled(cli, tmp_path):
    mine = [{"text": text, "label": label} for text, label in CLASSES.items()]
    rows = [{**row, "model_labelled": False} for row in mine]
    rows.append({"text": "big Ada", "label": "place", "model_labelled": True})
    write_jsonl(tmp_path / "a.jsonl", rows)
    quick = ("--task", "classification", "--model", CLASSIFIER, "--epochs", 1)
    trained = cli("train", tmp_path / "a.jsonl", *quick, "-o", tmp_path / "model")
    assert "Saved the model (head: classifying)" in trained.err

    def chosen_from(*texts):
        data = lines(tmp_path / "a.txt", texts)
        return cli("label", data, "--model", tmp_path / "model", "--least-sure", 4)

    some = chosen_from("ADA saw  Oslo", "big Ada", "Bo left", "left Oslo")
    assert [row["text"] for row in some.rows] == ["big Ada", "left Oslo"]
    assert "Skipped 2 texts" in some.err and "only 2 texts, not 4. There are no others" in some.err
    nothing = chosen_from(*CLASSES)
    assert (nothing.code, nothing.rows) == (0, []) and "Skipped 3 texts" in nothing.err


def test_the_bar_of_least_sure_never_passes_its_total(cli, tmp_path, monkeypatch):
    left = []
    monkeypatch.setattr(Bar, "start", lambda bar, total: left.append(total))
    monkeypatch.setattr(Bar, "advance", lambda bar, count: left.append(left[-1] - count))
    data = lines(tmp_path / "a.txt", CLASSES)
    cli("label", data, "--model", CLASSIFIER, "--least-sure", 2, "-o", tmp_path / "a.jsonl")
    assert min(left) == left[-1] == 0


@pytest.mark.parametrize(
    ("content", "flags", "code", "words"),
    [
        ('{"words": 1}\n', (), 1, "--column text=NAME"),
        ('{"text": "Bo left"}\n{"text": {}}\n', (), 1, "line 2"),
        ("\n\n", (), 1, "No text to label"),
        ("Bo left\n", ("--task", "ner"), 2, "not for ner"),
        ("Bo left\n", ("--min-confidence", 90), 2, "from 0 to 1"),
        ("Bo left\n", ("--least-sure", 0), 2, "--least-sure"),
        ("Bo left\n", ("--format", "conll"), 2, "--task ner"),
        ("Bo left\n", ("-o", "taken.jsonl"), 1, "--overwrite"),
        ("Bo left\n", ("-o", "taken.jsonl", "--least-sure", 1), 1, "--overwrite"),
        ("Bo left\n", (".", "-o", "out/"), 2, "inside the input"),
        ("Bo left\n", ("-o", "model/config.json", "--overwrite"), 1, "is an input"),
    ],
)
def test_bad_input_is_refused_before_the_weights_load(
    content, flags, code, words, cli, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delattr(SavedModel, "load")
    shutil.copytree(CLASSIFIER, "model")
    (tmp_path / "in.txt").write_text(content)
    (tmp_path / "taken.jsonl").touch()
    result = cli("label", "in.txt", "--model", "model", *flags)
    assert (result.code, words in result.err) == (code, True), result.err


def test_a_folder_is_not_taken_for_another_runs(cli, tmp_path):
    data = STORED / DATA["classification"]
    command = ("label", data, "--model", CLASSIFIER, "-o", tmp_path)
    assert cli(*command).code == 0
    assert cli(*command, "--json").json["reused_shards"] == 1
    assert "a run of label" in cli(*command, "--config", tmp_path / "manifest.json").err
    assert "--overwrite" in cli(*command, "--min-confidence", 0.5).err
    augment = (
        "augment",
        data,
        "--task",
        "classification",
        "--method",
        "none",
        "--shard-size",
        5000,
    )
    assert "add --overwrite" in cli(*augment, "-o", tmp_path).err


def test_python_labels_texts_and_never_opens_them(tmp_path):
    rows = textmosaic.label(list(CLASSES), model=CLASSIFIER)
    assert {row["text"]: row["label"] for row in rows} == CLASSES
    path = lines(tmp_path / "a.txt", CLASSES)
    assert textmosaic.label(path, model=str(CLASSIFIER)) == rows
    assert textmosaic.label({"body": list(CLASSES)}, model=CLASSIFIER) == rows
    with pytest.warns(textmosaic.TextmosaicWarning, match="taken as texts"):
        assert textmosaic.label([str(path)], model=CLASSIFIER)[0]["text"] == str(path)
    with pytest.warns(textmosaic.TextmosaicWarning, match="3 texts below min_confidence=1"):
        assert textmosaic.label(path, model=CLASSIFIER, min_confidence=1) == []
    with pytest.raises(textmosaic.UsageError, match="put it in a list"):
        textmosaic.label("Bo left", model=CLASSIFIER)
    with pytest.raises(textmosaic.UsageError, match="`least_sure` takes"):
        textmosaic.label(path, model=CLASSIFIER, least_sure="many")


@pytest.fixture(scope="module")
def long_run(tmp_path_factory):
    data = lines(tmp_path_factory.mktemp("texts") / "a.txt", varied(6000))
    return [
        "label",
        str(data),
        "--model",
        str(CLASSIFIER),
        "--format",
        "jsonl",
        "--shard-size",
        "70",
    ]


def rows_in(folder):
    return [row for path in sorted(folder.glob("epoch-000/*")) for row in read_jsonl(path)]


def test_shards_and_ranks_change_no_row(long_run, cli, tmp_path):
    for rank in (1, 0):
        assert cli(*long_run, "-o", tmp_path, "--rank", rank, "--world-size", 2).code == 0
    assert cli("validate", tmp_path).code == 0
    assert rows_in(tmp_path) == cli(*long_run).rows


@pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's signals")
def test_a_killed_run_resumes_with_other_workers(long_run, cli, tmp_path):
    process = start(*long_run, "-o", tmp_path)
    wait_until(lambda: shards_in(tmp_path) > 1)
    process.kill()
    process.communicate()
    resumed = run_process(*long_run, "-o", tmp_path, "--workers", 2, "--json")
    assert 0 < resumed.json["reused_shards"] < resumed.json["shards"]
    assert rows_in(tmp_path) == cli(*long_run).rows


def test_workers_that_share_one_shard_write_the_same_bytes(long_run, cli, tmp_path):
    command = (*long_run[:4], "--shard-size", 6000)
    assert run_process(*command, "--workers", 2, "-o", tmp_path / "two").code == 0
    assert cli(*command, "-o", tmp_path / "one").code == 0
    assert files_in(tmp_path / "two") == files_in(tmp_path / "one")


@pytest.mark.skipif(not importlib.util.find_spec("ray"), reason="needs the ray extra")
@pytest.mark.skipif(not can_unshare(*OWN_NETWORK), reason="needs a network namespace")
def test_ray_gives_the_same_folder(long_run, cli, tmp_path):
    script = [sys.executable, ROOT / "tests/ray_cluster.py", tmp_path / "ray", *COMMAND, *long_run]
    done = subprocess.run(
        ["unshare", *OWN_NETWORK, *script], capture_output=True, text=True, timeout=400
    )
    assert done.returncode == 0, done.stderr
    assert cli(*long_run, "-o", tmp_path / "here").code == 0
    assert files_in(tmp_path / "ray") == files_in(tmp_path / "here")


def test_the_manuals_commands_run(cli, checkout):  # noqa: F811
    shutil.copytree(TAGGER, "tagger")
    Path("notes").mkdir()
    Path("notes/monday.txt").write_text("Ada saw Oslo")
    run_commands(cli, "".join(blocks("labelling.md", "sh") + blocks("output.md", "sh")))
    shown = json.loads(blocks("labelling.md", "json")[0].replace(", ...", ""))
    [row] = read_jsonl(Path("labelled.jsonl"))
    assert list(row) == list(shown) and row["id"] == shown["id"]
    [task] = json.loads(Path("review.json").read_text())
    assert task["predictions"][0]["score"] == row["confidence"]


def test_every_text_is_checked_for_the_format_and_repeated_ids_are_told(cli, tmp_path):
    rows = [{"id": "a", "tokens": ["Ada", odd, "Oslo"]} for odd in ("saw", " ", "\n")]
    command = ("label", write_jsonl(tmp_path / "in.jsonl", rows), "--model", TAGGER)
    assert "CoNLL cannot hold id 'a#3'" in cli(*command, "--format", "conll").err
    assert "Made 2 repeated ids unique" in cli(*command).err
