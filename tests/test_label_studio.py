"""Tasks for Label Studio, and their way back once a person has corrected them."""

import json
from xml.etree import ElementTree

import pytest

from support import SAMPLES, write_jsonl

FILES = [
    ("ner", "ner_contracts.jsonl"),
    ("qa", "qa_squad.json"),
    ("summarization", "summarization.jsonl"),
    ("classification", "classification.csv"),
]
LABELS = ("id", "text", "spans", "question", "context", "document", "summary", "label")


@pytest.fixture
def tasks_of(convert):
    """The tasks, and the labelling config that the command prints."""

    def made(path, task, *flags):
        result = convert(path, task, "--format", "label-studio", *flags)
        assert result.code == 0, result.err
        config = result.err[result.err.index("\n<View>") + 1 :].partition("\n")[0]
        return result.json, ElementTree.fromstring(config)

    return made


def submitted(tasks):
    """As Label Studio exports tasks whose predictions a person has accepted."""
    return [
        task | {"id": number, "annotations": [{"result": task["predictions"][0]["result"]}]}
        for number, task in enumerate(tasks, 900)
    ]


def saved(path, tasks):
    path.write_text(json.dumps(tasks))
    return path


def labels(rows):
    def answers(row):
        return set(zip(*row.get("answers", {}).values(), strict=True))

    return [({name: row[name] for name in LABELS if name in row}, answers(row)) for row in rows]


def values(task):
    return [result["value"] for result in task["predictions"][0]["result"]]


@pytest.mark.parametrize(("task", "name"), FILES)
def test_tasks_fit_their_config_and_come_back_whole(tasks_of, convert, tmp_path, task, name):
    tasks, config = tasks_of(SAMPLES / name, task)
    *texts, control = config
    options = {option.get("value") for option in control}
    for one in tasks:
        assert all(isinstance(one["data"][text.get("value")[1:]], str) for text in texts)
        for result in one["predictions"][0]["result"]:
            wanted = control.get("name"), control.get("toName"), control.tag.lower()
            assert (result["from_name"], result["to_name"], result["type"]) == wanted
            assert options >= set(result["value"].get(result["type"], ()))
    export = saved(tmp_path / "export.json", submitted(tasks))
    assert labels(convert(export, task).rows) == labels(convert(SAMPLES / name, task).rows)


def test_tokens_become_a_text_whose_offsets_count_code_points(tasks_of, tmp_path):
    row = {"tokens": ["😀", "New", "York", "!"], "ner_tags": [0, 1, 2, 0]}
    [task], _ = tasks_of(write_jsonl(tmp_path / "in", [row]), "ner", "--labels", "O,B-LOC,I-LOC")
    assert task["data"]["text"] == "😀 New York !"
    assert values(task) == [{"start": 2, "end": 10, "text": "New York", "labels": ["LOC"]}]


def test_entities_with_no_type_get_a_label_and_lose_it_again(tasks_of, convert, tmp_path):
    (tmp_path / "in.conll").write_text("Hay\tB\nfever\tI\nagain\tO\n")
    tasks, (_, [option]) = tasks_of(tmp_path / "in.conll", "ner")
    assert values(tasks[0])[0]["labels"] == [option.get("value")] == ["(no type)"]
    export = saved(tmp_path / "export.json", submitted(tasks))
    first, second = convert(tmp_path / "in.conll", "ner", export).rows
    assert first["spans"] == second["spans"] == [{"start": 0, "end": 9, "label": ""}]


def test_several_classes_go_by_name(tasks_of, tmp_path):
    rows = [{"text": "a", "label": [1, 0, 1]}, {"text": "b", "label": [0, 0, 0]}]
    data = write_jsonl(tmp_path / "in", rows)
    tasks, (_, control) = tasks_of(data, "classification", "--labels", 'R&D,"x",<y>')
    assert list(map(values, tasks)) == [[{"choices": ["R&D", "<y>"]}], []]
    assert [option.get("value") for option in control] == ["R&D", '"x"', "<y>"]
    assert control.get("choice") == "multiple"


@pytest.fixture
def predicted(tasks_of, tmp_path):
    marks = {"confidence": 0.25, "model_labelled": True}
    rows = [{"id": name, "text": f"Fine, {name}.", "label": "good"} | marks for name in "ab"]
    return tasks_of(write_jsonl(tmp_path / "labelled", rows), "classification")[0]


def test_a_prediction_has_its_score_and_its_mark(predicted):
    [prediction] = predicted[0]["predictions"]
    assert (prediction["score"], prediction["model_version"]) == (0.25, "textmosaic")
    assert predicted[0]["data"]["model_labelled"] is True
    assert "annotations" not in predicted[0]


def test_a_prediction_is_never_read_as_an_annotation(predicted, convert, tmp_path):
    refused = convert(saved(tmp_path / "review.json", predicted), "classification")
    assert (refused.code, "only a model's prediction" in refused.err) == (1, True)

    tasks = [submitted(predicted)[0], predicted[1] | {"annotations": []}]
    tasks[0]["annotations"] = [{"result": [{"type": "choices", "value": {"choices": ["bad"]}}]}]
    result = convert(saved(tmp_path / "export.json", tasks), "classification")
    [row] = result.rows
    assert (row["id"], row["label"], "model_labelled" in row) == ("a", "bad", False)
    assert "1 unusable record" in result.err


def test_a_flat_export_is_a_persons_too(convert, tmp_path):
    (tmp_path / "export.csv").write_text(
        "annotation_id,confidence,epoch,id,label,model_labelled,source_ids,text\n"
        '7,0.25,0,900,bad,True,"[""a""]",Fine.\n'
    )
    [row] = convert(tmp_path / "export.csv", "classification").rows
    assert (row["label"], "model_labelled" in row) == ("bad", False)


def test_columns_named_for_the_first_file_leave_our_own_rows_alone(predicted, convert, tmp_path):
    (tmp_path / "first.csv").write_text("note,mood\nAwful.,bad\n")
    others = saved(tmp_path / "export.json", submitted(predicted[:1])), tmp_path / "labelled"
    flags = ("--column", "text=note", "--column", "label=mood")
    rows = convert(tmp_path / "first.csv", "classification", *others, *flags).rows
    assert [row["label"] for row in rows] == ["bad", "good", "good", "good"]
    assert "names no column" in convert(others[0], "classification", *flags).err


def test_an_export_joins_a_file_of_numbered_classes(predicted, cli, tmp_path):
    first = write_jsonl(tmp_path / "first", [{"text": "Awful.", "label": 0}])
    export = saved(tmp_path / "export.json", submitted(predicted[:1]))
    command = ("augment", first, export, "--task", "classification", "--method", "none")
    rows = cli(*command, "--labels", "bad,good").rows
    assert {row["text"]: row["label"] for row in rows} == {"Awful.": 0, "Fine, a.": 1}
