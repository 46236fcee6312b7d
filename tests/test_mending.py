"""Running a command again on its folder: after damage, after edits, and in a later release."""

import json
import shutil

import pyarrow as pa
import pytest

from augment_core.output.card import mended_card
from support import ROOT, SAMPLES, files_in, overriding

RUN = ("augment", SAMPLES / "qa_squad.json", "--task", "qa", "--method", "mosaic", "--epochs", 2)
STORED_RUN = (*RUN, "--sample", 4)  # what wrote tests/stored/format-1

DAMAGE = {
    "empty": lambda content: b"",
    "zeros": lambda content: bytes(len(content)),
    "cut early": lambda content: content[:12],
    "cut in half": lambda content: content[: len(content) // 2],
    "cut late": lambda content: content[:-30],
    "noise": lambda content: b"\xfe\x81 \xc3",
}


@pytest.fixture
def out(cli, tmp_path):
    assert cli(*RUN, "-o", tmp_path / "out").code == 0
    return tmp_path / "out"


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(ROOT / "tests/stored/format-1", tmp_path / "stored")


@pytest.mark.parametrize("file_format", ["arrow", "jsonl", "parquet"])
def test_datasets_does_not_serve_a_replaced_run_from_its_cache(
    file_format, cli, datasets, tmp_path
):
    out = str(tmp_path / "out")
    for seed in (1, 2):
        cli(*RUN, "--seed", seed, "-o", out, "--format", file_format, "--overwrite")
        rows = cli(*RUN, "--seed", seed).rows
        assert datasets.load_dataset(out, split="train").to_list() == rows
        assert datasets.load_dataset(out, "epoch-000", split="train").to_list() == rows[:18]


@pytest.mark.parametrize(
    ("name", "damage"),
    [*(("manifest.json", one) for one in DAMAGE), ("README.md", "empty"), ("README.md", "zeros")],
)
@pytest.mark.parametrize("file_format", ["arrow", "squad"])
def test_damage_fails_validate_and_a_rerun_mends_it(file_format, name, damage, cli, tmp_path):
    command = (*RUN, "--format", file_format, "-o", tmp_path)
    cli(*command)
    whole = files_in(tmp_path)
    (tmp_path / name).write_bytes(DAMAGE[damage](whole[name]))
    result = cli("validate", tmp_path, "--json")
    assert result.code == 1
    assert name in result.json["problems"][0]["message"]
    assert cli(*command).code == 0
    assert files_in(tmp_path) == whole


def test_a_power_cut_that_empties_everything_is_mended(cli, out):
    whole = files_in(out)
    for name in ("manifest.json", "README.md", "epoch-001/shard-00000.arrow"):
        (out / name).write_bytes(b"")
    assert cli(*RUN, "-o", out).code == 0
    assert files_in(out) == whole


@pytest.mark.parametrize("other", [("--seed", 7), ("--epochs", 1), ("--format", "jsonl")])
def test_a_damaged_manifest_does_not_let_another_run_replace_the_shards(other, cli, out, tmp_path):
    (out / "manifest.json").write_text("{}")
    before = files_in(out)
    assert "--overwrite" in cli(*overriding(RUN, *other), "-o", out).err
    assert files_in(out) == before
    assert cli(*overriding(RUN, *other), "-o", out, "--overwrite").code == 0
    cli(*overriding(RUN, *other), "-o", tmp_path / "fresh")
    assert files_in(out) == files_in(tmp_path / "fresh")


@pytest.mark.parametrize("lost", [None, "epoch-001/shard-00000.arrow", "manifest.json"])
def test_an_edited_card_stays_until_overwrite(lost, cli, out):
    card = out / "README.md"
    ours = card.read_text()
    edited = ours.replace("---\n", "---\nlicense: mit  # checked\n", 1) + "\nAsk Noor first.\n"
    card.write_text(edited)
    assert cli("validate", out).code == 0
    if lost:
        (out / lost).write_bytes(b"")
    assert cli(*RUN, "-o", out).code == 0
    assert card.read_text() == edited
    cli(*RUN, "-o", out, "--overwrite")
    assert card.read_text() == ours


@pytest.mark.parametrize("header", ["", "---\nlicense: mit\n---\n", "---\nconfigs: [\n---\n"])
def test_a_card_that_lost_its_epochs_gets_them_back_and_keeps_the_rest(header, cli, datasets, out):
    card = out / "README.md"
    card.write_text(f"{header}# Our bees\n")
    assert "load_dataset cannot" in cli("validate", out).out
    assert cli(*RUN, "-o", out).code == 0
    assert set(f"{header}# Our bees".splitlines()) <= set(card.read_text().splitlines())
    assert cli("validate", out).code == 0
    assert len(datasets.load_dataset(str(out), "epoch-001", split="train")) == 18


def test_a_whole_folder_of_the_first_release_stays_until_overwrite(cli, stored, tmp_path):
    before = files_in(stored)
    result = cli(*STORED_RUN, "-o", stored, "--json")
    assert (result.code, result.json["reused_shards"], result.json["rows"]) == (0, 2, 8)
    assert files_in(stored) == before
    assert "seed was 42" in cli(*STORED_RUN, "--seed", 1, "-o", stored).err
    cli(*STORED_RUN, "-o", stored, "--overwrite")
    cli(*STORED_RUN, "-o", tmp_path / "fresh")
    assert files_in(stored) == files_in(tmp_path / "fresh")


def as_of_an_earlier_release(folder):
    """With another version, and without one of today's settings."""
    manifest = json.loads((folder / "manifest.json").read_text())
    manifest["versions"]["textmosaic"] = "0.0.9"
    del manifest["settings"]["keep_original"]
    (folder / "manifest.json").write_text(json.dumps(manifest))


def test_a_setting_that_a_release_lacked_counts_as_its_default(cli, out):
    as_of_an_earlier_release(out)
    assert "textmosaic 0.0.9" in cli(*RUN, "-o", out).err
    assert "keep_original was False" in cli(*RUN, "--keep-original", "-o", out).err


def test_shards_of_two_versions_never_mix(cli, out):
    whole = files_in(out)
    as_of_an_earlier_release(out)
    (out / "epoch-001/shard-00000.arrow").unlink()
    assert cli(*RUN, "-o", out, "--json").json["reused_shards"] == 0
    assert files_in(out) == whole

    as_of_an_earlier_release(out)
    (out / "epoch-001/shard-00000.arrow").unlink()
    (out / "epoch-000/shard-00000.arrow").write_bytes(b"rows that this version does not make")
    assert "other versions. Choose another -o" in cli(*RUN, "-o", out).err


def test_the_card_names_the_language_model(cli, out):
    manifest = json.loads((out / "manifest.json").read_text())
    step = {"method": "rewrite", "model": "<b>\n# tiny", "accepted": 9, "rejected": {"same": 2}}
    manifest["settings"]["model_steps"] = [step]
    card = mended_card(out / "nowhere", manifest, pa.schema({"text": pa.string()})).decode()
    assert "\n    rewrite by <b>\\n# tiny: 9 candidates accepted, 2 not\n" in card
    assert "`model_written`" in card
