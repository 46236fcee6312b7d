import sys

import pyarrow as pa
import pytest

from augment_core.epoch.batches import Epoch
from support import SAMPLES

ERRORS = [
    MemoryError(),
    pa.ArrowMemoryError("malloc of size 64 failed"),
    RuntimeError("DefaultCPUAllocator: can't allocate memory: you tried to allocate 9 bytes."),
]


@pytest.mark.skipif(sys.platform != "linux", reason="only forked workers inherit the patch")
@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize("error", ERRORS, ids=lambda error: type(error).__name__)
def test_running_out_while_making_rows_gives_a_message(error, workers, cli, monkeypatch, tmp_path):
    def fail(*_):
        raise error

    monkeypatch.setattr(Epoch, "batches", fail)
    flags = ("--task", "qa", "--method", "mosaic", "--epochs", 2, "--workers", workers)
    result = cli("augment", SAMPLES / "qa_flat.jsonl", *flags, "-o", tmp_path / "out")
    assert result.code == 1
    assert result.err.startswith("Error: Out of memory.")
