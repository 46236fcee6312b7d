"""Data sets that are spread over several files, which are read as one."""

import json

import pytest

from support import pairs


@pytest.fixture
def lay_out(tmp_path):
    def write(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content.encode())
        return tmp_path

    return write


@pytest.mark.parametrize(
    "files",
    [
        {"label": "music\n", "seq.in": "play jazz\n", "seq.out": "O B-genre\n"},
        {"a.ann": "T1\tgenre 5 9\tjazz\n", "a.txt": "play jazz"},
    ],
)
def test_files_that_belong_together_are_read_once_if_all_are_named(files, lay_out, convert):
    first, *others = (lay_out(files) / name for name in files)
    assert len(convert(first, "ner", *others).rows) == 1


@pytest.mark.parametrize(("source", "target"), [("source", "target"), ("src", "tgt")])
def test_documents_and_summaries_in_files_in_step(source, target, lay_out, convert):
    folder = lay_out(
        {
            f"train.{source}": "\ufeffIt rained, all day.\r\nThe shop shut.\r\n",
            f"train.{target}": "Rain.\nShut.",
            f"val.{source}": "Snow fell.\n",
            f"val.{target}": "Snow.\n",
        }
    )

    def read(path, *flags):
        rows = convert(path, "summarization", *flags).rows
        return [(row["document"], row["summary"]) for row in rows]

    for path in (folder, folder / f"train.{source}", folder / f"train.{target}"):
        assert read(path) == [("It rained, all day.", "Rain."), ("The shop shut.", "Shut.")]
    assert read(folder, "--split", "dev") == [("Snow fell.", "Snow.")]
    assert "--task summarization" in convert(folder, "qa").err
    lay_out({f"train.{target}": "Rain.\n"})
    assert f"train.{target} has 1 line" in convert(folder, "summarization").err


@pytest.mark.parametrize("split", ["", "train/"])
def test_a_folder_for_each_class(split, lay_out, convert):
    folder = lay_out(
        {
            f"{split}blood_test/train.txt": "\ufeffIron, low.\nRepeat it.\r\n",
            f"{split}config/1": "Set the clock.",
            f"{split}config/.DS_Store": "\0",
            f"{split}other/1.txt": "Hello.",
            f"{split}urls.txt": "notes",
        }
    )
    if split:
        lay_out({"test/config/1.txt": "Reset it."})
    assert "--input-format classes" in convert(folder, "classification").err
    made = convert(folder, "classification", "--input-format", "classes")
    assert pairs(made) == [
        ("Iron, low.\nRepeat it.", "blood_test"),
        ("Set the clock.", "config"),
        ("Hello.", "other"),
    ]
    assert "left out 1 file" in made.err


def test_plain_files_in_folders_of_splits_are_no_classes(lay_out, convert):
    folder = lay_out({"train/a.txt": "__label__x one\n", "dev/a.txt": "__label__y two\n"})
    assert pairs(convert(folder, "classification")) == [("one", "x")]


@pytest.mark.parametrize("indent", [None, 1])
def test_lists_under_keys_are_classes_or_columns_as_the_user_says(indent, lay_out, convert):
    lists = {"greet": ["hi there", "hello"], "leave": ["bye now", "see you"]}
    path = lay_out({"in.json": json.dumps(lists, indent=indent)}) / "in.json"
    assert "--input-format classes" in convert(path, "classification").err
    assert pairs(convert(path, "classification", "--input-format", "classes")) == [
        ("hi there", "greet"),
        ("hello", "greet"),
        ("bye now", "leave"),
        ("see you", "leave"),
    ]
    columns = ("--column", "text=greet", "--column", "label=leave")
    assert pairs(convert(path, "classification", *columns))[1] == ("hello", "see you")


@pytest.mark.parametrize(
    ("texts", "labels"),
    [("{}_text.txt", "{}_labels.txt"), ("X_{}.txt", "y_{}.txt"), ("{}.text", "{}.label")],
)
def test_a_file_of_texts_brings_in_its_file_of_labels(texts, labels, lay_out, convert):
    folder = lay_out(
        {
            texts.format("train"): "so glad, at last \nnot again\n",
            labels.format("train"): "1\n0\n",
            texts.format("val"): "fine\n",
            labels.format("val"): "1\n",
            "mapping.txt": "1\tglad\n0\tcross\n",
        }
    )
    train = [("so glad, at last", 1), ("not again", 0)]
    for name in ("", texts.format("train"), labels.format("train")):
        assert pairs(convert(folder / name, "classification")) == train
    assert pairs(convert(folder, "classification", "--split", "dev")) == [("fine", 1)]


def test_labels_can_be_named_by_lines_of_a_number_and_a_name(lay_out, convert):
    files = {"text.txt": "hooray\nugh\n", "labels.txt": "glad\ncross\n"}
    folder = lay_out({**files, "mapping.txt": "1\tglad\n0\tcross\n"})
    result = convert(folder, "classification", "--labels", folder / "mapping.txt")
    assert pairs(result) == [("hooray", 1), ("ugh", 0)]


def test_words_beside_tags_must_be_in_step(lay_out, convert):
    folder = lay_out({"a.words.txt": "see Oslo\n", "a.tags.txt": "O B-LOC\n"})
    assert convert(folder, "ner").rows[0]["ner_tags"] == ["O", "B-LOC"]
    lay_out({"a.tags.txt": "O B-LOC\nO\n"})
    assert "a.words.txt has 1 line, a.tags.txt has 2 lines" in convert(folder, "ner").err


def spans_of(result):
    [row] = result.rows
    return [(row["text"][span["start"] : span["end"]], span["label"]) for span in row["spans"]]


def test_brats_event_triggers_are_no_entities(lay_out, convert):
    annotations = "E1\tMove:T2 Who:T1\nT1\tPER 0 3\tAda\nT2\tMove 4 8\tleft\n"
    result = convert(lay_out({"a.txt": "Ada left York", "a.ann": annotations}), "ner")
    assert spans_of(result) == [("Ada", "PER")]
    assert "2 lines of relations, events and their triggers" in result.err


@pytest.mark.parametrize("offsets", ["9 13", "10 14"])
def test_brats_offsets_may_count_a_byte_order_mark(offsets, lay_out, convert):
    folder = lay_out({"a.txt": "\ufeffAda left York", "a.ann": f"T1\tLOC {offsets}\tYork\n"})
    assert spans_of(convert(folder, "ner")) == [("York", "LOC")]


def test_lists_of_words_and_tags_beside_a_tagged_file_are_no_pair(lay_out, convert):
    conll = "in O\nYork B-LOC\n"
    folder = lay_out({"sentences.txt": conll, "tags.txt": "O\nB-LOC\n"})
    assert convert(folder / "sentences.txt", "ner").rows[0]["tokens"] == ["in", "York"]
    lay_out({"b/all.conll": conll, "b/words.txt": "York\nin\n", "b/tags.txt": "O\nB-LOC\n"})
    assert convert(folder / "b", "ner").rows[0]["tokens"] == ["in", "York"]


def test_an_unfinished_run_and_windows_litter_are_no_part_of_a_folder(lay_out, convert):
    files = {"a.txt": "Ada B-PER\nleft O\n", "desktop.ini": "[ViewState]\n"}
    files["out/.textmosaic/run.json"] = "{}"
    files["out/epoch-000/shard-00000.conll"] = "Bob B-PER\nleft O\n"
    assert [row["tokens"] for row in convert(lay_out(files), "ner").rows] == [["Ada", "left"]]
