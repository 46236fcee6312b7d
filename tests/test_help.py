import re
import shlex

import pytest
import typer

from textmosaic.app import _app_for
from textmosaic.commands import COMMANDS


@pytest.fixture(autouse=True)
def small_terminal(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")


def built(command):
    return typer.main.get_command(_app_for([command])).commands[command]


@pytest.mark.parametrize("command", COMMANDS)
def test_the_first_screen_has_an_example_and_the_required_flags(command, cli):
    first = cli(command, "-h").out.rpartition("\n\n")[0]
    assert cli(command, "--help").out.startswith(first)
    assert len(first.splitlines()) <= 24
    assert re.search(rf"Example:\n  textmosaic {command}", first)
    required = [one for one in built(command).params if one.required]
    assert all((one.metavar or one.opts[0]) in first for one in required)


@pytest.mark.parametrize("command", COMMANDS)
def test_the_help_has_every_flag_within_80_columns(command, cli):
    shown = cli(command, "--help").out
    assert max(map(len, shown.splitlines())) <= 80
    assert not re.search(r"<\w+>|\x1b", shown)
    listed = re.findall(r"^  (-\S+(?: -\S+)*)", shown, re.M)
    flags = [flag for one in built(command).params for flag in (*one.opts, *one.secondary_opts)]
    expected = [flag for flag in (*flags, "-h", "--help") if flag.startswith("-")]
    assert sorted(", ".join(listed).split(", ")) == sorted(expected)


@pytest.mark.parametrize("asked", [(), *((command,) for command in COMMANDS)], ids=str)
def test_the_examples_use_flags_that_exist(asked, cli):
    shown = cli(*asked, "--help").out.replace("\\\n", "")
    examples = re.findall(r"^  (?:.* \| )?textmosaic ([^|>\n]*)", shown, re.M)
    assert examples
    for name, *arguments in map(shlex.split, examples):
        built(name).make_context(name, arguments)


def test_the_programs_help_fits_one_screen(cli):
    shown = cli("--help").out
    assert len(shown.splitlines()) <= 24
    assert all(f"\n  {command} " in shown for command in COMMANDS)


def test_trial_names_each_default_once(cli):
    shown = " ".join(cli("trial", "--help").out.split())
    assert "mosaic for qa, ner, summarization; eda for classification" in shown
    assert "deepset/roberta-base-squad2 for qa, ner; google/flan-t5-small for" in shown
