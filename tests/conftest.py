import os

import pytest
from hypothesis import HealthCheck, settings

from support import Result
from textmosaic.app import run

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("TEXTMOSAIC_EXAMPLES", 25)),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@pytest.fixture
def cli(capfd):
    """Runs the command in this process. A traceback fails the test by itself."""

    def invoke(*arguments):
        capfd.readouterr()
        code = run([str(argument) for argument in arguments])
        return Result(code, *capfd.readouterr())

    return invoke


@pytest.fixture
def convert(cli):
    """Reads a file and writes it unchanged."""
    return lambda path, task, *more: cli(
        "augment", path, "--task", task, "--method", "none", "--no-shuffle", *more
    )


@pytest.fixture
def datasets(tmp_path, monkeypatch):
    import datasets

    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "hf-cache")
    monkeypatch.setattr(datasets.config, "HF_UPDATE_DOWNLOAD_COUNTS", False)
    datasets.disable_progress_bars()
    return datasets
