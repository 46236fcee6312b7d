"""What is done for speed changes no row and no byte, in a corpus of several batches."""

import json
import os
import subprocess
import sys

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import textmosaic
from augment_core.base import arrays
from augment_core.corpus import blobs, store
from augment_core.epoch import batches
from augment_core.job.job import prepare
from augment_core.methods.unprotected import free_sentences
from augment_core.readers.model import Report
from augment_core.rows.example import sentences
from augment_core.settings import Settings
from support import SAMPLES, files_in, ner_row, qa_row, write_jsonl

# Texts come again later, and some answers stand in every other text.
QUESTIONS = [
    qa_row(at, f"Río {at % 700} rises here. It is {at % 700 % 3} km long.", ("Río", "km")[at % 2])
    if at % 50 == 0
    else qa_row(at, f"Town{at % 900}x lies there. It is old.", f"Town{at % 900}x")
    for at in range(2500)
]
RUN = ("--task", "qa", "--method", "xrd:p=0.1+mosaic+concat")


@pytest.fixture
def source(tmp_path):
    return write_jsonl(tmp_path / "in.jsonl", QUESTIONS)


@pytest.mark.parametrize(
    ("task", "rows"),
    [("qa", QUESTIONS), ("ner", [ner_row(f"Ada{at % 90}/B-PER wrote") for at in range(1500)])],
)
def test_a_corpus_too_large_to_keep_in_memory_gives_the_same_rows(task, rows, monkeypatch):
    expected = textmosaic.augment(rows, task=task, method="mosaic", epochs=2)
    monkeypatch.setattr(blobs, "_MOST_KEPT_DECODED", 0)
    monkeypatch.setattr(store, "_MOST_KEPT_PARSED", 0)
    monkeypatch.setattr(batches, "MOST_MADE_TOGETHER", 1)
    assert textmosaic.augment(rows, task=task, method="mosaic", epochs=2) == expected


def test_a_caller_may_change_the_tokens_of_a_row():
    data = textmosaic.EpochDataset([ner_row("Ada/B-PER wrote")], task="ner", method="none")
    data[0]["tokens"].clear()
    data.set_epoch(1)
    assert data[0]["tokens"] == ["Ada", "wrote"]


@pytest.mark.parametrize("more", [("--workers", 2), ("--workers", 4, "--shard-size", 1300)])
@pytest.mark.parametrize("file_format", ["arrow", "squad"])
def test_workers_that_share_a_shard_write_the_same_bytes(file_format, more, source, cli, tmp_path):
    command = ("augment", source, *RUN, "--format", file_format, *more[2:])
    assert cli(*command, "--workers", 1, "-o", tmp_path / "one").code == 0
    assert cli(*command, *more[:2], "-o", tmp_path / "many").code == 0
    assert files_in(tmp_path / "many") == files_in(tmp_path / "one")


@pytest.mark.parametrize("damage", ["manifest", "half written"])
def test_a_folder_with_the_batches_of_the_releases_is_finished(damage, source, cli, tmp_path):
    command = ("augment", source, *RUN, "--epochs", 2, "-o", out := tmp_path / "out")
    cli(*command)
    whole, shard = files_in(out), out / "epoch-000/shard-00000.arrow"
    # The releases made each batch of 1,024 rows with `pa.array`.
    table = pa.ipc.open_stream(shard.read_bytes()).read_all()
    with pa.ipc.new_stream(str(shard), table.schema) as writer:
        for start in range(0, len(table), 1024):
            rows = table.slice(start, 1024).to_pylist()
            writer.write_batch(pa.RecordBatch.from_pylist(rows, table.schema))
    (out / "epoch-001/shard-00000.arrow").unlink()
    manifest = json.loads(whole["manifest.json"])
    manifest["versions"]["textmosaic"] = "0.0.9"
    (out / "manifest.json").write_text("{" if damage == "manifest" else json.dumps(manifest))
    assert cli(*command).code == 0
    assert files_in(out) == whole


@given(values=st.lists(st.none() | st.lists(st.none() | st.text())))
def test_arrays_from_buffers_equal_those_of_arrow(values):
    strings = [one for own in values for one in own or ()]
    for given_values, kind in ((values, pa.list_(pa.string())), (strings, pa.string())):
        for kept in (given_values, [one for one in given_values if one is not None]):
            assert arrays.of_values(kept, kind).equals(pa.array(kept, kind))


@pytest.mark.parametrize(
    ("task", "name"), [("qa", "qa_squad.json"), ("ner", "ner_contracts.jsonl")]
)
def test_a_batch_has_the_free_sentences_of_its_examples(task, name):
    settings = Settings(task=task, method="xrd", protect=("the end", "must"))
    job = prepare([SAMPLES / name], settings, Report())
    rows = job.originals.rows(job.corpus.lengths[job.corpus.text_of].argsort())
    expected = [sentences(one, without=job.context.protected(one)) for one in rows.examples()]
    found = free_sentences(rows, job.context.protected_in(rows)).lists()
    assert any(expected)
    assert [list(map(tuple, own)) for own in found] == expected


def test_a_sentence_method_imports_neither_pandas_nor_torch(tmp_path):
    (tmp_path / "torch.py").write_text("raise SystemExit('torch was imported')")
    paths = os.pathsep.join([str(tmp_path), *sys.path])
    command = [sys.executable, "-X", "importtime", "-m", "textmosaic", "augment"]
    command += [SAMPLES / "qa_flat.jsonl", *RUN, "-o", tmp_path / "out"]
    done = subprocess.run(command, env=os.environ | {"PYTHONPATH": paths}, capture_output=True)
    assert done.returncode == 0, done.stderr[-200:]
    assert b" spacy." in done.stderr
    assert b" pandas" not in done.stderr
