"""The exports of annotation tools: Prodigy, Label Studio, brat, Rasa and spaCy."""

import csv
import json

import pytest

from support import qa_row, write_jsonl

TEXT = "Mira left Oslo at dusk"


def entities(row):
    return [(row["text"][span["start"] : span["end"]], span["label"]) for span in row["spans"]]


@pytest.fixture
def read(convert, tmp_path):
    def run(document, task, *flags):
        (tmp_path / "in").write_text(json.dumps(document, indent=1))
        return convert(tmp_path / "in", task, *flags)

    return run


@pytest.mark.parametrize(
    ("task", "row"),
    [
        ("classification", {"text": TEXT, "label": "travel"}),
        ("summarization", {"text": TEXT, "summary": "She left."}),
        ("ner", {"tokens": ["Mira"], "ner_tags": ["B-PER"]}),
        ("qa", qa_row(0, TEXT, "Oslo") | {"id": None}),
        ("qa", {"text": TEXT, "question": "?", "spans": [{"start": 0, "end": 4}], "_task_hash": 1}),
    ],
)
def test_rows_that_were_turned_down_are_unusable(task, row, read):
    result = read([row | {"answer": answer} for answer in ("reject", "accept", "ignore")], task)
    assert [row["id"] for row in result.rows] == ["1"]
    assert "2 unusable records" in result.err


def test_an_answer_that_reads_reject_is_an_answer(read):
    row = {"question": "?", "context": "They reject it", "answer": "reject", "answer_start": 5}
    assert read([row], "qa").rows[0]["answers"]["text"] == ["reject"]


def test_a_rejected_span_is_no_entity(read):
    spans = [
        {"start": 0, "end": 4, "label": "PER"},
        {"start": 18, "end": 22, "label": "LOC", "answer": "reject"},
    ]
    result = read([{"text": TEXT, "spans": spans, "answer": "accept"}], "ner")
    assert entities(result.rows[0]) == [("Mira", "PER")]
    assert "1 span that the annotator rejected" in result.err


@pytest.mark.parametrize(
    ("column", "cells", "labels"),
    [
        ("accept", [["a"], ["b"]], ["a", "b"]),
        ("accept", [["a"], ["a", "b"]], [["a"], ["a", "b"]]),
        ("cats", [{"a": 1.0, "b": 0.0}, {"a": False, "b": True}], ["a", "b"]),
        ("cats", [{"a": 1, "b": 1}, {"a": 0, "b": 0}], [["a", "b"], []]),
        ("cats", [{"a": 1}] * 150 + [{"a": 0}], [["a"]] * 150 + [[]]),
    ],
)
def test_choices_and_scores_become_labels(column, cells, labels, read):
    rows = read([{"text": TEXT, column: cell} for cell in cells], "classification").rows
    assert [row["label"] for row in rows] == labels


def result(kind, control="label", field="text", **value):
    return {"type": kind, "from_name": control, "to_name": field, "value": value}


def marked(phrase, label, text=TEXT, **more):
    start = text.index(phrase)
    value = {"start": start, "end": start + len(phrase), "text": phrase, "labels": [label]}
    return result("labels", **value, **more)


def task(*results, **data):
    return {"data": data or {"text": TEXT}, "annotations": [{"result": list(results)}]}


def test_studio_exports_for_each_task(read):
    choice = result("choices", "mood", choices=["calm"])
    export = [task(marked("Oslo", "LOC"), choice, body=TEXT, source="")]
    spans = read(export, "ner")
    assert entities(spans.rows[0]) == [("Oslo", "LOC")]
    assert "1 result of type 'choices'" in spans.err
    assert read(export, "classification").rows[0]["label"] == "calm"

    asked = task(marked("Oslo", "Answer"), text=TEXT, question="From where?")
    [row] = read([asked], "qa").rows
    assert row["question"] == "From where?"
    assert row["answers"] == {"text": ["Oslo"], "answer_start": [10]}
    written = task(result("textarea", text=["She left."]))
    assert read([written], "summarization").rows[0]["summary"] == "She left."


def test_two_studio_controls_need_a_choice(read):
    export = [
        task(result("choices", "mood", choices=["calm"]), result("rating", "stars", rating=4))
    ]
    assert "--column label=NAME" in read(export, "classification").err
    assert read(export, "classification", "--column", "label=stars").rows[0]["label"] == 4


@pytest.mark.parametrize("to_name", ["title", "top"])
def test_a_studio_span_on_another_field_stays_there(to_name, read):
    other = marked("Oslo", "LOC", "Oslo news", field=to_name)
    export = [task(other, marked("Mira", "PER"), title="Oslo news", text=TEXT)]
    made = read(export, "ner", "--repair-offsets")
    assert entities(made.rows[0]) == [("Mira", "PER")]
    assert "1 span on the field 'title'" in made.err
    assert entities(read(export, "ner", "--column", "text=title").rows[0]) == [("Oslo", "LOC")]


@pytest.mark.parametrize(
    ("export", "cause"),
    [
        (task(result("paragraphlabels", start="0", paragraphlabels=["X"])), "'paragraphlabels'"),
        (task(result("taxonomy", start=0, end=4, taxonomy=[["X"]])), "'taxonomy'"),
        (task(result("choices", choices=["calm"])), "type 'choices'"),
        (task(text="/data/upload/3/a1b2-notes.txt"), "address of an uploaded file"),
        ({"text": "s3://bucket/a.txt", "annotation_id": 1, "label": []}, "address of an uploaded"),
    ],
)
def test_studio_labels_that_cannot_be_read_stop_the_run(export, cause, read):
    refused = read([export], "ner")
    assert (refused.code, refused.out) == (1, "")
    assert cause in refused.err


@pytest.mark.parametrize("as_csv", [False, True])
def test_flat_studio_rows_may_lack_their_label(as_csv, convert, tmp_path):
    def read_flat(rows, task_name):
        path = tmp_path / "in"
        if not as_csv:
            return convert(write_jsonl(path, rows), task_name)
        with path.open("w", newline="") as file:
            writer = csv.DictWriter(file, ["annotation_id", "text", "tag"])
            writer.writeheader()
            for row in rows:
                writer.writerow(
                    {k: v if isinstance(v, str) else json.dumps(v) for k, v in row.items()}
                )
        return convert(path, task_name)

    bare = {"text": TEXT, "annotation_id": 1}
    rows = read_flat([bare] * 120 + [bare | {"tag": [marked("Oslo", "LOC")["value"]]}], "ner").rows
    assert list(map(entities, rows)) == [[]] * 120 + [[("Oslo", "LOC")]]
    classes = read_flat([bare, bare | {"tag": "calm"}], "classification")
    assert [row["label"] for row in classes.rows] == ["calm"]
    assert "1 unusable record" in classes.err
    several = [bare | {"tag": "calm"}, bare | {"tag": {"choices": ["calm", "sad"]}}]
    assert [row["label"] for row in read_flat(several, "classification").rows] == [
        ["calm"],
        ["calm", "sad"],
    ]


def test_spacy_pairs_and_rasa_examples(read):
    pairs = [[TEXT, {"entities": [[10, 14, "LOC"]], "cats": {"trip": 1.0, "food": 0.0}}]]
    span = {"start": 10, "end": 14, "value": "oslo-no", "entity": "LOC"}
    examples = [
        {"text": TEXT, "intent": "trip", "entities": [span]},
        {"text": "hi", "intent": "hi"},
    ]
    rasa = {"rasa_nlu_data": {"regex_features": [{"name": "zip"}], "common_examples": examples}}
    for document in (pairs, {"classes": ["LOC"], "annotations": pairs}, rasa):
        assert entities(read(document, "ner").rows[0]) == [("Oslo", "LOC")]
        assert read(document, "classification").rows[0]["label"] == "trip"


def test_a_brat_folder(convert, tmp_path):
    for split in ("train", "test"):
        (tmp_path / split).mkdir()
        (tmp_path / split / "a.txt").write_text("Left and right arm hurt in New\nYork")
        (tmp_path / split / "a.ann").write_text(
            "T1\tPart 9 18\tright arm\nT2\tPart 0 4;15 18\tLeft arm\n"
            "T3\tCity 27 30;31 35\tNew York\nR1\tIn Arg1:T1 Arg2:T3\n"
        )
    made = convert(tmp_path, "ner")
    assert [(row["id"], entities(row)) for row in made.rows] == [
        ("a", [("right arm", "Part"), ("New\nYork", "City")])
    ]
    assert all(part in made.err for part in ("1 unusable", "discontinuous", "1 line of relations"))
    assert convert(tmp_path / "test/a.ann", "ner").rows == made.rows


def test_a_docbin(convert, tmp_path):
    import spacy
    from spacy.tokens import DocBin

    plain, nested, bare = spacy.blank("en").pipe([TEXT, TEXT, "Rain fell"])
    plain.ents = [plain.char_span(10, 14, "LOC")]
    nested.spans["sc"] = [nested.char_span(0, 14, "EVENT"), nested.char_span(0, 4, "PER")]
    bare.ents = []
    for doc in (plain, nested, bare):
        doc.cats = {"trip": float(doc is not bare), "weather": float(doc is bare)}
    DocBin(docs=[plain, nested, bare]).to_disk(tmp_path / "in")
    assert list(map(entities, convert(tmp_path / "in", "ner").rows)) == [
        [("Oslo", "LOC")],
        [("Mira", "PER"), ("Mira left Oslo", "EVENT")],
        [],
    ]
    labels = [row["label"] for row in convert(tmp_path / "in", "classification").rows]
    assert labels == ["trip", "trip", "weather"]


def turks(start, last, *labels):
    point = {"start": start, "end": last, "text": TEXT[start : last + 1]}
    return {"label": list(labels), "points": [point]}


def test_dataturks_spans_include_their_end(read):
    marks = [turks(10, 13, "LOC"), turks(0, 3, "PER"), turks(18, 21)]
    made = read([{"content": TEXT, "annotation": cell} for cell in (None, marks, [])], "ner")
    assert list(map(entities, made.rows)) == [[("Mira", "PER"), ("Oslo", "LOC")], []]
    assert "1 span with no label" in made.err
    assert "1 unusable record" in made.err


def test_cluener_spans_include_their_end(read):
    text = "李明在北京,王芳也在北京"
    label = {"name": {"李明": [[0, 1]]}, "address": {"北京": [[3, 4], [10, 11]]}}
    made = read([{"text": "下雨了", "label": {}}, {"text": text, "label": label}], "ner")
    assert made.rows[0]["spans"] == []
    assert entities(made.rows[1]) == [("李明", "name"), ("北京", "address"), ("北京", "address")]
    slipped = {"text": text, "label": {"name": {"李明": [[1, 2]]}}}
    assert "wrong offset" in read([slipped], "ner").err


@pytest.mark.parametrize("is_alone", [True, False])
def test_dygie_spans_count_through_the_document(is_alone, read):
    document = {
        "doc_key": "d7",
        "sentences": [["Mira", "Holt", "left"], ["New", "York", "slept"]],
        "ner": [[[0, 1, "PER"]], [[3, 4, "LOC"]]],
    }
    (row,) = read(document if is_alone else [document], "ner").rows
    assert row["tokens"] == ["Mira", "Holt", "left", "New", "York", "slept"]
    assert row["ner_tags"] == ["B-PER", "I-PER", "O", "B-LOC", "I-LOC", "O"]
    assert row["source_ids"] == ["d7"]
