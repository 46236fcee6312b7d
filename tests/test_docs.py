"""The manual agrees with the code."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support import ROOT, SAMPLES, files_in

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


def test_the_page_on_configs_runs(cli, checkout):
    Path("run.toml").write_text(blocks("config.md", "toml")[0])
    run_commands(cli, "".join(blocks("config.md", "sh")))
    assert files_in(Path("again")) == files_in(Path("out"))


def test_the_python_page_runs(checkout, datasets, capsys):
    for code in blocks("python.md", "python"):
        if "transformers" not in code:  # those are for test_trainer.py
            exec(code, {})
    assert "40 ['negative', 'positive']\n32 2\n" in capsys.readouterr().out
