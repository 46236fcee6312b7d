"""What a run may do to a folder that already holds something."""

import json
import shutil

import pytest

from support import ROOT, SAMPLES, files_in, overriding

RUN = (
    "augment",
    SAMPLES / "qa_squad.json",
    "--task",
    "qa",
    "--method",
    "mosaic",
    "--epochs",
    2,
    "--shard-size",
    7,
)


@pytest.fixture
def out(cli, tmp_path):
    assert cli(*RUN, "-o", tmp_path / "out").code == 0
    return tmp_path / "out"


def test_the_layout(out):
    shards = [
        f"epoch-00{epoch}/shard-0000{number}.arrow" for epoch in (0, 1) for number in (0, 1, 2)
    ]
    assert set(files_in(out)) == {"README.md", "manifest.json", "epoch-000", "epoch-001", *shards}
    manifest = json.loads((out / "manifest.json").read_text())
    assert [(shard["path"], shard["rows"]) for shard in manifest["shards"]] == list(
        zip(shards, [7, 7, 4] * 2, strict=True)
    )
    assert (manifest["format_version"], manifest["counts"]["rows"]) == (1, 36)


def test_the_same_command_mends_only_what_is_damaged(cli, out):
    whole = files_in(out)
    assert cli(*RUN, "-o", out, "--json").json["reused_shards"] == 6
    (out / "epoch-000/shard-00001.arrow").unlink()
    (out / "epoch-001/shard-00000.arrow").write_bytes(
        whole["epoch-001/shard-00000.arrow"].swapcase()
    )
    assert cli(*RUN, "-o", out, "--json").json["reused_shards"] == 4
    assert files_in(out) == whole


def test_other_settings_or_input_need_overwrite(cli, out, tmp_path):
    whole = files_in(out)
    changed = tmp_path / "qa_squad.json"
    changed.write_text(RUN[1].read_text().replace("Who lays", "Who makes"))
    for command, cause in (
        ((*RUN, "--seed", 1), "seed was 42"),
        (("augment", changed, *RUN[2:]), "other input"),
    ):
        result = cli(*command, "-o", out)
        assert result.code == 1
        assert cause in result.err
        assert "--overwrite" in result.err
        assert files_in(out) == whole


def test_overwrite_removes_our_files_and_no_others(cli, out, tmp_path):
    mine = {"notes.txt": b"keep", "epoch-001/notes.txt": b"keep"}
    for name, content in mine.items():
        (out / name).write_bytes(content)
    other = overriding(RUN, "--epochs", 1, "--format", "jsonl")
    assert cli(*other, "-o", out, "--overwrite").code == 0
    cli(*other, "-o", tmp_path / "fresh")
    assert files_in(out) == files_in(tmp_path / "fresh") | mine | {"epoch-001": None}


@pytest.mark.parametrize("name", ["README.md", "manifest.json", "epoch-000/shard-00009.arrow"])
def test_a_strangers_file_is_never_replaced(name, cli, tmp_path):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    before = files_in(tmp_path)
    assert "in the way" in cli(*RUN, "-o", tmp_path, "--overwrite").err
    assert files_in(tmp_path) == before


def test_a_manifest_cannot_point_outside_its_folder(cli, out, tmp_path):
    (tmp_path / "precious").write_text("mine")
    manifest = json.loads((out / "manifest.json").read_text())
    (out / "manifest.json").write_text(json.dumps(manifest | {"files": ["../precious"]}))
    assert "damaged" in cli("validate", out).out
    assert cli(*RUN, "-o", out, "--overwrite").code == 0
    assert (tmp_path / "precious").exists()


def test_inputs_are_never_overwritten(convert, out, tmp_path):
    source = shutil.copy(SAMPLES / "qa_flat.jsonl", tmp_path / "in.jsonl")
    (tmp_path / "link.jsonl").symlink_to(source)
    before = files_in(tmp_path)
    for given, target in ((source, source), (tmp_path / "link.jsonl", source), (out, out)):
        assert (
            "inputs are never overwritten" in convert(given, "qa", "-o", target, "--overwrite").err
        )
    assert files_in(tmp_path) == before


def test_a_single_file_is_replaced_only_on_request(cli, tmp_path):
    (path := tmp_path / "a.jsonl").write_text("mine")
    assert "Choose another -o, or add --overwrite" in cli(*RUN, "-o", path).err
    assert files_in(tmp_path) == {"a.jsonl": b"mine"}
    cli(*RUN, "-o", path, "--overwrite")
    assert path.read_text() == cli(*RUN).out


@pytest.mark.parametrize("flags", [(), ("--overwrite",)])
def test_ranks_in_any_order_give_the_same_bytes(flags, cli, out, tmp_path):
    shared = tmp_path / "shared"
    if flags:
        cli(*RUN, "--seed", 1, "-o", shared)
    for rank in (2, 7, 0, 2, 1, 3, 4, 6):
        assert cli(*RUN, "-o", shared, "--rank", rank, "--world-size", 8, *flags).code == 0
        assert not (shared / "manifest.json").exists()
    assert cli("validate", shared).code == 1
    for rank in (5, 7):
        assert cli(*RUN, "-o", shared, "--rank", rank, "--world-size", 8, *flags).code == 0
        assert files_in(shared) == files_in(out)


@pytest.mark.parametrize(
    "folder", sorted((ROOT / "tests/stored").glob("format-*")), ids=lambda path: path.name
)
def test_folders_of_every_format_version_still_open(folder, cli, convert, datasets):
    assert cli("validate", folder).code == 0
    loaded = datasets.load_dataset(str(folder), split="train")
    assert [row["context"] for row in convert(folder, "qa").rows] == list(loaded["context"])


def test_a_newer_format_is_refused(cli, out):
    manifest = json.loads((out / "manifest.json").read_text())
    (out / "manifest.json").write_text(json.dumps(manifest | {"format_version": 99}))
    assert "newer textmosaic" in cli("validate", out).err
