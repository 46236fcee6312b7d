"""mention-replace with the user's lists, and new-names with a chat model."""

import json

import pytest

import textmosaic
from checks import entities
from mock_llm import completion, llm, reply_cache  # noqa: F401
from support import SAMPLES, ner_row, write_jsonl

pytestmark = pytest.mark.usefixtures("reply_cache")
ROWS = [
    ner_row("Ada/B-PER met Ada/B-PER in Oslo/B-LOC ."),
    ner_row("Then Alan/B-PER Turing/I-PER left Rome/B-LOC ."),
]


@pytest.fixture
def replace(tmp_path):
    def run(listed, rows=ROWS, options="", name="names.tsv"):
        (tmp_path / name).write_bytes(listed.encode())
        method = f"mention-replace:alpha=1,names={tmp_path / name}{options}"
        return textmosaic.augment(rows, task="ner", method=method, epochs=20, shuffle=False)

    return run


def mentions(rows, kind):
    return {" ".join(words) for row in rows for label, words in entities(row) if label == kind}


def test_names_come_from_the_list_and_from_the_data(replace):
    made = replace("PER\tGrace Hopper\nLOC\tLima\n")
    assert mentions(made, "PER") == {"Grace Hopper", "Ada", "Alan Turing"}
    assert mentions(made, "LOC") == {"Lima", "Oslo", "Rome"}
    assert "model_written" not in made[0]


@pytest.mark.parametrize(
    "saved",
    [
        "\ufefftype\tname\r\n\r\n# people\r\nper\t Grace  Hopper \r\nLOC\tLima\t\r\n",
        '{"PER": ["Grace Hopper"], "LOC": ["Lima"]}',
        '{"names": {"PER": ["Grace Hopper"], "LOC": ["Lima"]}, "made": {"by": "a tool"}}',
    ],
)
def test_a_list_as_people_save_it_gives_the_same_rows(replace, saved):
    assert replace(saved) == replace("PER\tGrace Hopper\nLOC\tLima\n")


@pytest.mark.parametrize(
    ("listed", "options", "said"),
    [
        ("person\tGrace\n", "", "'person'. Did you mean 'PER'?"),
        ("PER\tGrace\n", ",types=LCO", "'LCO'. Did you mean 'LOC'?"),
        ("PER\tGrace\nLOC Lima\n", "", "line 2 needs a type, one tab and a name"),
        ('{"PER": "Grace"}', "", "not a list of strings"),
        ('["Grace"]', "", "an object of lists"),
        ("\n", "", "holds no names"),
    ],
)
def test_a_bad_list_is_explained(replace, listed, options, said):
    with pytest.raises(textmosaic.UsageError) as raised:
        replace(listed, options=options)
    assert said in str(raised.value)


def test_only_the_chosen_types_change(replace):
    made = replace("PER\tGrace\nLOC\tLima\n", options=",types=LOC")
    assert [mentions([row], "PER") for row in made] == [{"Ada"}, {"Alan Turing"}] * 20
    assert "Oslo" not in mentions(made[::2], "LOC")


def test_one_mention_gets_one_replacement(replace):
    listed = "PER\tGrace\nPER\tKatherine\n"
    assert {len(mentions([row], "PER")) for row in replace(listed)} == {1}
    assert {len(mentions([row], "PER")) for row in replace(listed, options=",same=no")} == {1, 2}


@pytest.mark.parametrize(
    ("text", "name", "expected"),
    [
        ("play miles/B-X davis/I-X now", "Nina Simone", "nina simone"),
        ("We met Ada/B-X today", "grace hopper", "Grace Hopper"),
        ("We met Ada/B-X today", "GRACE HOPPER", "Grace Hopper"),
        ("We left Shell/B-X today", "UNESCO", "UNESCO"),
        ("We left UNESCO/B-X today", "Red Cross", "Red Cross"),
        ("LONDON/B-X , said Reuters", "New Delhi", "NEW DELHI"),
        ("We treat gout/B-X today", "Lyme disease", "Lyme disease"),
        ("We treat gout/B-X and ALS/B-X or Crohn/B-X", "Lyme disease", "Lyme disease"),
        ("Gout/B-X is no flu/B-X", "asthma", "Asthma"),
        ("A long - term ( Ada/B-X ) plan", "Jean-Luc (pilot)", "Jean - Luc ( pilot )"),
        ("A long-term U.S. plan , Ada/B-X said .", "Jean-Luc K. Roy", "Jean-Luc K. Roy"),
        ("我 在 北/B-X 京/I-X", "上海市", "上 海 市"),
    ],
)
def test_a_name_is_written_as_the_data_would_write_it(replace, text, name, expected):
    made = replace(f"X\t{name}\n", [ner_row(text)])
    assert expected in {" ".join(entities(row)[0][1]) for row in made}


def test_a_name_keeps_the_space_that_a_label_took_in(replace):
    row = {"text": "Ask Ada today", "spans": [{"start": 4, "end": 8, "label": "X"}]}
    assert {row["text"] for row in replace("X\tGrace\n", [row])} == {"Ask Grace today"}


def test_an_edited_list_is_another_run(cli, tmp_path):
    names = tmp_path / "names.tsv"
    command = ["augment", SAMPLES / "ner.conll", "--task", "ner", "-o", f"{tmp_path}/out/"]
    for name, code in (("Grace", 0), ("Katherine", 1)):
        names.write_text(f"PER\t{name}\n")
        result = cli(*command, "--method", f"mention-replace:names={names}")
        assert (result.code != 0) == bool(code), result.err
    assert str(tmp_path) not in (tmp_path / "out/manifest.json").read_text()


@pytest.mark.parametrize("name", ["grown.tsv", "grown.json"])
def test_saved_lists_give_the_same_rows(llm, tmp_path, name):  # noqa: F811
    def rows(method):
        return textmosaic.augment(ROWS, task="ner", method=method, epochs=8, **llm.options)

    grown = rows(f"new-names:save={tmp_path / name}")
    for row in grown:
        assert row.pop("model_written") == any(word.startswith("Va") for word in row["tokens"])
    assert len(mentions(grown, "PER")) > 4
    assert grown == rows(f"mention-replace:alpha=0.5,names={tmp_path / name}")

    (tmp_path / name).write_text("PER\tMy edit\n")
    with pytest.raises(textmosaic.UsageError, match="exists"):
        rows(f"new-names:save={tmp_path / name}")
    assert (tmp_path / name).read_text() == "PER\tMy edit\n"


def test_only_good_lines_of_a_reply_become_names(llm, cli, tmp_path):  # noqa: F811
    replies = {
        "PER": 'Here are some:\n1. Grace\n- "Lin Wu"\nThe\nRome\nmet\nJordan\nA\x1b[2JB\nKather',
        "LOC": "Lima\nJordan\nI hope that these help you.\nSan",
    }
    llm.write = lambda asked: completion(replies[asked.text], "length")
    data, saved = write_jsonl(tmp_path / "in.jsonl", ROWS), tmp_path / "saved.json"
    result = cli(
        "augment", data, "--task", "ner", "--method", f"new-names:save={saved}", *llm.flags
    )
    assert json.loads(saved.read_text()) == {"LOC": ["Lima"], "PER": ["Grace", "Lin Wu"]}
    assert "listed under several types (2)" in result.err
    assert f"saved in {saved}" in result.err


def test_a_type_whose_values_keep_coming_back_is_not_grown(llm):  # noqa: F811
    rows = [ner_row(f"give {name}/B-book 5 stars/B-unit") for name in ("emma", "dune")]
    textmosaic.augment(rows, task="ner", method="new-names", **llm.options)
    assert {body["messages"][-1]["content"].split("\n")[0] for body in llm.bodies} == {
        'Type: "book"'
    }


@pytest.mark.parametrize("name", ["c++.tsv", "people, places.tsv"])
@pytest.mark.parametrize("rest", ["", ",alpha=1", "+concat"])
def test_a_path_that_the_recipe_would_cut_is_named(name, rest, cli, tmp_path):
    (tmp_path / name).write_text("PER\tMira\n")
    recipe = f"mention-replace:names={tmp_path / name}{rest}"
    made = cli("augment", SAMPLES / "ner.conll", "--task", "ner", "--method", recipe)
    assert made.code == 2
    assert f"{name}', since + and commas" in made.err


def spans_row(text, *found):
    spans = [
        {"start": (at := text.index(name)), "end": at + len(name), "label": kind, "confidence": 0.9}
        for name, kind in found
    ]
    row = {"text": text, "spans": spans, "confidence": 0.9, "model_labelled": True}
    return json.dumps(row) + "\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("found.tsv", "Grace\tB-PER\nHopper\tI-PER\nsaw\tO\nLima\tB-LOC\n"),
        ("found.jsonl", json.dumps(ner_row("Grace/B-PER Hopper/I-PER saw Lima/B-LOC"))),
        (
            "found.jsonl",
            spans_row("Grace Hopper saw Lima", ("Grace Hopper", "PER"), ("Lima", "loc")),
        ),
    ],
)
def test_labelled_data_serves_as_a_list(replace, name, content):
    assert replace(content, name=name) == replace("PER\tGrace Hopper\nLOC\tLima\n")


def test_a_name_takes_the_type_that_most_of_its_labels_have(replace):
    found = [("Lima", "LOC"), ("Lima", "PER"), ("Lima", "LOC"), ("Jo", "PER"), ("Jo", "LOC")]
    content = "".join(spans_row(f"to {one[0]}", one) for one in [*found, ("Acme", "ORG")])
    with pytest.warns(textmosaic.TextmosaicWarning, match="types that the data lacks: 'ORG'"):
        made = replace(content, name="found.jsonl")
    assert mentions(made, "LOC") == {"Lima", "Oslo", "Rome"}
    assert mentions(made, "PER") == {"Ada", "Alan Turing"}


def test_labelled_data_of_other_types_is_explained(replace):
    with pytest.raises(textmosaic.UsageError, match="types that the data lacks: 'city'"):
        replace(spans_row("to Lima", ("Lima", "city")), name="found.jsonl")


def test_unchanged_rows_are_not_blamed_on_a_model_that_filled_its_list(llm, cli, tmp_path):  # noqa: F811
    data = write_jsonl(tmp_path / "in.jsonl", ROWS + [ner_row("it rains")] * 20)
    result = cli("augment", data, "--task", "ner", "--method", "new-names", *llm.flags)
    assert "unchanged: only 2 of 22 examples hold an entity" in " ".join(result.err.split())


def test_names_are_saved_best_first_and_drawn_as_they_came(llm, tmp_path):  # noqa: F811
    replies = ["Ann\nBea\nCy", "Dee\nEd\nCy"]
    llm.intercept = lambda body, number: replies[number]
    rows = [ner_row(f"Then {name}/B-PER left") for name in ("Ada", "Alan")]
    saved, listed = tmp_path / "saved.tsv", tmp_path / "listed.tsv"
    listed.write_text("".join(f"PER\t{name}\n" for name in ("Ann", "Dee", "Bea", "Ed", "Cy")))

    def tokens(method):
        made = textmosaic.augment(rows, task="ner", method=method, epochs=12, **llm.options)
        return [row["tokens"] for row in made]

    assert tokens(f"new-names:save={saved}") == tokens(f"mention-replace:alpha=0.5,names={listed}")
    assert saved.read_text().split()[1::2] == ["Cy", "Ann", "Dee", "Bea", "Ed"]
    assert tokens(f"new-names:save={listed}")  # the same names in another order
