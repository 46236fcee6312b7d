"""Several classes for one text, in each form that people keep them in."""

import csv
import json
from collections import Counter

import pytest

import textmosaic
from support import read_jsonl, write_jsonl

NAMES = ["bug", "docs", "speed"]
SETS = [["bug"]] * 6 + [["docs"]] * 3 + [["bug", "speed"], ["docs", "speed"], []]
LABELS = ("--labels", ",".join(NAMES))


def flags_of(names):
    return [int(name in names) for name in NAMES]


FORMS = {
    "list": (lambda names: {"label": names}, ()),
    "numbers": (lambda names: {"label": [NAMES.index(name) for name in names]}, LABELS),
    "vector": (lambda names: {"label": flags_of(names)}, LABELS),
    "floats": (lambda names: {"label": list(map(float, flags_of(names)))}, LABELS),
    "joined": (lambda names: {"label": "; ".join(names)}, ("--label-separator", ";")),
    "joined numbers": (
        lambda names: {"label": "|".join(str(NAMES.index(name)) for name in names)},
        ("--label-separator", "|", *LABELS),
    ),
    "joined vector": (
        lambda names: {"label": " ".join(map(str, flags_of(names)))},
        ("--label-separator", " ", *LABELS),
    ),
    "columns": (
        lambda names: dict(zip(NAMES, flags_of(names), strict=True)),
        ("--column", "label=bug,docs,speed"),
    ),
}


def rows_in(form, sets=SETS):
    return [{"text": f"Ticket {at} is open", **FORMS[form][0](own)} for at, own in enumerate(sets)]


def write_csv(path, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
    return path


@pytest.fixture(params=FORMS)
def form(request):
    return request.param


@pytest.fixture
def run(cli, form, tmp_path):
    path = write_jsonl(tmp_path / "tickets.jsonl", rows_in(form))
    return lambda command, *more: cli(
        command, path, *more, "--task", "classification", *FORMS[form][1]
    )


@pytest.mark.parametrize("write", [write_jsonl, write_csv])
def test_validate_counts_the_classes_and_rows_keep_their_form(write, form, cli, convert, tmp_path):
    path, flags = write(tmp_path / "tickets", rows_in(form)), FORMS[form][1]
    found = cli("validate", path, "--task", "classification", "--json", *flags).json
    assert (found["labels"], found["notices"]) == ({"bug": 7, "docs": 4, "speed": 2}, [])
    written = convert(path, "classification", *flags).rows
    assert [dict(list(row.items())[:-3]) for row in written] == rows_in(form)


def test_balance_evens_out_the_classes(run):
    rows = run("augment", "--method", "balance").rows
    counts = Counter(name for row in rows for name in SETS[int(row["source_ids"][0])])
    assert counts["speed"] >= 7
    assert len(rows) <= 18


def test_split_spreads_the_classes(run, tmp_path):
    made = run("split", "--dev", "50%", "-o", tmp_path / "sets", "--json").json
    assert (made["dev"]["labels"]["speed"], made["dev"]["labels"]["docs"]) == (1, 2)


def test_names_score_against_any_form(run, tmp_path):
    (path := tmp_path / "guesses.json").write_text(json.dumps(["bug"] * 9 + SETS[9:]))
    result = run("score", path, "--json").json
    assert result["scores"]["accuracy"] == 75
    assert {name: own["gold"] for name, own in result["by_label"].items()} == Counter(
        name for own in SETS for name in own
    )


@pytest.mark.parametrize("name", ["arrow", "csv"])
def test_an_output_folder_is_sound(name, run, cli, tmp_path):
    assert run("augment", "--method", "none", "--format", name, "-o", tmp_path / "out").code == 0
    assert cli("validate", tmp_path / "out").code == 0
    rows = textmosaic.augment(tmp_path / "out", task="classification", method="none")
    assert len(rows) == len(SETS)


def test_a_docbin_has_the_classes_as_its_cats(run, tmp_path):
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    run("augment", "--method", "none", "--no-shuffle", "-o", tmp_path / "out.spacy")
    docs = DocBin().from_disk(tmp_path / "out.spacy").get_docs(Vocab())
    assert [doc.cats for doc in docs] == [
        dict(zip(NAMES, flags_of(own), strict=True)) for own in SETS
    ]


@pytest.mark.parametrize("form", ["joined", "joined numbers"])
def test_a_file_in_another_form_joins_by_name(run, tmp_path):
    more = write_jsonl(tmp_path / "more.jsonl", [{"text": "New", "label": ["speed", "docs"]}])
    rows = run("augment", more, "--method", "none", "--no-shuffle").rows
    assert [row["label"] for row in rows] == [*SETS, ["speed", "docs"]]


def test_corrections_from_label_studio_join_any_form(run, tmp_path):
    result = {"from_name": "label", "type": "choices", "value": {"choices": ["docs"]}}
    task = {"id": 99, "data": {"text": "New"}, "annotations": [{"result": [result]}]}
    (export := tmp_path / "export.json").write_text(json.dumps([task]))
    assert run("validate", export, "--json").json["labels"] == {"bug": 7, "docs": 5, "speed": 2}


@pytest.mark.parametrize("form", ["columns"])
def test_a_class_column_stays_when_it_is_matched_on(run):
    rows = run("augment", "--method", "rs", "--match", "bug", "--keep", "docs").rows
    assert (sum(row["bug"] for row in rows), sum(row["docs"] for row in rows)) == (7, 4)


def test_numbers_and_text_in_two_files_are_the_same_classes(cli, tmp_path):
    numbers = write_jsonl(tmp_path / "a.jsonl", [{"text": "One", "label": 1}])
    texts = write_csv(tmp_path / "b.csv", [{"text": "Two", "label": one} for one in (1, "none")])
    found = cli("validate", numbers, texts, "--task", "classification", "--json").json
    assert found["labels"] == {"1": 2, "none": 1}


def test_lists_of_the_numbers_0_and_1_are_no_vectors(cli, tmp_path):
    rows = [{"text": "Some text", "label": label} for label in ([0, 1], [0, 1], [1])]
    path = write_jsonl(tmp_path / "rows.jsonl", rows)
    found = cli("validate", path, "--task", "classification", "--json").json
    assert found["labels"] == {"1": 3, "0": 2}


def test_a_vector_that_does_not_fit_is_named(convert, tmp_path):
    path = write_jsonl(tmp_path / "rows", [*rows_in("vector"), {"text": "Odd", "label": [1, 0]}])
    assert "line 13: 'label' should be 3 values" in convert(path, "classification").err
    assert "--labels names 2" in convert(path, "classification", "--labels", "a,b").err


def test_the_message_suggests_the_columns(convert, tmp_path):
    path = write_csv(tmp_path / "rows.csv", rows_in("columns"))
    assert "--column label=bug,docs,speed" in convert(path, "classification").err


def test_texts_listed_under_one_label_are_examples_but_tokens_are_not(convert, tmp_path):
    path = tmp_path / "bot.json"
    listed = [{"intent": "thanks", "text": ["Thank you", "Cheers"], "reply": ["Welcome"]}]
    path.write_text(json.dumps({"intents": listed}))
    rows = convert(path, "classification").rows
    assert [(row["text"], row["label"]) for row in rows] == [
        ("Thank you", "thanks"),
        ("Cheers", "thanks"),
    ]
    write_jsonl(path, [{"text": ["Thank", "you"], "label": "thanks"}] * 2)
    assert "should be text" in convert(path, "classification").err


@pytest.mark.parametrize(
    ("labels", "separator"),
    [
        (["3", "5", "3,5"], ","),
        (["a|b", "b|c", "a|c"], "'|'"),
        (["fare", "flight", "flight#fare"], "'#'"),
        (["good", "very good", "bad", "very bad"], None),
        (["food#price", "food#style", "drink#price", "drink#style"], None),
        (["Health, diet", "Health, sport", "Money"], None),
    ],
)
def test_validate_suspects_glued_classes(labels, separator, cli, tmp_path):
    path = write_jsonl(tmp_path / "rows", [{"text": "Text", "label": label} for label in labels])
    result = cli("validate", path, "--task", "classification")
    assert (result.code, "No problems" in result.out) == (0, separator is None)
    assert (f"--label-separator {separator}" in result.out) == (separator is not None)


def test_validate_suspects_glued_entity_types(cli, tmp_path):
    rows = [{"text": "Bern", "spans": [[0, 4, kind]]} for kind in ("city", "club", "city;club")]
    result = cli("validate", write_jsonl(tmp_path / "rows", rows), "--task", "ner")
    assert "joined by ';': 'city;club'" in result.out
    assert "No problems" not in result.out


def test_hidden_labels_cannot_be_scored(cli, tmp_path):
    gold = write_jsonl(tmp_path / "gold", [{"text": text, "label": -1} for text in "ab"])
    (path := tmp_path / "guesses.json").write_text("[0, 1]")
    for flags in ((), ("--labels", "no,yes")):
        result = cli("score", gold, path, "--task", "classification", *flags)
        assert (result.code, "has no labels" in result.err) == (1, True)
    write_jsonl(gold, [read_jsonl(gold)[0], {"text": "b", "label": 1}])
    found = cli("score", gold, path, "--task", "classification", "--json").json
    assert found["scores"]["accuracy"] == 50
