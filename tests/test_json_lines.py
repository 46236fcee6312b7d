"""JSON Lines are written a column at a time."""

import pyarrow as pa
import pyarrow.parquet as pq
from hypothesis import given

import textmosaic
from augment_core import json_text
from generated import DATA, texts
from textmosaic.app import run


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
