"""The `Trainer` recipes of docs/python.md, run as written but for a tiny model."""

import json
import os
import re
import socket
import subprocess
import sys

import pytest

from support import ROOT, SAMPLES
from textmosaic import augment
from tiny_models import build_tiny_models

pytest.importorskip("accelerate")
watching = pytest.importorskip("watched_training").watching


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    build_tiny_models(folder)
    return folder / "bert"


@pytest.fixture
def recipe(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sample_data").symlink_to(SAMPLES)
    page = (ROOT / "docs/python.md").read_text()

    def under(heading):
        code = re.search(rf"### {heading}\n.*?```python\n(.*?)```", page, re.S)[1]
        return code.replace("google-bert/bert-base-uncased", str(model))

    return under


def train(code):
    with watching() as seen:
        exec(code, scope := {})
    return seen, scope


def epochs_of(seen, tokenizer):
    """For each row that was trained on, the epochs of the token recipe that hold it."""
    epochs = {}
    for row in augment(SAMPLES / "ner.conll", task="ner", method="mosaic", epochs=3):
        ids = tokenizer(row["tokens"], is_split_into_words=True)["input_ids"]
        epochs.setdefault(tuple(ids), set()).add(row["epoch"])
    return [epochs[tuple(row["input_ids"])] for row in seen]


def test_each_pass_is_a_fresh_epoch(recipe):
    seen, scope = train(recipe("NER over tokens"))
    assert epochs_of(seen, scope["tokenizer"]) == [{0}] * 16 + [{1}] * 16 + [{2}] * 16


@pytest.mark.parametrize("step", [2, 3], ids=["between epochs", "in the middle of one"])
def test_a_resumed_run_trains_on_what_the_whole_run_did(step, recipe):
    code = recipe("NER over tokens").replace("dataloader_num_workers=2", "save_steps=1")
    whole, _ = train(code)
    resumed, scope = train(code.replace(".train()", f".train('model/checkpoint-{step}')"))
    expected = [{0}] * 16 + [{1}] * 16 + [{2}] * 16
    assert epochs_of(resumed, scope["tokenizer"]) == expected[8 * step :]
    assert resumed[-16:] == whole[-16:]


@pytest.mark.skipif(sys.platform != "linux", reason="names Linux's loopback interface")
def test_two_processes_share_each_fresh_epoch(recipe, model, tmp_path):
    import transformers

    script = tmp_path / "train.py"
    script.write_text(recipe("NER over tokens").replace("dataloader_num_workers=2", "use_cpu=True"))
    # torch's own store would listen on every interface, so the test serves one on loopback.
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        store = pytest.importorskip("torch.distributed").TCPStore(
            "127.0.0.1", port, is_master=True, master_listen_fd=listener.detach()
        )
    shared = {
        "MASTER_ADDR": "127.0.0.1",
        "MASTER_PORT": str(store.port),
        "TORCHELASTIC_USE_AGENT_STORE": "True",
        "GLOO_SOCKET_IFNAME": "lo",
        "WORLD_SIZE": "2",
        "OMP_NUM_THREADS": "1",
    }
    processes = [
        subprocess.Popen(
            [sys.executable, ROOT / "tests/watched_training.py", script, tmp_path / "seen"],
            env=os.environ | shared | {"RANK": rank, "LOCAL_RANK": rank},
        )
        for rank in "01"
    ]
    try:
        assert [process.wait(300) for process in processes] == [0, 0]
    finally:
        for process in processes:
            process.kill()
    first, second = (json.loads((tmp_path / f"seen{rank}").read_text()) for rank in "01")
    tokenizer = transformers.AutoTokenizer.from_pretrained(model)
    for seen in (first, second):
        assert epochs_of(seen, tokenizer) == [{0}] * 8 + [{1}] * 8 + [{2}] * 8
    assert not [row for row in first if row in second]


def test_the_span_recipe_tags_each_entitys_tokens(recipe):
    code = recipe("NER over tokens").replace("ner.conll", "ner_doccano.jsonl")
    encode = recipe("NER over character spans")
    seen, scope = train(code.replace("\nlimits = ", f"\n{encode}\nlimits = "))
    tokenizer, tags = scope["tokenizer"], scope["tags"]
    trained = []
    for row in seen:
        entities = []
        for token, label in zip(row["input_ids"][1:-1], row["labels"][1:-1], strict=True):
            if tags[label].startswith("B-"):
                entities.append((tags[label][2:], []))
            if tags[label] != "O":
                entities[-1][1].append(token)
        trained.append(entities)
    expected = [
        [
            (span["label"], tokenizer.encode(row["text"][span["start"] : span["end"]])[1:-1])
            for span in row["spans"]
        ]
        for row in augment(SAMPLES / "ner_doccano.jsonl", task="ner", method="mosaic", epochs=3)
    ]
    for start in (0, 16, 32):
        assert sorted(trained[start : start + 16]) == sorted(expected[start : start + 16])
