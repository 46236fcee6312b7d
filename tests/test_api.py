import gc
import pickle
import subprocess
import sys
import warnings

import pytest

import textmosaic
from augment_core.epoch.batches import epoch_of
from pinned import ALTERING, BORROWING, ENTITIES, NOISE
from support import SAMPLES, numbered_qa, read_jsonl
from textmosaic import EpochDataset, augment
from textmosaic.api.calls import prepare_job

FLAT = SAMPLES / "qa_flat.jsonl"
RECIPE = {"task": "qa", "method": "mosaic+xrd", "seed": 3}


def test_any_source_gives_the_commands_rows(cli, datasets):
    expected = cli(
        "augment", FLAT, "--task", "qa", "--method", "mosaic+xrd", "--seed", 3, "--epochs", 2
    ).rows
    rows = read_jsonl(FLAT)
    for data in (FLAT, str(FLAT), [FLAT], rows, iter(rows), datasets.Dataset.from_list(rows)):
        assert augment(data, epochs=2, **RECIPE) == expected
    assert rows == read_jsonl(FLAT)


def test_a_selection_of_a_data_set_is_respected(datasets):
    data = datasets.Dataset.from_list(read_jsonl(FLAT)).select([4, 1])
    assert [row["id"] for row in augment(data, task="qa", method="none", shuffle=False)] == list(
        data["id"]
    )


def test_errors_are_raised_and_notices_warn():
    with pytest.raises(textmosaic.UsageError, match="max_length"):
        augment(FLAT, max_lenght=3, **RECIPE)
    rows = [*read_jsonl(FLAT), {"question": "?"}]
    with pytest.raises(textmosaic.DataError, match="row 17"):
        augment(rows, **RECIPE)
    with pytest.warns(textmosaic.TextmosaicWarning, match="Left out 1 record"):
        assert len(augment(rows, on_error="skip", **RECIPE)) == 16


def test_the_epoch_dataset_gives_the_same_rows_in_any_order():
    source = numbered_qa(300)
    expected, data = augment(source, epochs=3, **RECIPE), EpochDataset(source, **RECIPE)
    data.set_epoch(2)
    assert len(data) == 300
    assert [data[index] for index in range(-1, -301, -7)] == expected[:599:-7]
    assert list(data) == list(pickle.loads(pickle.dumps(data))) == expected[600:]
    with pytest.raises(IndexError):
        data[300]


@pytest.mark.parametrize(
    ("task", "name"),
    [
        ("qa", "qa_squad.json"),
        ("ner", "ner.conll"),
        ("summarization", "summarization.jsonl"),
        ("classification", "classification.csv"),
    ],
)
def test_the_epoch_dataset_of_every_task_can_be_sent_to_a_worker(task, name):
    data = EpochDataset(SAMPLES / name, task=task, method="double")
    assert list(pickle.loads(pickle.dumps(data))) == list(data)


@pytest.mark.parametrize("max_length", [None, 60])
@pytest.mark.parametrize(
    ("task", "name", "recipe"),
    [("qa", "qa_squad.json", recipe) for recipe in (*ALTERING, *BORROWING)]
    + [("ner", "ner.conll", recipe) for recipe in (*ENTITIES, *NOISE, "balance+mosaic")],
)
def test_a_worker_may_get_its_arrays_read_only_as_on_ray(task, name, recipe, max_length):
    options = {"task": task, "method": recipe, "max_length": max_length}
    job, _ = prepare_job(SAMPLES / name, options)
    buffers = []
    rest = pickle.dumps(job, 5, buffer_callback=buffers.append)
    sent = pickle.loads(rest, buffers=[bytes(one.raw()) for one in buffers])
    assert list(epoch_of(sent, 0).dicts()) == augment(SAMPLES / name, **options)


@pytest.mark.parametrize("start_method", ["fork", "spawn"])
def test_set_epoch_reaches_persistent_loader_workers(start_method):
    loading = pytest.importorskip("torch.utils.data")
    data, seen = EpochDataset(FLAT, **RECIPE), []
    loader = loading.DataLoader(
        data,
        4,
        num_workers=2,
        collate_fn=list,
        persistent_workers=True,
        multiprocessing_context=start_method,
    )
    for epoch in range(2):
        data.set_epoch(epoch)
        seen += [row for batch in loader for row in batch]
    assert seen == augment(FLAT, epochs=2, **RECIPE)


def test_importing_the_package_imports_nothing_heavy():
    code = "import sys; from textmosaic import *; print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"transformers", "torch", "datasets", "pandas", "spacy", "rich", "typer"} & set(
        imported
    )


def test_reading_a_file_leaves_none_open():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", ResourceWarning)
        textmosaic.augment(SAMPLES / "ner.conll", task="ner", method="none")
        gc.collect()
    assert not [one for one in caught if "TextIOWrapper" in str(one.message)]
