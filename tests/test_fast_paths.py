"""What works on whole batches gives exactly what works row by row."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

import textmosaic
from augment_core import json_text
from generated import DATA, qa_rows, texts
from support import DATA as CORPORA
from support import needs_data, qa_row, write_jsonl
from textmosaic.app import run

JOINS = ["concat", "mosaic", "mosaic:tiles=3", "concat:partners=any"]


def row_by_row(recipe):
    """A further step takes the batch renderer out of play, and `none` changes no draw."""
    return f"{recipe}+none"


@pytest.mark.parametrize("recipe", JOINS)
@given(rows=st.lists(qa_rows(), min_size=1, max_size=12), shuffle=st.booleans())
def test_the_batch_renderer_agrees_with_the_row_renderer(recipe, rows, shuffle):
    fast, slow = (
        textmosaic.augment(rows, task="qa", method=method, epochs=3, shuffle=shuffle)
        for method in (recipe, row_by_row(recipe))
    )
    assert fast == slow


@pytest.mark.parametrize(
    "rows", [[qa_row(0, "one two", "one")], [qa_row(n, "a b", "a") for n in range(5)]]
)
def test_both_renderers_count_alike(rows, cli, tmp_path):
    source = write_jsonl(tmp_path / "in.jsonl", rows)
    flags = ("--task", "qa", "--epochs", 20, "--json", "--overwrite", "-o", tmp_path / "out.jsonl")
    fast, slow = (
        cli("augment", source, "--method", method, *flags).json
        for method in ("mosaic", row_by_row("mosaic"))
    )
    assert fast == slow
    assert fast["unchanged"] + fast["risky_partners"] > 0


@needs_data
@pytest.mark.parametrize("name", ["squad-mrqa/squad_dev.jsonl.gz", "robustqa/oodomain_train/duorc"])
def test_both_renderers_agree_on_real_files(name):
    fast, slow = (
        textmosaic.augment(CORPORA / "qa" / name, task="qa", method=method)
        for method in ("mosaic", row_by_row("mosaic"))
    )
    assert fast == slow


@given(rows=DATA["qa"], note=texts)
def test_jsonl_is_what_a_json_library_writes(rows, note, tmp_path_factory):
    folder = tmp_path_factory.mktemp("jsonl")
    kept = {
        "note": note,
        "nested": {"names": [note, ""], "none": [], "score": 0.5},
        "gaps": [note, None],
        "flag": True,
    }
    rows = [row | kept | {"maybe": note if at else None} for at, row in enumerate(rows)]
    pq.write_table(pa.Table.from_pylist(rows), source := folder / "in.parquet")
    keep = [*kept, "maybe"]
    flags = ["--task", "qa", "--method", "mosaic", *(f"--keep={name}" for name in keep)]
    assert run(["augment", str(source), *flags, "-o", str(folder / "out.jsonl")]) == 0
    made = textmosaic.augment(source, task="qa", method="mosaic", keep=keep)
    assert (folder / "out.jsonl").read_bytes() == b"".join(map(json_text.line, made))
