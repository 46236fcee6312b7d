"""Other arrangements of the same rows: pairs, keys, splits, cells, sheets and folders."""

import datetime
import json

import openpyxl
import pytest

from support import ner_row, pairs, qa_row, write_jsonl

LABELLED = [("turn it up, please", "louder"), ("what time is it", "clock")]
OBJECTS = [{"text": text, "label": label} for text, label in LABELLED]
OTHERS = [{"text": "stop", "label": "halt"}]
SENTENCES = [ner_row('Ada/B-PER O\'Neil/I-PER said "hi"'), ner_row("Rain")]


def tagged(result):
    return [{key: row[key] for key in ("tokens", "ner_tags")} for row in result.rows]


@pytest.fixture
def read(convert, tmp_path):
    def run(content, task, *flags):
        (tmp_path / "in").write_text(content if isinstance(content, str) else json.dumps(content))
        return convert(tmp_path / "in", task, *flags)

    return run


@pytest.mark.parametrize(
    "content",
    [
        LABELLED,
        "\n".join(map(json.dumps, LABELLED)),
        {"version": 2, "classes": ["louder", "clock"], "items": OBJECTS},
        {"authors": [{"name": "x"}], "set": {"rows": OBJECTS}},
        {"test": OTHERS, "train": LABELLED, "oos_train": OTHERS},
        {
            "text": {"0": LABELLED[0][0], "1": LABELLED[1][0]},
            "label": {"0": "louder", "1": "clock"},
        },
        {"columns": ["label", "text"], "data": [pair[::-1] for pair in LABELLED]},
        "\n".join(json.dumps(row | {"data": []}) for row in OBJECTS),
        "\n".join(json.dumps(row | {"data": [{"k": 1}]}) for row in OBJECTS),
        {"intents": [{"tag": tag, "patterns": [text]} for text, tag in LABELLED]},
        "__label__louder turn it up, please\n\nwhat time is it __label__clock\n",
        "Utterance;Intent\nturn it up, please;louder\nwhat time is it;clock\n",
        ',text,label\n0,"turn it up, please",louder\n1,what time is it,clock\n',
    ],
)
def test_labelled_texts_read_alike(content, read):
    assert pairs(read(content, "classification")) == LABELLED


def test_one_row_with_an_empty_data_column(read):
    assert pairs(read(OBJECTS[0] | {"data": []}, "classification")) == LABELLED[:1]


def test_each_pattern_of_an_intent_is_an_example(read):
    intents = [
        {"tag": "greet", "patterns": ["hi", "hello"], "responses": ["Welcome."]},
        {"tag": "fallback", "patterns": [], "responses": ["Sorry?"]},
    ]
    made = read({"intents": intents}, "classification")
    assert pairs(made) == [("hi", "greet"), ("hello", "greet")]
    assert "1 intent with no patterns" in made.err
    assert "left out: responses" in made.err
    chosen = ("--column", "text=about", "--column", "label=tag")
    assert pairs(read([intents[0] | {"about": "Hi."}], "classification", *chosen)) == [
        ("Hi.", "greet")
    ]


def test_several_fasttext_labels_make_lists(read):
    rows = read("__label__a __label__b one\n__label__a two\n", "classification").rows
    assert [row["label"] for row in rows] == [["a", "b"], ["a"]]


def test_two_readings_need_a_flag(read):
    swapped = [pair[::-1] for pair in LABELLED]
    assert "--column text=2" in read(swapped, "classification").err
    assert pairs(read(swapped, "classification", "--column", "text=2")) == LABELLED
    two = {"old": OTHERS, "new": OBJECTS}
    assert "Choose one of old, new with --split" in read(two, "classification").err
    assert pairs(read(two, "classification", "--split", "new")) == LABELLED
    assert (
        pairs(read({"train": [], "val": OBJECTS}, "classification", "--split", "dev")) == LABELLED
    )
    assert "--split test is not used" in read(OBJECTS, "classification", "--split", "test").err


def test_text_under_an_unnamed_column_is_never_lost_in_silence(read):
    assert "line 2: uneven row" in read("label,text,\nx,one, two\n", "classification").err
    between = read("text,,label\none,aside,x\n", "classification")
    assert pairs(between) == [("one", "x")]
    assert "1 cell of column 2, which has no name" in between.err


def test_lists_of_sentences_become_lines(read):
    [row] = read([{"src": ["One.", "Two."], "tgt": ["Both."]}], "summarization").rows
    assert (row["document"], row["summary"]) == ("One.\nTwo.", "Both.")


@pytest.mark.parametrize(
    ("task", "rows"),
    [("classification", OBJECTS), ("ner", SENTENCES), ("qa", [qa_row(0, "In Rome", "Rome")])],
)
def test_an_object_with_a_list_for_each_column(task, rows, read):
    columns = {name: [row[name] for row in rows] for name in rows[0]}
    assert read(json.dumps(columns), task).rows == read(json.dumps(rows), task).rows != []


def test_one_squad_article_is_no_object_of_columns(read):
    asked = {"question": "Where?", "answers": [{"text": "Rome", "answer_start": 3}]}
    article = {"paragraphs": [{"context": "In Rome", "qas": [asked]}]}
    assert [row["context"] for row in read(json.dumps(article), "qa").rows] == ["In Rome"]


def test_one_row_of_tokens_and_tags_is_no_object_of_columns(read):
    assert tagged(read(json.dumps(SENTENCES[0]), "ner")) == SENTENCES[:1]


@pytest.mark.parametrize("writer", ["pandas", "datasets"])
def test_lists_in_cells_as_libraries_write_them(writer, convert, datasets, tmp_path):
    def saved(rows):
        data = datasets.Dataset.from_list(rows)
        if writer == "pandas":
            import pandas as pd

            data = pd.DataFrame(rows)
        data.to_csv(str(tmp_path / "in.csv"))
        return tmp_path / "in.csv"

    long = [*SENTENCES, ner_row("word " * 60)]
    assert tagged(convert(saved(long), "ner")) == long
    spans = [{"start": 0, "end": 3, "label": "PER"}, {"start": 8, "end": 12, "label": "LOC"}]
    rows = [{"text": "Ada saw Rome", "spans": spans}, {"text": "[1]", "spans": []}]
    assert [row["spans"] for row in convert(saved(rows), "ner").rows] == [spans, []]
    asked = [qa_row(0, "It's Rome", "It's"), qa_row(1, "Nothing")]
    assert [row["answers"] for row in convert(saved(asked), "qa").rows] == [
        row["answers"] for row in asked
    ]
    several = [{"text": '["a"]', "label": ["x", "y"]}]
    assert pairs(convert(saved(several), "classification")) == [('["a"]', ["x", "y"])]


def test_tokens_and_texts_may_look_like_something_else(read):
    assert tagged(read("<html>\tO\n[1]\tO\n", "ner")) == [ner_row("<html> [1]")]
    content = "text,annotation\n" + "Jackie O,\"{'entities': [(0, 8, 'PER')]}\"\n" + "a,[]\n" * 5
    assert read(content, "ner").rows[0]["spans"] == [{"start": 0, "end": 8, "label": "PER"}]


def test_a_list_that_numpy_cut_short_is_refused(read):
    content = "tokens,tags\n['a'],['O']\n['b'],['O']\n['a' 'b' ... 'z'],['O' 'O' ... 'O']\n"
    assert "line 4: 'tokens' is no whole list or object (NumPy" in read(content, "ner").err


@pytest.mark.parametrize(
    "content",
    [
        "text\tslots\tlabel\nplay  some jazz\tO O B-genre\tmusic\n",
        'sentence,word_labels\nplay some jazz,"O,O,B-genre"\n',
        [{"text": "play some jazz", "labels": "O O B-genre"}],
        [{"text": "play some jazz", "tags": ["O", "O", "B-genre"]}],
        [[["play", "some", "jazz"], ["O", "O", "B-genre"]]],
    ],
)
def test_words_and_slots_in_one_cell_each(content, read):
    assert tagged(read(content, "ner")) == [ner_row("play some jazz/B-genre")]


def test_words_and_slots_in_files_in_step(convert, tmp_path):
    for name, content in [("seq.in", "play jazz \nhi\n"), ("seq.out", "O B-genre\nO\n\n")]:
        (tmp_path / name).write_text(content)
    (tmp_path / "label").write_text("music\ngreet")
    for path in (tmp_path, tmp_path / "seq.in"):
        made = convert(path, "ner", "--keep", "label")
        assert tagged(made) == [ner_row("play jazz/B-genre"), ner_row("hi")]
        assert [row["label"] for row in made.rows] == ["music", "greet"]
    assert pairs(convert(tmp_path, "classification")) == [("play jazz", "music"), ("hi", "greet")]
    (tmp_path / "label").write_text("music\n")
    assert "not in step" in convert(tmp_path, "ner").err


@pytest.mark.parametrize(
    "content",
    [
        "doc_id,sentence_id,word,tag\n1,1,a,O\n1,1,b,B-X\n2,1,c,B-X\n2,2,d,O\n",
        "word,tag,Sentence #,file_name\na,O,1,x\nb,B-X,,x\nc,B-X,1,y\nd,O,2,y\n",
        "Export,,,\ndoc_id,sentence_id,word,tag\n1,1,a,O\n,,,\n1,1,b,B-X\n2,1,c,B-X\n2,2,d,O\n",
        "doc_id, sentence_id, word, tag\n1, 1, a, O\n1, 1, b, B-X\n2, 1, c, B-X\n2, 2, d, O\n",
        "sentence_id,word,tag\n1,a,O\n1,b,B-X\n\n1,c,B-X\n2,d,O\n",
        '"a"\t"O"\n"b"\t"B-X"\n\n"c"\t"B-X"\n\n"d"\t"O"\n',
        "sentence_id,n,word,tag\n1,1,a,O\n1,2,b,B-X\n1,1,c,B-X\n2,1,d,O\n",
    ],
)
def test_tables_of_tokens_part_their_sentences(content, read):
    assert tagged(read(content, "ner")) == [ner_row("a b/B-X"), ner_row("c/B-X"), ner_row("d")]


def test_tags_without_prefixes_go_back_out_so(cli, read, tmp_path):
    content = "To\tO\nNew\tplace-city\nYork\tplace-city\n\nBy\tO\nAda\tperson\n\n"
    assert read(content, "ner", "--format", "conll").out == content
    found = cli("validate", tmp_path / "in", "--task", "ner", "--json").json
    assert (found["scheme"], found["labels"]) == ("IO", {"place-city": 1, "person": 1})
    joined = cli("augment", tmp_path / "in", "--task", "ner", "--method", "concat", "--no-shuffle")
    assert joined.rows[0]["ner_tags"] == ["O", "place-city", "place-city", "O", "person"]


def test_integer_tags_without_prefixes(cli, tmp_path):
    rows = [{"tokens": ["by", "Ada"], "ner_tags": [0, 1]}, {"tokens": ["Rome"], "ner_tags": [2]}]
    flags = ("--task", "ner", "--method", "concat", "--no-shuffle", "--labels", "O,person,city")
    made = cli("augment", write_jsonl(tmp_path / "in", rows), *flags)
    assert made.rows[0]["ner_tags"] == [0, 1, 2]


def test_entities_that_io_tags_would_merge_are_not_passed_in_silence(cli, tmp_path):
    path = write_jsonl(tmp_path / "in", [ner_row("to Rome/city"), ner_row("Oslo/city won")])
    assert "of one type" in cli("augment", path, "--task", "ner", "--method", "concat").err


@pytest.mark.parametrize("tag", ["PER-B", "B:PER", "0"])
def test_tags_of_other_schemes_are_no_bare_types(tag, read):
    assert "is not a tag" in read(f"by O\nAda {tag}\ntoday O\n", "ner").err


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_a_workbook_with_a_title_and_other_sheets(convert, tmp_path):
    table = [["March tickets"], [], [None, "Text", "Label"], *([None, *pair] for pair in LABELLED)]
    path = workbook(tmp_path / "in", Notes=[["Read me"]], Tickets=table, Blank=[])
    result = convert(path, "classification")
    assert pairs(result) == LABELLED
    assert "read the sheet 'Tickets'" in result.err

    other = [["text", "label"], ["stop", "halt"]]
    assert pairs(convert(workbook(path, Test=other, Train=table), "classification")) == LABELLED
    assert "--split" in convert(workbook(path, May=other, June=table), "classification").err
    assert pairs(convert(path, "classification", "--split", "june")) == LABELLED


def test_cells_that_excel_did_not_leave_as_text(convert, tmp_path):
    rows = [["a_x000D_\nb", 1], [1984, "0"], [datetime.date(2024, 5, 1), 1], ["#NAME?", 0]]
    path = workbook(tmp_path / "in", Sheet=[["text", "label"], *rows])
    assert "row 5: cell A5 shows the error #NAME?" in convert(path, "classification").err
    made = convert(path, "classification", "--on-error", "skip")
    assert pairs(made) == [("a\r\nb", 1), ("1984", 0), ("2024-05-01", 1)]


def test_ner_in_a_workbook(convert, tmp_path):
    by_token = [["Word", "Tag"], ["Ada", "B-PER"], [12, "O"], [], ["Rain", "O"]]
    by_sentence = [["tokens", "tags"], ['["Ada", "12"]', '["B-PER", "O"]'], ['["Rain"]', '["O"]']]
    for rows in (by_token, by_sentence):
        made = convert(workbook(tmp_path / "in", Sheet=rows), "ner")
        assert tagged(made) == [ner_row("Ada/B-PER 12"), ner_row("Rain")]


@pytest.mark.parametrize(
    "names",
    [
        ("train.txt", "dev.txt"),
        ("eng.train", "eng.testa"),
        ("train/part.conll", "valid/part.conll"),
        ("data/train-00000.tsv", "data/validation-00000.tsv"),
    ],
)
def test_a_folder_of_splits(names, convert, tmp_path):
    for name, word in zip(names, ("Oslo", "Rome"), strict=True):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(f"in O\n{word} B-LOC\n")
    for name in ("README.md", "labels.txt", "train_dev.txt"):
        (tmp_path / name).write_text("O\nB-LOC\n")
    assert tagged(convert(tmp_path, "ner")) == [ner_row("in Oslo/B-LOC")]
    assert tagged(convert(tmp_path, "ner", "--split", "dev")) == [ner_row("in Rome/B-LOC")]
    assert "no split 'test'" in convert(tmp_path, "ner", "--split", "test").err


def test_the_same_split_in_two_formats_is_not_read_twice(convert, tmp_path):
    write_jsonl(tmp_path / "train.jsonl", OBJECTS)
    (tmp_path / "train.csv").write_text("text,label\na,b\n")
    assert "Name the ones to read" in convert(tmp_path, "classification").err


@pytest.mark.parametrize(
    ("content", "task", "named"),
    [
        (b"#FORMAT=WebAnno TSV 3.3\n\n1-1\t0-3\tAda\tPER\t\n", "ner", "export CoNLL 2002"),
        (b"1\tAda\t_\t_\t_\t_\t0\troot\t_\tname=B-PER\n", "ner", "CoNLL-U"),
        (b"1\ta" + b"\t_" * 7 + b"\tO\n2\tc" + b"\t_" * 7 + b"\tX=1|O\n", "ner", "CoNLL-U"),
        (b'{"messages": [{"role": "user", "content": "hi"}]}\n', "summarization", "chat messages"),
        (b'{"messages": [{"role": "user", "content": "hi"}]}\n', "ner", "chat messages"),
        (b"premise,hypothesis,label\na,b,1\n", "classification", "text=premise --keep hypothesis"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "classification", "old Excel file"),
        (b'version: "3.1"\nnlu:\n', "classification", "Rasa"),
        (b"<?xml version='1.0'?>\n<a/>", "ner", "XML"),
        (b"Ada/PER ran/O home/O\nRome/LOC fell/O\n", "ner", "word/TAG"),
        (b"Ada|NNP|B-PER ran|VBD|O .|.|O\n", "ner", "spacy convert"),
        (b"Ada PER-B\nLee PER-I\nran O\n", "ner", "Spell them as B-PER"),
        (b"__label__a some text\n", "ner", "--task classification"),
    ],
)
def test_a_format_that_is_not_read_is_named(content, task, named, convert, tmp_path):
    (tmp_path / "in").write_bytes(content)
    refused = convert(tmp_path / "in", task)
    assert (refused.code, "--encoding" in refused.err) == (1, False)
    assert named in refused.err


@pytest.mark.parametrize(
    "content",
    [
        {"train": LABELLED},
        {"set": {"rows": OBJECTS}},
        {"intents": [{"tag": "a", "patterns": ["hi"]}]},
    ],
)
def test_a_stray_line_above_a_document_gets_the_blame(content, read):
    error = read(f"// exported today\n{json.dumps(content)}\n", "classification").err
    assert "line 1, column 1: not valid JSON" in " ".join(error.split())


@pytest.mark.parametrize("other", ["Card", " card ", "card.", "ｃａｒｄ", "crad", "Cadr"])
def test_labels_that_look_alike_get_a_notice(other, read):
    files = {
        "classification": [{"text": "lost it", "label": label} for label in ("card", other)],
        "ner": [{"text": "Visa", "spans": [[0, 4, label]]} for label in ("card", other)],
    }
    for task, rows in files.items():
        result = read(rows, task)
        assert len(result.rows) == 2
        assert "look alike" in result.err
        assert repr(other) in " ".join(result.err.split())
        assert "look alike" not in read(rows[:1], task).err


@pytest.mark.parametrize("labels", [("LABEL_12", "LABEL_21"), ("AB", "BA"), ("LOC", "DOC")])
def test_labels_that_are_merely_close_get_no_notice(labels, read):
    rows = [{"text": "lost it", "label": label} for label in labels]
    assert "look alike" not in read(rows, "classification").err
