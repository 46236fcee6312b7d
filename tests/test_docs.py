"""The manual agrees with the code."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path
from unittest import mock

import openpyxl
import pytest

from augment_core.methods import plugins
from checks import check_rows
from mock_llm import llm, reply_cache  # noqa: F401
from support import ROOT, SAMPLES, files_in, read_jsonl
from textmosaic.commands import COMMANDS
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
    printed = capsys.readouterr().out
    assert "'answer_start': [" in printed and printed.count("\n16 [") == 3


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


@pytest.fixture(scope="module")
def tiny_encoder(tiny_model):
    """The tiny model as a sentence encoder, which is the kind that the README's classifier has."""
    folder = tiny_model.with_name("encoder")
    encoder = pytest.importorskip("sentence_transformers").SentenceTransformer(str(tiny_model))
    encoder.save(str(folder), create_model_card=False)
    return folder


def with_flags(block, command, *flags):
    return block.replace(f"textmosaic {command} ", f"textmosaic {command} {shlex.join(flags)} ")


def readme_commands(number):
    return re.sub(r"(?m)^(pip .*|make .*|)\n", "", blocks("../README.md", "sh")[number])


def test_the_readme_lists_every_command_and_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    table = readme.partition("## Commands")[2].partition("The plain install")[0]
    assert set(re.findall(r"`(\w+)`", table)) == set(COMMANDS)
    linked = re.findall(r"docs/([\w-]+\.md)", readme.partition("## Manual")[2])
    assert sorted(linked) == [page.name for page in PAGES[1:]]


def test_the_readme_augments(cli, checkout, datasets):
    run_commands(cli, readme_commands(0))
    assert len(datasets.load_dataset("out", "epoch-003", split="train")) > 0


def test_the_readme_goes_from_a_few_labels_to_labelled_text(cli, checkout, tiny_encoder):
    block = with_flags(readme_commands(1), "train", "--model", str(tiny_encoder))
    trained, _ = run_commands(cli, block)
    assert "48 examples and 12 unlabelled texts" in trained.err
    rows = read_jsonl(Path("labelled.jsonl"))
    texts = [path.read_text() for path in sorted(Path("sample_data/inbox").iterdir())]
    assert [row["text"] for row in rows] == texts
    intents = {"refund", "track_order", "cancel_order", "change_address"}
    assert all(row["label"] in intents and row["model_labelled"] for row in rows)


def walk_through(number):
    """The shell blocks of one walk-through."""
    text = (ROOT / "docs/walkthroughs.md").read_text(encoding="utf-8")
    return re.findall(r"```sh\n(.*?)```", text.split("\n## ")[number], re.S)


def test_the_loop_learns_from_corrections_of_either_kind(cli, checkout, tiny_model):
    quick = ("--model", str(tiny_model), "--epochs", "1", "--min-steps", "2")
    start, to_studio, from_studio, to_editor, from_editor, finish = (
        with_flags(block, "train", *quick) for block in walk_through(1)
    )

    def learnt_from(block):
        run_commands(cli, block)
        note = json.loads(Path("tagger/textmosaic-run.json").read_text())
        return note["examples"], set(note["head"]["labels"]) - {"PER", "ORG", "LOC"}

    assert learnt_from(start) == (32, set())
    assert len(read_jsonl(Path("labelled.jsonl"))) == 24
    run_commands(cli, to_studio + to_editor)

    # Each correction brings a type of its own, which shows that it was read.
    tasks = json.loads(Path("review.json").read_text())
    for task in tasks:
        word = task["data"]["text"].split()[0]
        value = {"start": 0, "end": len(word), "text": word, "labels": ["STUDIO"]}
        result = {"from_name": "label", "to_name": "text", "type": "labels", "value": value}
        task["annotations"] = [{"result": [result]}]
    Path("corrected.json").write_text(json.dumps(tasks))
    assert learnt_from(from_studio) == (40, {"STUDIO"})

    untagged = re.sub(r"\t\S+", "\tO", Path("review.conll").read_text())
    Path("review.conll").write_text(untagged.replace("\tO", "\tB-EDITOR", 1))
    assert learnt_from(from_editor) == (40, {"EDITOR"})

    run_commands(cli, finish)
    assert len(read_jsonl(Path("final.jsonl"))) == 24


def test_classes_can_be_corrected_in_a_spreadsheet(cli, checkout, tiny_encoder):
    first = "sample_data/classification_intents.csv"
    flags = ("--task", "classification", "--model", tiny_encoder, "-o", "model", "--overwrite")
    cli("train", first, *flags)
    cli("label", "sample_data/inbox", "--model", "model", "--least-sure", 4, "-o", "review.xlsx")
    book = openpyxl.load_workbook("review.xlsx")
    assert [cell.value for cell in book.active[1]][3:] == ["confidence", "model_labelled"]
    book.active.delete_cols(5)
    book.active["B2"] = "question"
    book.save("review.xlsx")
    facts = cli("train", first, "review.xlsx", *flags, "--json").json
    assert facts["examples"] == 52 and "question" in facts["labels"]


def test_only_the_names_that_were_kept_are_used(cli, checkout, llm):  # noqa: F811
    grow, cut, use = walk_through(2)
    run_commands(cli, with_flags(grow, "preview", *llm.flags))  # a tiny model knows no names
    subprocess.run(cut, shell=True, check=True)
    run_commands(cli, use)
    grown, kept = (
        [line.split("\t") for line in Path(name).read_text().splitlines()]
        for name in ("names.tsv", "best.tsv")
    )
    assert Counter(kind for kind, _ in kept) == {"PER": 25, "ORG": 25, "LOC": 25}
    sentences = Path("more.conll").read_text().strip().split("\n\n")
    words = " ".join(sentences).split()[::2]
    used = [pair for pair in grown if f" {pair[1]} " in f" {' '.join(words)} "]
    assert len(sentences) == 320 and len(grown) > len(kept) >= len(used) > 25
    assert all(pair in kept for pair in used)


@pytest.fixture
def tokenizer(cli, checkout, tiny_model, datasets):
    """The tiny model's tokenizer, after the QA walk-through has written its epochs."""
    split, augment, _ = walk_through(3)
    run_commands(cli, split + re.sub(r"distilbert/\S+", str(tiny_model), augment))
    return pytest.importorskip("transformers").AutoTokenizer.from_pretrained(tiny_model)


def test_from_articles_to_epochs_that_fit(tokenizer, datasets):
    def lengths(rows):
        return [len(tokenizer.encode(row["question"], row["context"])) for row in rows]

    sources = {row["id"]: row for row in read_jsonl(Path("articles/train.jsonl"))}
    rows = datasets.load_dataset("epochs", "epoch-003", split="train").to_list()
    assert max(lengths(rows)) <= 384 < min(lengths(sources.values()))
    check_rows("qa", "mosaic", rows, sources)


def test_the_qa_script_trains_on_each_answer_in_order(cli, tokenizer, tiny_model, datasets):
    pytest.importorskip("accelerate")
    [script] = blocks("walkthroughs.md", "python")
    with pytest.importorskip("watched_training").watching() as seen:
        exec(re.sub(r'distilbert/[^"]+', str(tiny_model), script), scope := {})
    trained = [
        (row["input_ids"], row["input_ids"][row["start_positions"] : row["end_positions"] + 1])
        for row in seen
    ]
    assert trained == [
        (
            tokenizer.encode(row["question"], row["context"]),
            tokenizer.encode(row["answers"]["text"][0])[1:-1],
        )
        for epoch in range(10)
        for row in datasets.load_dataset("epochs", f"epoch-{epoch:03}", split="train")
    ]

    unanswerable = {"question": "Who?", "context": "Nobody.", "answers": {"text": []}}
    assert scope["encode"](unanswerable)["end_positions"] == 0

    _, scored = run_commands(cli, walk_through(3)[2])
    asked, answered = (read_jsonl(Path(name)) for name in ("articles/dev.jsonl", "answers.jsonl"))
    assert [row["context"] for row in answered] == [row["context"] for row in asked]
    assert "f1" in scored.out


def test_the_qa_walk_through_shows_a_sound_row(cli, checkout):
    Path("row.jsonl").write_text(blocks("walkthroughs.md", "json")[0])
    assert "No problems." in cli("validate", "row.jsonl", "--task", "qa").out
