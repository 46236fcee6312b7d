"""A flag that is given twice adds up, or is refused."""

import json
from pathlib import Path

import pytest
import typer

import textmosaic
from support import SAMPLES, write_jsonl
from textmosaic.app import _app_for
from textmosaic.commands import COMMANDS

COPY = ("augment", SAMPLES / "classification.csv", "--task", "classification", "--method", "none")
ROWS = [{"text": "please do not close my savings account today", "label": "a"}]
DELETE_ALL = ("augment", "rows.jsonl", "--task", "classification", "--method", "rd:alpha=1")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_jsonl(Path("rows.jsonl"), ROWS)
    Path("words.txt").write_text("savings account\nsetup.txt\n")


@pytest.mark.parametrize("command", COMMANDS)
def test_no_flag_that_takes_one_value_takes_two(command, cli):
    for one in typer.main.get_command(_app_for([command])).commands[command].params:
        if one.secondary_opts:
            twice = (one.opts[0], one.secondary_opts[0])
        elif one.param_type_name == "option" and not (one.multiple or one.is_flag):
            twice = (one.opts[0], 1, one.opts[-1], 2)
        else:
            continue
        result = cli(command, *twice)
        assert (result.code, "contradict" in result.err) == (2, True), twice


def test_the_same_value_twice_is_no_contradiction(cli):
    once = ("--seed", 3, "--no-shuffle", "--column", "text=text", "-q")
    assert cli(*COPY, *once, *once).rows == cli(*COPY, *once).rows


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--seed=1", "--seed", 2), "--seed 1 and --seed 2"),
        (("--shuffle", "--no-shuffle"), "--shuffle and --no-shuffle"),
        (("--column", "text=a", "--column", "Text=b"), "--column text=a and --column text=b"),
    ],
)
def test_the_refusal_shows_both_values(flags, message, cli):
    result = cli(*COPY, *flags)
    assert (result.code, result.out, message in result.err) == (2, "", True)


def test_a_step_takes_an_option_once(cli):
    assert "alpha twice" in cli(*COPY[:-1], "rd:alpha=0.1,Alpha=0.9").err


@pytest.mark.parametrize(
    "flags",
    [
        ("--protect", "negations", "--protect", "savings account"),
        ("--protect", "negations, words.txt"),
        ("--protect", "words.txt", "--protect", "never,not"),
    ],
)
def test_protected_words_add_up(flags, cli):
    assert cli(*DELETE_ALL, *flags).rows[0]["text"] == "not savings account"


def test_a_list_of_protected_words_may_name_a_file():
    protect = ("negations", Path("words.txt"), "close, today")
    [row] = textmosaic.augment(ROWS, task="classification", method="rd:alpha=1", protect=protect)
    assert row["text"] == "not savings account"


def test_a_file_among_protected_words_must_exist_and_is_never_replaced(cli):
    assert "gone.txt cannot be read" in cli(*DELETE_ALL, "--protect", "not,gone.txt").err
    previewed = cli("preview", *DELETE_ALL[1:], "--protect", "not,words.txt", "--html", "words.txt")
    assert (previewed.code, Path("words.txt").read_text()[:7]) == (1, "savings")


def test_a_manifests_protected_words_name_no_file(cli):
    cli(*DELETE_ALL, "--protect", "words.txt", "-o", "first/")
    Path("setup.txt").write_text("please")
    assert cli("augment", "--config", "first", "-o", "second/").code == 0
    settings = json.loads(Path("second/manifest.json").read_text())["settings"]
    assert settings["protect"] == ["savings account", "setup.txt"]
