"""What -o may name: never an input, but a link, a pipe or a device."""

import errno
import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from augment_core.output.single_file import is_held
from support import COMMAND, SAMPLES, files_in, read_jsonl

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's links and pipes")

FLAGS = ("--task", "qa", "--method", "mosaic")
RUN = ("augment", SAMPLES / "qa_flat.jsonl", *FLAGS)
REFUSED = "inputs are never overwritten"


@pytest.mark.parametrize("name", ["train.jsonl", "test.jsonl", "../linked.jsonl"])
def test_no_file_of_an_input_folder_is_overwritten(name, cli, datasets, tmp_path):
    (folder := tmp_path / "data").mkdir()
    for path in (folder / "train.jsonl", folder / "test.jsonl", tmp_path / "linked.jsonl"):
        shutil.copy(SAMPLES / "qa_flat.jsonl", path)
    (folder / "validation.jsonl").symlink_to(tmp_path / "linked.jsonl")
    assert REFUSED in cli("augment", folder, *FLAGS, "-o", folder / name, "--overwrite").err
    assert REFUSED in cli("preview", folder, *FLAGS, "--html", folder / name).err
    assert (folder / name).read_bytes() == (SAMPLES / "qa_flat.jsonl").read_bytes()


def test_our_own_folder_as_input_keeps_its_manifest(cli, tmp_path):
    cli(*RUN, "-o", tmp_path)
    again = ("augment", tmp_path, *FLAGS, "-o", tmp_path / "manifest.json", "--overwrite")
    assert REFUSED in cli(*again).err


@pytest.mark.parametrize(
    ("content", "flags"),
    [
        ("big\tlarge\n", ("--method", "sr:synonyms={}")),
        ("O\nB-PER\n", ("--method", "none", "--labels", "{}")),
    ],
)
def test_a_file_that_a_setting_names_is_not_overwritten(content, flags, cli, tmp_path):
    (table := tmp_path / "table.tsv").write_text(content)
    (source := tmp_path / "in.conll").write_text("Ada B-PER\nwrote O\n")
    given = (source, "--task", "ner", *(flag.format(table) for flag in flags))
    assert REFUSED in cli("augment", *given, "-o", table, "--overwrite").err
    assert REFUSED in cli("preview", *given, "--html", table).err
    assert table.read_text() == content


def test_ensemble_spares_its_gold_folder_and_writes_through_a_link(cli, datasets, tmp_path):
    (gold := tmp_path / "gold").mkdir()
    shutil.copy(SAMPLES / "qa_flat.jsonl", gold / "train.jsonl")
    answers = {row["id"]: "bees" for row in read_jsonl(gold / "train.jsonl")}
    (model := tmp_path / "a.json").write_text(json.dumps(answers))
    assert REFUSED in cli("ensemble", model, model, "--gold", gold, "-o", gold / "train.jsonl").err
    (link := tmp_path / "link.json").symlink_to("merged.json")
    assert cli("ensemble", model, model, "-o", link).code == 0
    assert json.loads((tmp_path / "merged.json").read_text()) == answers


def test_a_link_is_written_through(cli, tmp_path):
    (link := tmp_path / "link.jsonl").symlink_to("far/away")
    assert cli(*RUN, "-o", link).code == 0
    assert "--overwrite" in cli(*RUN, "--seed", 1, "-o", link).err
    assert cli(*RUN, "--seed", 1, "-o", link, "--overwrite").code == 0
    assert link.is_symlink()
    assert files_in(tmp_path / "far") == {"away": cli(*RUN, "--seed", 1).out.encode()}


@pytest.mark.parametrize("name", ["link", "link/deeper"])
def test_a_dangling_link_becomes_the_folder(name, cli, tmp_path):
    (tmp_path / "link").symlink_to("far/away")
    assert cli(*RUN, "-o", tmp_path / name).code == 0
    assert (tmp_path / "link").is_symlink()
    assert cli("validate", tmp_path / name).code == 0


@pytest.mark.parametrize(
    ("link", "leads_to", "output"),
    [("a", "a", "a"), ("a.jsonl", "a.jsonl", "a.jsonl"), (".textmosaic", "nowhere", ".")],
)
def test_a_link_that_leads_nowhere_is_an_error(link, leads_to, output, cli, tmp_path):
    (tmp_path / link).symlink_to(leads_to)
    result = cli(*RUN, "-o", tmp_path / output)
    assert (result.code, link in result.err) == (1, True)
    assert (tmp_path / link).is_symlink()


@pytest.mark.parametrize("name", ["pipe", "pipe.jsonl", "pipe.parquet", "pipe.xlsx"])
def test_a_pipe_is_written_through(name, cli, tmp_path):
    os.mkfifo(pipe := tmp_path / name)
    plain = tmp_path / f"plain{pipe.suffix or '.jsonl'}"
    cli(*RUN, "-o", plain)
    writer = os.open(pipe, os.O_RDWR)  # so that the reader ends even if the run never opens it
    with pipe.open("rb") as reader, ThreadPoolExecutor() as threads:
        read = threads.submit(reader.read)
        try:
            code = cli(*RUN, "-o", pipe).code
        finally:
            os.close(writer)
        assert (code, read.result()) == (0, plain.read_bytes())
    assert pipe.is_fifo()


def test_dev_stdout_adds_to_a_redirected_file(cli, tmp_path):
    (path := tmp_path / "log").write_text("before\n")
    with path.open("a") as log:
        subprocess.run([*COMMAND, *RUN, "-o", "/dev/fd/1"], stdout=log, check=True)
    assert path.read_text() == "before\n" + cli(*RUN).out


@pytest.mark.parametrize("name", ["a.jsonl", "folder"])
def test_no_lock_is_left_where_a_held_one_cannot_be_removed(name, cli, tmp_path, monkeypatch):
    unlink = Path.unlink

    def as_on_windows(path, missing_ok=False):
        if path.is_file() and path.name.endswith((".lock", "gate")) and is_held(path):
            raise PermissionError(errno.EACCES, "The file is being used by another process")
        unlink(path, missing_ok)

    monkeypatch.setattr(Path, "unlink", as_on_windows)
    assert cli(*RUN, "-o", tmp_path / name).code == 0
    assert list(tmp_path.rglob(".*")) == []
