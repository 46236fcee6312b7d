import csv
import random
from collections import Counter

import pytest

import textmosaic
from augment_core.writers import FORMATS
from support import SAMPLES, files_in, qa_row, read_jsonl, run_process, write_jsonl

PARTS = ("train", "dev", "test")
CLASSES = {"common": 120, "usual": 50, "seldom": 20, "scarce": 7, "rare": 3}
FILES = {
    "qa": "qa_squad.json",
    "ner": "ner.conll",
    "summarization": "summarization.jsonl",
    "classification": "classification.csv",
}


def intents():
    labels = [label for label, count in CLASSES.items() for _ in range(count)]
    return [
        {"id": f"r{at}", "text": f"Request number {at}.", "label": label, "client": f"c{at % 41}"}
        for at, label in enumerate(labels)
    ]


@pytest.fixture
def split(cli, tmp_path):
    def run(rows, task, *flags):
        path, folder = write_jsonl(tmp_path / "all.jsonl", rows), tmp_path / "sets"
        result = cli("split", path, "--task", task, "-o", folder, "--overwrite", *flags)
        assert result.code == 0, result.err
        return {path.stem: read_jsonl(path) for path in folder.iterdir()}

    return run


def sides_of(parts, key):
    sides = {}
    for part, rows in parts.items():
        for row in rows:
            sides.setdefault(key(row), set()).add(part)
    return sides


@pytest.mark.parametrize("seed", range(4))
def test_sizes_are_exact_and_each_class_is_spread_in_proportion(seed, split):
    parts = split(intents(), "classification", "--dev", "20%", "--test", 30, "--seed", seed)
    assert [len(parts[part]) for part in PARTS] == [130, 40, 30]
    for rows in parts.values():
        counts = Counter(row["label"] for row in rows)
        for label, total in CLASSES.items():
            assert counts[label] >= 1
            assert abs(counts[label] - total * len(rows) / 200) <= 1.5


def test_every_row_and_column_arrives_once_in_input_order(split):
    rows = intents()
    parts = split(rows, "classification")
    assert parts.keys() == {"train", "dev"}
    written = [[{key: row[key] for key in rows[0]} for row in part] for part in parts.values()]
    assert all(part == [row for row in rows if row in part] for part in written)
    assert sorted(written[0] + written[1], key=rows.index) == rows


def test_the_seed_decides(split):
    first, again, other = (split(intents(), "classification", "--seed", n) for n in (1, 1, 2))
    assert first == again != other


def test_equal_texts_and_groups_stay_together_and_links_chain(split):
    rows = intents()
    for at in range(0, 20, 2):
        rows[at + 1]["text"] = f"  {rows[at]['text'].upper()}"
    parts = split(rows, "classification", "--test", "20%", "--group", "client")
    for key in (lambda row: row["client"], lambda row: row["text"].strip().lower()):
        assert {len(sides) for sides in sides_of(parts, key).values()} == {1}
    assert all(36 <= len(parts[part]) <= 44 for part in ("dev", "test"))
    assert all(len({row["label"] for row in rows}) == 5 for rows in parts.values())


def test_rows_with_no_group_value_stand_alone(split):
    rows = [row | {"client": ["", None][at % 2]} for at, row in enumerate(intents())]
    assert len(split(rows, "classification", "--group", "client")["dev"]) == 40


@pytest.mark.parametrize(("flags", "key"), [((), "context"), (("--group", "title"), "title")])
def test_questions_on_one_context_stay_together(flags, key, split):
    rows = [
        qa_row(at, f"Text {at % 23} has an answer.", "answer", f"Q{at}?", title=f"T{at % 23 // 2}")
        for at in range(100)
    ]
    parts = split(rows, "qa", *flags)
    assert {len(sides) for sides in sides_of(parts, lambda row: row[key]).values()} == {1}
    assert 17 <= len(parts["dev"]) <= 23


def test_rare_entity_types_reach_every_set(split):
    draws, rows = random.Random(0), []
    for at in range(150):
        types = [kind for kind in ("PER", "LOC") if draws.random() < 0.5]
        types += [kind for kind, every in (("LAW", 50), ("ART", 31)) if at % every == 0]
        tags = ["O", *(f"B-{kind}" for kind in types)]
        rows.append({"tokens": [f"w{at}", *types], "ner_tags": tags})
    for part in split(rows, "ner", "--dev", "10%", "--test", "10%").values():
        assert len({tag for row in part for tag in row["ner_tags"]}) == 5


def test_long_documents_are_spread_by_their_numbers_of_entities(split):
    counts = [1] * 15 + [30] * 5
    rows = [
        {"tokens": [f"w{at}"] * count, "ner_tags": ["B-LAW"] * count}
        for at, count in enumerate(counts)
    ]
    for seed in range(5):
        dev = split(rows, "ner", "--seed", seed)["dev"]
        assert sorted(len(row["tokens"]) for row in dev) == [1, 1, 1, 30]


def test_the_table_and_the_json_give_the_files_counts(cli, tmp_path):
    path = write_jsonl(tmp_path / "all.jsonl", intents())
    flags = ("split", path, "--task", "classification", "--overwrite", "-o", tmp_path / "sets")
    assert ["usual", "40", "10", "50"] in [line.split() for line in cli(*flags).out.splitlines()]
    dev = cli(*flags, "--json").json["dev"]
    assert dev["labels"] == Counter(row["label"] for row in read_jsonl(tmp_path / dev["path"]))
    assert cli(*flags, "-q") == (0, "", "")


@pytest.mark.parametrize(
    ("task", "name"), [(task, name) for name, one in FORMATS.items() for task in one.tasks]
)
def test_every_format_reads_back_as_the_input(task, name, cli, convert, tmp_path):
    suited = {("qa", "mrqa"): "qa_mrqa.jsonl", ("ner", "label-studio"): "ner_contracts.jsonl"}
    source = SAMPLES / suited.get((task, name), FILES[task])
    result = cli("split", source, "--task", task, "--format", name, "-o", tmp_path, "--json")
    assert result.code == 0, result.err

    def texts(path):
        return [str(next(iter(row.values()))) for row in convert(path, task).rows]

    train, dev = (texts(result.json[part]["path"]) for part in ("train", "dev"))
    assert sorted(train + dev) == sorted(texts(source))


def test_a_column_that_cannot_be_carried_is_named_and_the_others_stay(cli, tmp_path):
    rows = [row | {"mixed": [1, "a", {}][at % 3] or [2]} for at, row in enumerate(intents())]
    path = write_jsonl(tmp_path / "all.jsonl", rows)
    result = cli("split", path, "--task", "classification", "-o", tmp_path / "sets", "-q")
    assert "Columns left out: 'mixed'." in result.err
    assert all(row["client"] for row in read_jsonl(tmp_path / "sets/dev.jsonl"))


def test_a_pipe_keeps_its_columns_too(tmp_path):
    content = write_jsonl(tmp_path / "all.jsonl", intents()).read_bytes()
    result = run_process("split", "--task", "classification", "-o", tmp_path, input=content)
    assert result.code == 0, result.err
    assert all(row["client"] for row in read_jsonl(tmp_path / "dev.jsonl"))


def test_nothing_is_written_if_any_file_is_an_input_or_exists(cli, tmp_path):
    path = write_jsonl(tmp_path / "dev.jsonl", intents())
    other = write_jsonl(tmp_path / "all.jsonl", intents())
    before, flags = files_in(tmp_path), ("--task", "classification", "-o", tmp_path)
    assert "is an input" in cli("split", path, *flags, "--overwrite").err
    assert "--overwrite" in cli("split", other, *flags).err
    assert files_in(tmp_path) == before


def test_a_test_set_left_by_an_earlier_split_is_pointed_out(cli, tmp_path):
    flags = ("split", SAMPLES / "ner.conll", "--task", "ner", "-o", tmp_path)
    cli(*flags, "--test", 3)
    assert "test.jsonl was here before" in cli(*flags, "--overwrite").err


def test_what_the_data_does_not_allow_is_said(cli, tmp_path):
    with (path := tmp_path / "all.csv").open("w", newline="") as file:
        rows = [(f"Text {at}", "a" if at else "lone", at % 2) for at in range(40)]
        csv.writer(file).writerows([("text", "label", "half"), *rows])
    flags = ("split", path, "--task", "classification", "--group", "half", "-o", tmp_path / "sets")
    notes = cli(*flags).err
    assert "dev set has 20 examples, not 8" in notes
    assert "dev set has no example of 'lone'" in notes
    assert "leaves 2 groups" in cli(*flags, "--test", 1).err


@pytest.mark.parametrize(
    ("flags", "code", "message"),
    [
        (("--dev", "lots"), 2, "such as 20%"),
        (("--dev", "60%", "--test", "40%"), 2, "nothing to train on"),
        (("--dev", 0), 2, "nothing to split off"),
        (("--dev", 10), 1, "none to train on"),
        (("--group", "client"), 1, "--group client names no column"),
        (("--format", "conll"), 2, "--task ner"),
    ],
)
def test_mistakes_get_a_message(flags, code, message, cli, tmp_path):
    source = SAMPLES / "classification.csv"
    result = cli("split", source, "--task", "classification", "-o", tmp_path, *flags)
    assert (result.code, files_in(tmp_path)) == (code, {})
    assert message in result.err


def test_the_function_gives_the_commands_rows(split):
    expected = split(intents(), "classification", "--test", 15, "--group", "client", "--seed", 5)
    options = {"dev": 0.2, "test": 15, "group": "client", "seed": 5}
    assert textmosaic.split(iter(intents()), task="classification", **options) == expected


def test_a_data_set_is_split_into_data_sets_with_its_features(datasets):
    data = datasets.Dataset.from_list(intents()).class_encode_column("label")
    parts = textmosaic.split(data, task="classification")
    assert isinstance(parts, datasets.DatasetDict)
    assert (len(parts["dev"]), parts["dev"].features["label"]) == (40, data.features["label"])
