"""The manual agrees with the code."""

import csv
import json
import re
import shlex
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path
from unittest import mock

import pytest

from augment_core.methods import plugins
from checks import check_rows
from support import ROOT, SAMPLES, files_in, read_jsonl
from tiny_models import build_tiny_models

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_method_tables_are_current():
    script = ROOT / "scripts/build_method_tables.py"
    done = subprocess.run([sys.executable, script, "--check"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    """An empty folder with sample_data/ in it, as the current one."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(SAMPLES, "sample_data")


def blocks(page, language):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.S)


def run_commands(cli, block):
    """The result of each line of a shell block, all of which must succeed."""
    results = []
    for line in block.replace("\\\n", "").splitlines():
        program, *arguments = shlex.split(line, comments=True)
        results.append(cli(*arguments))
        assert (program, results[-1].code) == ("textmosaic", 0), results[-1].err
    return results


def test_the_page_on_splitting_shows_what_it_prints(cli, checkout):
    split, _ = run_commands(cli, blocks("splitting.md", "sh")[0])
    assert split.out.split() == blocks("splitting.md", "text")[0].split()


def test_the_page_on_input_runs(cli, checkout):
    tagged, _ = run_commands(cli, blocks("input.md", "sh")[0])
    assert "Tag scheme: IOB2" in tagged.out


def test_the_page_on_configs_runs(cli, checkout):
    Path("run.toml").write_text(blocks("config.md", "toml")[0])
    run_commands(cli, "".join(blocks("config.md", "sh")))
    assert files_in(Path("again")) == files_in(Path("out"))


def test_the_page_on_plugins_runs(cli, checkout, capfd):
    plugin, from_python = blocks("plugins.md", "python")
    Path("my_methods.py").write_text(plugin)
    listed, shown, _ = run_commands(cli, blocks("plugins.md", "sh")[0])
    assert "Put a share of the words in capitals." in listed.out
    assert re.search(r"\{\+ ?[A-Z]+", shown.out)
    with mock.patch.dict(plugins._registered):
        exec(from_python, {})
    assert capfd.readouterr().out == "We waited an hour for cold soup.\n"


def test_the_python_page_runs(checkout, datasets, capsys):
    for code in blocks("python.md", "python"):
        if not re.search(r"\.(train|trial)\(", code):  # see below, and test_trainer.py
            exec(code, {})
    assert "\n32 2\n" in capsys.readouterr().out


@pytest.fixture(scope="module")
def tiny_model(tmp_path_factory):
    pytest.importorskip("torch")
    pytest.importorskip("transformers")
    folder = tmp_path_factory.mktemp("models")
    build_tiny_models(folder)
    return folder / "bert"


def test_the_python_page_trains_labels_and_scores(checkout, tiny_model, capsys):
    code = "".join(blocks("python.md", "python")[1:3])
    code = re.sub(r"(output|compare)=", rf"model={str(tiny_model)!r}, epochs=1, \1=", code)
    exec(code.replace("compare=", "seeds=1, workers=1, compare="), scope := {})
    assert scope["row"]["label"] in {row["label"] for row in scope["sets"]["train"]}
    assert scope["result"]["best"] in ("none", "eda")
    assert "accuracy" in capsys.readouterr().out


def walk_through(cli, number, model=""):
    block = blocks("walkthroughs.md", "sh")[number]
    return run_commands(cli, re.sub(r"google-bert/\S+", str(model), block))


def test_from_long_documents_to_a_saved_model(cli, checkout, tiny_model):
    walk_through(cli, 0, tiny_model)
    exec(blocks("walkthroughs.md", "python")[0], scope := {})
    tags = scope["tagger"].model.config.id2label.values()
    assert {tag[2:] for tag in tags} == {"", "PARTY", "DATE", "AMOUNT", "PLACE"}


def test_from_unbalanced_intents_to_a_balanced_set(cli, checkout):
    walk_through(cli, 1)
    train, dev, balanced = (
        list(csv.DictReader(Path(f"intents/{name}.csv").read_text("utf-8-sig").splitlines()))
        for name in ("train", "dev", "balanced")
    )
    assert list(Counter(row["label"] for row in balanced).values()) == [20] * 4
    assert len({row["text"] for row in balanced}) > 70
    texts = {row["id"]: row["text"] for row in train}
    assert not texts.keys() & {row["id"] for row in dev}
    for row in balanced:
        [source] = json.loads(row["source_ids"])
        assert row["text"].count(" not") >= texts[source].count(" not")


def test_from_articles_to_epochs_that_fit(cli, checkout, tiny_model, datasets):
    walk_through(cli, 2, tiny_model)
    tokenizer = pytest.importorskip("transformers").AutoTokenizer.from_pretrained(tiny_model)

    def lengths(rows):
        return [len(tokenizer.encode(row["question"], row["context"])) for row in rows]

    sources = {row["id"]: row for row in read_jsonl(Path("articles/train.jsonl"))}
    rows = datasets.load_dataset("epochs", "epoch-003", split="train").to_list()
    assert max(lengths(rows)) <= 384 < min(lengths(sources.values()))
    check_rows("qa", "mosaic", rows, sources)
