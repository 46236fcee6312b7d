"""Texts without labels, as people have them."""

import json

import pytest

from augment_core.base.errors import DataError
from augment_core.readers import read_records
from augment_core.readers.model import Report
from augment_core.readers.unlabelled import read_texts
from augment_core.tasks import read_options
from support import SAMPLES

PLAIN_TASKS = ("classification", "ner", "summarization")
TWO = ["Hello, Ada", 'She said "no".']


def texts(given, task="classification", **options):
    report = Report()
    records = list(read_texts([given], read_options(task, **options), report))
    assert not report.problems
    return {record.id: record.text for record in records}


def saved(tmp_path, name, content):
    path = tmp_path / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode())
    return path


@pytest.mark.parametrize("task", PLAIN_TASKS)
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", '\ufeffHello, Ada\r\nShe said "no".\r\n'),
        ("a.csv", 'text\n"Hello, Ada"\n"She said ""no""."\n'),
        ("a.csv", 'Review\nHello, Ada\nShe said "no".\n'),
        ("a.csv", 'when;Body\n1;Hello, Ada\n2;"She said ""no""."\n'),
        ("a.csv", 'text,label\n"Hello, Ada",greeting\n"She said ""no"".",\n'),
        ("a.txt", 'text\tday\nHello, Ada\t1\nShe said "no".\t2\n'),
        ("a.txt", "".join(json.dumps({"text": text}) + "\n" for text in TWO)),
        ("a.jsonl", "".join(json.dumps(text) + "\n" for text in TWO)),
        ("a.json", json.dumps(TWO)),
        ("a.json", json.dumps(TWO, indent=1)),
        ("a.json", json.dumps([{"data": {"text": text}} for text in TWO])),
    ],
)
def test_the_same_texts_however_they_are_saved(tmp_path, task, name, content):
    assert texts(saved(tmp_path, name, content), task) == dict(zip("01", TWO, strict=True))


@pytest.mark.parametrize(
    "lines",
    [
        ["Well, I never", "Yes, please", "No, thanks"],
        ["Take vitamin B-12", "O Romeo", "Go to plan B", "[1] A note"],
        ["  indented ", "# not a comment", "<b>bold</b>"],
        ["O gato viu o rato", "O dia passou e o sol caiu", "O rio corre para o mar"],
        ["x" * 200_000, "y"],
        ["北京很大。", "我住在上海。"],
    ],
)
def test_sentences_are_not_taken_for_a_table_or_for_conll(tmp_path, lines):
    assert list(texts(saved(tmp_path, "a.txt", "\n".join(lines)), "ner").values()) == lines


@pytest.mark.parametrize(
    ("content", "other"),
    [
        ("Ada\nwrote\nit\n.\n\nBo\nsang\ntoo\n.\n", "conll"),
        ("happy\tWhat a day!\nsad\tNot again, please.\n", "tsv"),
        ("text\nWhat a day\nNot again\n", "csv"),
    ],
)
def test_an_ambiguous_file_asks_for_its_format(tmp_path, content, other):
    path = saved(tmp_path, "a.txt", content)
    with pytest.raises(DataError, match=f"--input-format lines.*--input-format {other}"):
        texts(path, "ner")
    assert list(texts(path, input_format="lines").values()) == [*filter(None, content.split("\n"))]
    assert list(texts(path, input_format="documents").values()) == [content]


def test_conll_keeps_its_tokens_with_or_without_tags(tmp_path):
    expected = {"0": ["Ada", "wrote"], "1": ["Hi"]}
    tagged = saved(tmp_path, "folder/train.txt", "Ada B-PER\nwrote O\n\nHi O\n")
    assert texts(tagged, "ner") == texts(tagged.parent, "ner") == expected
    assert texts(saved(tmp_path, "a.conll", "Ada\nwrote\n\nHi\n"), "ner") == expected
    assert texts([{"tokens": ["Ada", "wrote"], "ner_tags": [1, 0]}, ["Hi"]], "ner") == expected
    assert texts(saved(tmp_path, "a.bio", "B-PER\tAda\nO\twrote\n\nO\tHi\n"), "ner") == expected
    with pytest.raises(DataError, match="as a file for NER"):
        texts(tagged)


def test_a_folder_has_a_document_in_each_file(tmp_path):
    documents = {"a.txt": "One.\r\n\r\nTwo.\n", "old/b.md": "# Three"}
    for name, text in {
        **documents,
        ".hidden": "x",
        "out/epoch-000/shard-00000.jsonl": "x",
        "README.md": "x",
        "c.pdf": "x",
    }.items():
        saved(tmp_path, name, text)
    report = Report()
    records = read_texts([tmp_path], read_options("ner"), report)
    assert {record.id: record.text for record in records} == documents
    assert "left out 2 files" in report.notices[0]

    saved(tmp_path, "index.csv", "text\nFour\n")
    with pytest.raises(DataError, match="--input-format documents"):
        texts(tmp_path)
    assert texts(tmp_path, input_format="documents") == documents


def test_a_folder_of_json_files_with_no_suffix_holds_no_documents(tmp_path):
    saved(tmp_path, "part", '{"text": "One"}\n{"text": "Two"}\n')
    assert texts(tmp_path) == {"0": "One", "1": "Two"}


def test_a_file_in_step_can_be_read_alone(tmp_path):
    assert texts(saved(tmp_path, "seq.in", "One\n"), input_format="lines") == {"0": "One"}


def test_an_empty_text_is_counted_and_shifts_no_id(tmp_path):
    for given in (["a", " ", None, "b"], saved(tmp_path, "a.txt", "a\n \n\nb\n")):
        report = Report()
        records = read_texts([given], read_options("classification"), report)
        assert [(record.id, record.text) for record in records] == [("0", "a"), ("3", "b")]
        assert (len(report.unusable), report.problems) == (2, [])


def test_a_table_with_no_text_column_names_the_flag(tmp_path):
    path = saved(tmp_path, "export", "key,Verbatim\n7,Too slow\n8,Fine\n")
    with pytest.raises(DataError, match="--column text=NAME"):
        texts(path, "ner")
    options = read_options("ner", columns={"text": "verbatim", "id": "key"}, keep="key")
    first, _ = read_texts([path], options, Report())
    assert (first.id, first.text, first.kept) == ("7", "Too slow", {"key": "7"})


def test_a_question_comes_with_its_context(tmp_path):
    path = saved(tmp_path, "a.csv", "question,context\nWho?,Ada did.\n")
    [record] = read_texts([path], read_options("qa"), Report())
    assert (record.text, record.fields) == ("Ada did.", ("Who?", ""))
    with pytest.raises(DataError, match="question"):
        texts(saved(tmp_path, "a.txt", "Ada did.\n"), "qa")


@pytest.mark.parametrize("path", sorted(SAMPLES.glob("[!R]*.*")), ids=lambda path: path.name)
def test_a_labelled_file_gives_its_texts_and_ids_but_no_labels(path):
    task = path.stem.partition("_")[0]
    if task not in (*PLAIN_TASKS, "qa"):
        pytest.skip("it has no labels")
    options = read_options(task)
    bare = list(read_texts([path], options, Report()))
    labelled = read_records([path], options, Report())
    assert [(one.id, one.text) for one in bare] == [(one.id, one.text) for one in labelled]
    assert not any(one.spans or one.kept or one.cells for one in bare)


@pytest.mark.parametrize("options", [{"columns": {"text": "mail"}}, {"label_separator": ";"}])
def test_flags_for_the_labelled_table_do_not_stop_plain_text(options, tmp_path):
    lines = saved(tmp_path, "inbox/all.txt", "\n".join(TWO))
    assert list(texts(lines, **options).values()) == TWO
    assert texts(lines.parent, **options) == {"all.txt": "\n".join(TWO)}
