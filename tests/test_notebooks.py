"""The Python API with the data that notebooks hold, and its messages."""

import warnings

import numpy as np
import pandas as pd
import pytest

import textmosaic
from support import SAMPLES, numbered_qa, read_jsonl
from textmosaic import EpochDataset, augment, augment_dataset

FLAT = SAMPLES / "qa_flat.jsonl"
QA = {"task": "qa", "method": "mosaic"}
COPY = {"task": "classification", "method": "none", "shuffle": False}


def test_data_frames_and_streams_give_the_rows_of_the_file(datasets):
    rows = read_jsonl(FLAT)
    sources = (
        pd.DataFrame(rows),
        pd.DataFrame(rows).set_index("id"),
        datasets.Dataset.from_list(rows).to_pandas(),  # whose lists are NumPy arrays
        datasets.Dataset.from_list(rows).with_format("numpy"),
        datasets.Dataset.from_list(rows).data.table,
        datasets.IterableDataset.from_generator(lambda: iter(rows)),
    )
    for data in sources:
        assert augment(data, **QA) == augment(FLAT, **QA)


def test_a_dict_of_columns_gives_the_rows_of_the_file(datasets):
    data, expected = datasets.Dataset.from_list(read_jsonl(FLAT)), augment(FLAT, **QA)
    arrow = {name: data.data.table[name] for name in data.column_names}
    for columns in (data.to_dict(), dict(data.to_pandas()), arrow):
        assert augment(columns, **QA) == expected
    made = []
    data.map(lambda batch: made.extend(augment(batch, **QA)), batched=True, new_fingerprint="x")
    assert made == expected


def test_a_data_frames_own_types_and_gaps():
    frame = pd.DataFrame(
        {
            0: pd.array(["Good.", "Bad."], dtype="string"),
            1: pd.Categorical(["yes", "no"]),
            "stars": pd.array([5, None], dtype="Int64"),
            "note": ["seen", np.nan],
        }
    )
    options = {**COPY, "columns": {"text": 0, "label": 1}}
    rows = augment(frame, keep=["stars", "note"], **options)
    assert [[row[key] for key in ("text", "label", "stars", "note")] for row in rows] == [
        ["Good.", "yes", 5, "seen"],
        ["Bad.", "no", None, None],
    ]
    with pytest.raises(textmosaic.DataError, match="row 2"):
        augment(frame.rename(columns={0: "x", "note": 0}), **options)
    with pytest.raises(textmosaic.DataError, match="two columns named '1'"):
        augment(frame.rename(columns={"note": 1}), **options)


def test_numpy_values_in_rows_and_keywords():
    rows = [
        {"id": at, "tokens": ["Ada", "wrote", f"w{at}"], "ner_tags": [1, 0, 0]} for at in range(6)
    ]
    arrays = [{key: np.array(value)[()] for key, value in row.items()} for row in rows]
    options = {"seed": 3, "epochs": 2, "sample": 4, "shuffle": False, "labels": ["O", "B-PER"]}
    as_numpy = {key: np.array(value)[()] for key, value in options.items()}
    recipe = {"task": "ner", "method": "mosaic"}
    assert augment(arrays, **recipe, **as_numpy) == augment(rows, **recipe, **options)


def test_augment_dataset_keeps_class_labels(datasets, tmp_path):
    names = datasets.ClassLabel(names=["zero", "one", "unused"])
    features = datasets.Features(text=datasets.Value("string"), label=names, topic=names)
    columns = {"text": ["One two three.", "Four five."], "label": [1, 0], "topic": [0, 1]}
    data = datasets.Dataset.from_dict(columns, features=features)
    options = {"task": "classification", "method": "rs", "epochs": 2, "keep": "topic"}
    made = augment_dataset(data, **options)
    assert made.to_list() == augment(data, **options)
    made.map(lambda row: {"size": len(row["text"])}).save_to_disk(tmp_path / "saved")
    saved = datasets.load_from_disk(tmp_path / "saved")
    assert saved.features["label"] == saved.features["topic"] == names


def test_augment_dataset_keeps_the_names_of_tags(datasets):
    tags = datasets.List(datasets.ClassLabel(names=["O", "B-PER", "I-PER"]))
    kinds = datasets.List(datasets.ClassLabel(names=["NOUN", "VERB"]))
    words = datasets.List(datasets.Value("string"))
    data = datasets.Dataset.from_list(
        [{"tokens": ["Ada", "wrote"], "ner_tags": [1, 0], "pos_tags": [0, 1]}] * 2,
        features=datasets.Features(tokens=words, ner_tags=tags, pos_tags=kinds),
    )
    made = augment_dataset(data, task="ner", method="concat", keep="pos_tags")
    assert (made.features["ner_tags"], made.features["pos_tags"]) == (tags, kinds)
    assert made[0]["ner_tags"] == [1, 0, 1, 0]


@pytest.mark.parametrize("make", [augment, augment_dataset, EpochDataset])
def test_warnings_about_rows_reach_the_caller(make):
    with pytest.warns(textmosaic.TextmosaicWarning) as caught:
        make(FLAT, task="qa", method="xrd", max_length=2)
    caught = [warning for warning in caught if warning.category is textmosaic.TextmosaicWarning]
    messages = [str(warning.message) for warning in caught]
    assert "16 of 16 rows cannot fit `max_length`, and stand unchanged." in messages
    assert any("Most rows are unchanged" in message for message in messages)
    assert "--" not in " ".join(messages)
    assert {warning.filename for warning in caught} == {__file__}
    with warnings.catch_warnings(action="error", category=textmosaic.TextmosaicWarning):
        make(FLAT, **QA)


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ([{"text": "A.", "label": "a"}, {"label": "b"}], {}, 'on_error="skip"'),
        ([{"x": "A.", "y": "a"}], {}, 'columns={"text": "NAME"}'),
        ([["good", "A fine film it is."]], {}, 'columns={"text": "2", "label": "1"}'),
        (SAMPLES / "classification.csv", {"epochs": 0}, "`epochs` must be"),
        (SAMPLES / "classification.csv", {"epochs": "many"}, "`epochs` takes a whole number"),
        (SAMPLES / "classification.csv", {"shuffle": "no"}, "`shuffle` takes true or false"),
        (SAMPLES / "classification.csv", {"encoding": "rot13"}, "`encoding` 'rot13'"),
        (SAMPLES / "classification.csv", {"task": None}, "Give `task`"),
        (SAMPLES / "classification.csv", {"tokenizer": 3}, "`tokenizer` takes a name"),
        (None, {}, "not NoneType"),
        ({"text": ["A.", "B."], "label": ["a"]}, {}, "'text' has 2, 'label' has 1"),
        ({"text": "No.", "label": "bad"}, {}, "one row, put it in a list"),
    ],
)
def test_errors_name_keywords(data, options, message):
    with pytest.raises(textmosaic.TextmosaicError) as caught:
        augment(data, **COPY | options)
    assert message in str(caught.value)
    assert "--" not in str(caught.value)


@pytest.mark.parametrize("text", ["use --seed 3", "it's --seed", "a ' \" --seed", "--seed 1 " * 30])
def test_the_users_own_text_is_quoted_as_it_is(text):
    row = {"question": "?", "context": "None.", "answers": {"text": [text], "answer_start": [0]}}
    with pytest.raises(textmosaic.DataError) as caught:
        augment([*read_jsonl(FLAT), row], **QA)
    assert repr(text)[:40] in str(caught.value)
    assert 'on_error="skip"' in str(caught.value)


def test_rows_are_the_same_in_order_in_batches_and_when_changed_by_the_caller():
    source = numbered_qa(600)
    expected, data = augment(source, epochs=2, **QA), EpochDataset(source, **QA)
    for index in range(300):
        assert data[index] == expected[index]
        data[index].clear()
    assert [data[index] for index in range(100)] == expected[:100]
    data.set_epoch(1)
    assert [data[index] for index in range(100, 600)] == expected[700:]
    assert data.__getitems__([5, -1, np.int64(5)]) == [expected[at] for at in (605, -1, 605)]
    with pytest.raises(IndexError):
        data.__getitems__([0, 600])
