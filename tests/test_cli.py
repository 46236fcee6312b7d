import os
import pty
import subprocess
import sys

import pytest

import textmosaic
from support import COMMAND, SAMPLES, overriding, run_process, write_jsonl
from textmosaic.commands import COMMANDS

QA = ("augment", SAMPLES / "qa_flat.jsonl", "--task", "qa", "--method")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((*QA, "mosiac"), "Did you mean 'mosaic'?"),
        ((*QA, "xrd:alhpa=1"), "Did you mean 'alpha'?"),
        ((*QA, "xrd:alpha=2"), "from 0 to 1"),
        ((*QA, "xrd:alpha=nan"), "from 0 to 1"),
        ((*QA, "mosaic:tiles=1"), "from 2 to 32"),
        ((*QA, "mosaic+"), "Unknown method ''"),
        ((*QA, "mention-replace"), "only ner"),
        (overriding((*QA, "crop"), "--task", "summarization"), "may back its summary"),
        (overriding((*QA, "concat"), "--task", "classification"), "labels may differ"),
        (overriding((*QA, "none"), "--task", "nre"), "Did you mean 'ner'?"),
        ((*QA, "none", "--epoch", 2), "--epochs"),
        ((*QA, "none", "--epochs", 0), "--epochs"),
        ((*QA, "none", "--sample", "0.4"), "40%"),
        ((*QA, "none", "--format", "conll"), "--task ner"),
        ((*QA, "none", "--format", "parquet", "-o", "a.jsonl"), ".parquet"),
        ((*QA, "none", "--column", "context"), "ROLE=NAME"),
        ((*QA, "none", "--column", "contxt=a"), "Did you mean 'context'?"),
        ((*QA, "none", "--encoding", "rot13"), "--encoding"),
        ((*QA, "none", "--rank", 2, "--world-size", 2, "-o", "out"), "--world-size"),
        ((*QA, "none", "--ray", "auto"), "-o FOLDER"),
        ((*QA, "none", "--tokenizer", "missing.json"), "--tokenizer"),
        ((*QA, "xrd", "--lang", "zz"), "--lang"),
        ((*QA, "xrd", "--spacy-model", "missing_model"), "--spacy-model"),
        (("validate", SAMPLES / "ner.conll"), "--task"),
    ],
)
def test_bad_usage_exits_with_2_and_says_what_to_do(arguments, message, cli):
    result = cli(*arguments)
    assert (result.code, result.out) == (2, "")
    assert message in result.err


def test_a_missing_file_exits_with_1(cli):
    result = cli("augment", "nope.json", "--task", "qa", "--method", "none")
    assert (result.code, result.err) == (1, "Error: nope.json: no such file or folder.\n")


def test_names_ignore_case(cli):
    assert cli(*QA, "Simple-xRI:Alpha=1").rows == cli(*QA, "simple-xri:alpha=1.0").rows


def test_version_and_methods(cli):
    assert cli("--version").out == f"textmosaic {textmosaic.__version__}\n"
    listed = {method["name"]: method for method in cli("methods", "--json").json}
    assert listed["xri"]["options"] == {"alpha": 0.5, "n": 3, "partners": "careful", "p": 1}
    assert listed["crop"]["tasks"] == ["qa", "ner", "classification"]
    assert all(name in cli("methods").out for name in listed)


def test_a_terminal_on_stdin_is_not_waited_for():
    _, terminal = pty.openpty()
    result = run_process("augment", "--task", "qa", "--method", "none", stdin=terminal)
    assert (result.code, result.err) == (2, "Error: No input. Name a file, or pipe data in.\n")


def test_only_a_terminal_gets_a_progress_bar(cli, tmp_path):
    assert "━" not in cli(*QA, "mosaic", "-o", tmp_path / "a").err
    screen, terminal = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "PYTHONUTF8": "1"}
    subprocess.run(
        [*COMMAND, *QA, "mosaic", "-o", tmp_path / "b"],
        stderr=terminal,
        env=environment,
        check=True,
    )
    assert "━" in os.read(screen, 65536).decode(errors="ignore")


def test_a_small_job_imports_nothing_heavy(tmp_path):
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], *QA, "mosaic", "-o", tmp_path]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "pyarrow" in imported
    assert not imported & {"spacy", "datasets", "torch", "ray", "tokenizers", "openai", "openpyxl"}
    assert not imported & {"augment_core.trial", "augment_core.scoring", "augment_core.checking"}


def test_quiet_leaves_only_results_warnings_and_errors(cli, tmp_path):
    loud, quiet = cli(*QA, "mosaic"), cli(*QA, "mosaic", "-q")
    assert (quiet.out, quiet.err) == (loud.out, "")
    assert "Wrote" in cli(*QA, "mosaic").err
    assert "cannot fit" in cli(*QA, "none", "--max-length", 5, "--quiet").err
    path = write_jsonl(tmp_path / "a.jsonl", [{"text": "Fine.", "label": "a"}, {"label": "b"}])
    flags = ("augment", path, "--task", "classification", "--method", "none", "-q")
    assert cli(*flags).err.startswith("Error:")
    [warning] = cli(*flags, "--on-error", "skip").err.splitlines()
    assert "Skipped 1 bad record" in warning
    assert all("--quiet" in cli(command, "--help").out for command in COMMANDS)
