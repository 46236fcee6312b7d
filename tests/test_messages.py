import ast
import pickle
import re
from pathlib import Path

import pytest

from augment_core.base.errors import DataError, Message, Option, UsageError, choose, require
from support import ROOT
from textmosaic.flags.keywords import in_keywords


@pytest.mark.parametrize(
    ("option", "as_flag", "as_keyword"),
    [
        (Option("--lang"), "--lang", "`lang`"),
        (Option("--on-error", "skip"), "--on-error skip", 'on_error="skip"'),
        (Option("--never-seen", 3), "--never-seen 3", "never_seen=3"),
        (Option("--overwrite", True), "--overwrite", "overwrite=True"),
        (Option("--shuffle", False), "--no-shuffle", "shuffle=False"),
        (Option("-o", Path("my out")), "-o 'my out'", 'output="my out"'),
        (Option("--plugin", ["a", "b"]), "--plugin a --plugin b", 'plugins=["a", "b"]'),
        (Option("--column", "text=a=b"), "--column text=a=b", 'columns={"text": "a=b"}'),
        (
            Option("--column", {"text": 2, "label": "é"}),
            "--column text=2 --column 'label=é'",
            'columns={"text": 2, "label": "é"}',
        ),
    ],
)
def test_an_option_is_spelt_for_whoever_reads_it(option, as_flag, as_keyword):
    message = Message("Give ", option, ".")
    assert (message, in_keywords(message)) == (f"Give {as_flag}.", f"Give {as_keyword}.")


def test_options_survive_being_passed_on():
    hints = Message(" or ").join([Option("--fast", True), Message("a lower ", Option("--rate"))])
    error = DataError("a.csv: ", UsageError("try " + hints + "."), " ", KeyError(3))
    error = pickle.loads(pickle.dumps(error))  # as from a worker
    assert str(error) == "a.csv: try --fast or a lower --rate. 3"
    assert in_keywords(error.message) == "a.csv: try fast=True or a lower `rate`. 3"


def test_the_helpers_take_options():
    with pytest.raises(UsageError) as unknown:
        choose(Option("--hue"), "rod", ["red"])
    with pytest.raises(UsageError) as missing:
        require("no_such_module", "paint", Option("--hue"))
    assert in_keywords(unknown.value.message).startswith("Unknown `hue` 'rod'.")
    assert in_keywords(missing.value.message).startswith("`hue` needs")


def texts_in(node):
    """The string literals, less docstrings and the help of settings."""
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return
    if isinstance(node, ast.Call) and ast.unparse(node.func) in ("setting", "re.compile"):
        return
    if isinstance(node, ast.JoinedStr):
        yield "".join(part.value if isinstance(part, ast.Constant) else "x" for part in node.values)
    elif isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
    else:
        for child in ast.iter_child_nodes(node):
            yield from texts_in(child)


def flags_in_sentences(source):
    """A command to type, in backticks, may have flags. So may a string that is only a flag."""
    sentences = (re.sub(r"(?s)`+.*?`+", "", text) for text in texts_in(ast.parse(source)))
    return [
        text for text in sentences if " " in text and re.search(r"(?<![^\s(])(--\w|-o\b)", text)
    ]


def test_the_core_names_no_flag_as_plain_text():
    assert flags_in_sentences('f("Give --lang."); f(f"{a}: --{b}"); f(Option("--lang"))') == [
        "Give --lang.",
        "x: --x",
    ]
    sources = {path: path.read_text("utf-8") for path in (ROOT / "augment_core").rglob("*.py")}
    found = {path: flags_in_sentences(source) for path, source in sources.items()}
    assert {path: texts for path, texts in found.items() if texts} == {}
