"""JSON Lines hold exactly the rows that the Python API gives."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
from hypothesis import given

import textmosaic
from generated import DATA, texts
from textmosaic.app import run


@given(rows=DATA["qa"], note=texts)
def test_jsonl_holds_one_row_a_line(rows, note, tmp_path_factory):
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
    lines = (folder / "out.jsonl").read_text(encoding="utf-8").splitlines()
    assert list(map(json.loads, lines)) == made
