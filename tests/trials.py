"""Fixtures for short trials with tiny models."""

import json

import pytest

from support import SAMPLES, overriding
from tiny_models import build_tiny_models

FILES = {
    "qa": "qa_squad.json",
    "ner": "ner.conll",
    "summarization": "summarization.jsonl",
    "classification": "classification.csv",
}
_SHORT = ("--epochs", 2, "--seeds", 2, "--precision", "fp32", "--longest-output", 12)


@pytest.fixture(scope="session")
def trial_models(tmp_path_factory):
    pytest.importorskip("transformers")
    return build_tiny_models(tmp_path_factory.mktemp("models"))


@pytest.fixture
def trial(cli, trial_models, tmp_path):
    """Runs a trial that scores on its training file, and gives the result and all stored runs."""

    def run(task, *flags, name=None):
        data = SAMPLES / (name or FILES[task])
        model = trial_models / ("t5" if task == "summarization" else "bert")
        given = ("--eval", data, "--task", task, "--model", model, "-o", tmp_path / "trial")
        result = cli("trial", data, *overriding((*given, *_SHORT, "--workers", 1), *flags))
        runs = [
            json.loads(path.read_text()) | {"folder": path.parent}
            for path in sorted(tmp_path.glob("trial/runs/*/*/result.json"))
        ]
        return result, runs

    return run
