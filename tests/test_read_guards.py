"""What reading refuses or warns of, where it would otherwise go wrong in silence."""

import gzip
import json
import zipfile
import zlib

import pytest

import textmosaic
from augment_core.readers import read_records, values
from augment_core.readers.containers import csv_rows, opening
from augment_core.readers.model import Report
from augment_core.tasks import read_options
from support import SAMPLES, run_process, write_jsonl

ROW = {"text": "Ada saw Rome", "label": "a"}


@pytest.mark.parametrize("name", ["epoch", "source_ids", "text"])
def test_a_kept_column_with_one_of_our_names_gets_another(name, convert, tmp_path):
    path = write_jsonl(tmp_path / "in", [{"body": "Rain", "label": "a", name: "mine"}])
    result = convert(path, "classification", "--column", "text=body", "--keep", name)
    [row] = result.rows
    assert (row["text"], row["epoch"], row[f"input_{name}"]) == ("Rain", 0, "mine")
    assert f"kept as 'input_{name}'" in result.err


@pytest.mark.parametrize("large", [2**63 + 1, 10**30 + 1])
def test_integers_past_64_bits_keep_every_digit(large, convert, tmp_path):
    rows = [ROW | {"id": large, "meta": {"hash": large}}, ROW | {"id": 7, "meta": {"hash": 7}}]
    (tmp_path / "array").write_text(json.dumps(rows))
    for path in (write_jsonl(tmp_path / "lines", rows), tmp_path / "array"):
        assert convert(path, "classification").rows[0]["id"] == str(large)
        made = convert(path, "classification", "--keep", "meta")
        assert [row["meta"]["hash"] for row in made.rows] == [str(large), "7"]
    late = write_jsonl(tmp_path / "late", rows[1:] * 100 + rows[:1])
    assert "past 64 bits" in convert(late, "classification", "--keep", "meta").err


@pytest.mark.parametrize(
    ("name", "value", "points"),
    [
        ("links", [{"from_id": 1, "to_id": 2}], True),
        ("relations", [[0, 1]], True),
        ("cue_start", 4, True),
        ("start_year", 1990, False),
        ("votes", [1, 2], False),
    ],
)
def test_columns_that_point_into_the_text(name, value, points, convert, tmp_path):
    path = write_jsonl(tmp_path / "in", [{"text": "Ada saw Rome", "spans": [], name: value}])
    assert ("no longer matches" in convert(path, "ner", "--keep", name).err) == points
    summary = convert(path, "ner").err
    assert name in summary.replace(str(path), "")
    assert ("--keep" in summary) != points


def test_encoding_advice_puts_cp1252_first(convert, tmp_path):
    (tmp_path / "in").write_text("text,label\n“café”,a\n", "cp1252")
    assert "--encoding cp1252" in convert(tmp_path / "in", "classification").err


def test_an_explicit_format_is_obeyed(convert, tmp_path):
    path = tmp_path / "in"
    path.write_text("[\n[\n[\n" + json.dumps(ROW) + "\n")
    flags = ("--input-format", "jsonl", "--on-error", "skip")
    assert len(convert(path, "classification", *flags).rows) == 1
    path.write_text("text\tlabel\na\tb\n")
    assert convert(path, "classification", "--input-format", "csv").code == 1
    path.write_text("a\tb\tc,O\nd\te\tf,B-X\n")
    assert convert(path, "ner", "--input-format", "csv").rows[0]["tokens"] == ["a\tb\tc", "d\te\tf"]
    assert "not MRQA" in convert(SAMPLES / "qa_squad.json", "qa", "--input-format", "mrqa").err


def test_a_bug_of_ours_is_not_called_damage(monkeypatch):
    monkeypatch.setattr(csv_rows, "_as_header", None)
    with pytest.raises(TypeError):
        textmosaic.augment(SAMPLES / "classification.csv", task="classification", method="none")


def test_a_folder_with_a_card_is_read_afresh(convert, datasets, tmp_path):
    (folder := tmp_path / "set").mkdir()
    card = "---\nconfigs:\n- config_name: default\n  data_files: rows.jsonl\n---\n"
    (folder / "README.md").write_text(card)
    for label in "ab":
        write_jsonl(folder / "rows.jsonl", [ROW | {"label": label}])
        assert convert(folder, "classification").rows[0]["label"] == label


def test_our_own_folder_with_a_cut_shard_is_refused(convert, tmp_path):
    convert(SAMPLES / "qa_flat.jsonl", "qa", "-o", tmp_path, "--format", "jsonl")
    shard = tmp_path / "epoch-000/shard-00000.jsonl"
    shard.write_text(shard.read_text().partition("\n")[2])
    for path in (tmp_path, shard.parent):
        refused = convert(path, "qa")
        assert (refused.code, refused.out) == (1, "")
        assert "cut off or changed" in refused.err


def test_a_file_that_changes_while_it_is_read_is_refused(tmp_path):
    path = write_jsonl(tmp_path / "in", [ROW] * 5000)
    records = read_records([path], read_options("classification"), Report())
    next(records)
    write_jsonl(path, [ROW] * 2000)
    with pytest.raises(textmosaic.DataError, match="changed while it was read"):
        list(records)


@pytest.mark.parametrize("kind", ["gzip", "workbook", "docbin"])
def test_a_small_file_that_unpacks_past_the_limit_is_refused(kind, convert, monkeypatch, tmp_path):
    monkeypatch.setattr(opening, "ALWAYS_UNPACKED", 2**20)
    path, content = tmp_path / "in", b"\n" * 2**22
    if kind == "workbook":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("xl/workbook.xml", content)
    else:
        path.write_bytes(gzip.compress(content) if kind == "gzip" else zlib.compress(content))
    assert "unpacked, it is past the limit of 1 MiB" in convert(path, "classification").err


def test_a_full_temporary_folder_is_named_while_stdin_is_copied():
    resource = pytest.importorskip("resource")
    refused = run_process(
        *("validate", "--task", "classification"),
        input=b"\n" * 2**20,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2**16, 2**16)),
        env={"PYTHONDONTWRITEBYTECODE": "1"},
    )
    assert refused.code == 1
    assert refused.err.startswith("Error: Cannot write in the temporary folder")


def test_a_context_is_checked_once_for_all_its_questions(monkeypatch):
    context, checked, check = "é " * 500, [], values.string
    monkeypatch.setattr(
        values, "string", lambda value, name: checked.append(name) or check(value, name)
    )
    questions = [{"question": "?", "answers": [{"text": "é", "answer_start": 0}]}] * 50
    rows = [{"context": context, "qas": questions}]
    assert len(list(read_records([rows], read_options("qa"), Report()))) == 50
    assert checked.count("context") == 1


def test_a_stream_without_features(datasets):
    stream = datasets.IterableDataset.from_generator(lambda: iter([ROW]))
    assert textmosaic.augment(stream, task="classification", method="none")[0]["label"] == "a"
