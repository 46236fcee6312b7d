"""NER files as people have them."""

import json

import pytest

from support import ner_row, write_jsonl

ROWS = [ner_row("Ada/B-PER King/I-PER saw Rome/B-LOC"), ner_row("# #rome is nice")]
CLEAN = "Ada\tB-PER\nKing\tI-PER\nsaw\tO\nRome\tB-LOC\n\n#\tO\n#rome\tO\nis\tO\nnice\tO\n\n"


def relaid(layout):
    """CLEAN with each line rewritten from its number, token and tag."""
    blocks = (enumerate(zip(*row.values(), strict=True), 1) for row in ROWS)
    return "\n".join(
        "".join(layout.format(n, *cells) + "\n" for n, cells in block) for block in blocks
    )


@pytest.fixture
def read(convert, tmp_path):
    def run(text, *flags):
        (tmp_path / "in").write_bytes(text.encode())
        return convert(tmp_path / "in", "ner", *flags)

    return run


def labels(result):
    return [{key: row[key] for key in ("tokens", "ner_tags")} for row in result.rows]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.rstrip(),
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\t", " "),
        CLEAN.replace("\t", "    "),
        CLEAN.replace("\t", " \t "),
        CLEAN.replace("\t", ","),
        CLEAN.replace("\t", ";").replace("\n\n", "\n;\n"),
        CLEAN.replace("\n", " \n"),
        CLEAN.replace("\n", "\t\n"),
        CLEAN.replace("\n\n", "\n \t\n\n\n"),
        CLEAN.replace("B-", "b-").replace("\tO", "\to"),
        "-DOCSTART- -X- O O\n" + CLEAN,
        "# sent_id = 1\n# text = Ada King\n" + CLEAN.replace("\n\n#", "\n\n#\tsource\tdate\n#"),
        "Word\tTag\n" + CLEAN,
        "My export\n\ntoken\tlabel\n" + CLEAN,
        relaid("{2}\t{1}"),
        relaid("{0}\t{1}\t{2}"),
        relaid("{1} NN I-NP {2}"),
        relaid("{1} {2} NN B-NP"),
        relaid("doc7\t{0}\t{1}\t{2}\tO"),
        "sentence_id,word,tag\n"
        + "".join(
            f"{n},{w},{t}\n"
            for n, row in enumerate(ROWS)
            for w, t in zip(*row.values(), strict=True)
        ),
    ],
)
def test_layouts_read_alike(text, read):
    assert labels(read(text)) == ROWS


def test_tokens_may_hold_spaces(read):
    assert labels(read("New York\tB-LOC\n \tO\nis\tO\n"))[0]["tokens"] == ["New York", " ", "is"]
    assert labels(read("10\u00a0000 O\n\u3000 O\n[ O\n"))[0]["tokens"] == [
        "10\u00a0000",
        "\u3000",
        "[",
    ]


@pytest.mark.parametrize(
    ("tags", "scheme"),
    [
        ("I-a-b.c I-a-b.c I-a-b.c O I-X B-X", "IOB1"),
        ("B-a-b.c I-a-b.c I-a-b.c O B-X B-X", "IOB2"),
        ("B-a-b.c I-a-b.c E-a-b.c O S-X S-X", "BIOES"),
        ("B-a-b.c I-a-b.c L-a-b.c O U-X U-X", "BILOU"),
        ("B-a-b.c M-a-b.c E-a-b.c O S-X S-X", "BMES"),
        ("B_Y I_Y I_Y O B_X B_X", "IOB2"),
        ("B I I O B B", "IOB2"),
    ],
)
def test_output_keeps_the_scheme(tags, scheme, cli, tmp_path):
    tags = tags.split()
    path = tmp_path / "in"
    path.write_text(
        "\n".join("".join(f"{word}{n} {tag}\n" for n, tag in enumerate(tags)) for word in "vw")
    )
    found = cli("validate", path, "--task", "ner", "--json").json
    assert (found["scheme"], sum(found["labels"].values())) == (scheme, 6)
    assert (
        cli("augment", path, "--task", "ner", "--method", "concat").rows[0]["ner_tags"] == tags * 2
    )


def test_files_in_different_schemes_come_out_in_one(cli, tmp_path):
    (tmp_path / "a").write_text("a B-X\nb I-X\n\nc B-X\n")
    (tmp_path / "b").write_text("d I-X\n")
    result = cli(
        "augment",
        tmp_path / "a",
        tmp_path / "b",
        "--task",
        "ner",
        "--method",
        "none",
        "--no-shuffle",
    )
    assert result.rows[2]["ner_tags"] == ["B-X"]
    assert "different tag schemes" in result.err


@pytest.mark.parametrize(
    ("text", "flag"),
    [
        ("Ada B-PER B-ORG\nsaw O O\nRome B-LOC O\nhere O B-LOC\n", "ner_tags=2"),
        ("NN Ada B-PER\nVB saw O\nNN Rome B-LOC\nVB here O\n", "tokens=2"),
    ],
)
def test_an_ambiguous_column_is_settled_by_a_flag(text, flag, read):
    refused = read(text)
    assert refused.code == 1
    assert f"--column {flag[:-1]}" in refused.err
    assert labels(read(text, "--column", flag)) == [ner_row("Ada/B-PER saw Rome/B-LOC here")]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("New York B-LOC", "uneven row"),
        ("Rome", "uneven row"),
        ("Rome LOC", "'LOC' is not a tag"),
        ("#tag X", "'X'"),
    ],
)
def test_a_bad_line_is_named(line, cause, read):
    result = read(f"a O\nb B-X\n\n{line}\nc O\n\nd O\n")
    assert (result.code, result.out) == (1, "")
    assert "line 4" in result.err
    assert cause in result.err


def test_extra_columns_move_with_their_tokens(cli, tmp_path):
    (tmp_path / "in").write_text("1 Ada NNP I-NP I-PER\n\n1 Bo NN I-NP I-PER\n2 ran VBD I-VP O\n")
    result = cli(
        "augment",
        tmp_path / "in",
        "--task",
        "ner",
        "--method",
        "concat",
        "--no-shuffle",
        "--format",
        "conll",
    )
    assert result.out.startswith("1 Ada NNP I-NP I-PER\n2 Bo NN B-NP B-PER\n3 ran VBD I-VP O\n\n")


def test_kept_token_columns_move_and_new_tokens_get_fillers(cli, tmp_path):
    path = write_jsonl(
        tmp_path / "in",
        [ner_row("a b c") | {"pos": [1, 2, 3], "lemma": ["A", "B", "C"], "topics": ["t"]}],
    )
    flags = ("--keep", "pos", "--keep", "lemma", "--keep", "topics", "--epochs", 20)
    rows = cli("augment", path, "--task", "ner", "--method", "masking+rs", *flags).rows
    cells = {
        cell for row in rows for cell in zip(row["tokens"], row["pos"], row["lemma"], strict=True)
    }
    assert cells == {("a", 1, "A"), ("b", 2, "B"), ("c", 3, "C"), ("[MASK]", None, "_")}
    assert all(row["topics"] == ["t"] for row in rows)


@pytest.mark.parametrize(
    "given", ["I-X,O,B-X", '["I-X", "O", "B-X"]', '{"O": 1, "B-X": 2, "I-X": 0}', "I-X\nO\nB-X\n"]
)
def test_integer_tags_need_names_and_stay_integers(given, cli, tmp_path):
    path = write_jsonl(
        tmp_path / "in.json",
        [{"tokens": ["a", "b"], "tags": [2, 0]}, {"tokens": ["c"], "tags": [1]}],
    )
    command = ("augment", path, "--task", "ner", "--method", "concat", "--no-shuffle")
    assert "--labels" in cli(*command).err
    if given != "I-X,O,B-X":
        (tmp_path / "labels").write_text(given)
        given = tmp_path / "labels"
    assert [row["ner_tags"] for row in cli(*command, "--labels", given).rows] == [
        [2, 0, 1],
        [1, 2, 0],
    ]


@pytest.mark.parametrize("file_format", ["arrow", "jsonl", "parquet"])
def test_class_labels_are_read_and_written(file_format, cli, convert, datasets, tmp_path):
    tags = datasets.List(datasets.ClassLabel(names=["I-X", "O", "B-X"]))
    features = datasets.Features(tokens=datasets.List(datasets.Value("string")), ner_tags=tags)
    data = datasets.Dataset.from_list(
        [{"tokens": ["a", "b", "c"], "ner_tags": [2, 0, 1]}], features
    )
    data.save_to_disk(tmp_path / "saved")
    assert (
        convert(tmp_path / "saved", "ner", "-o", tmp_path / "out", "--format", file_format).code
        == 0
    )
    assert datasets.load_dataset(str(tmp_path / "out"), split="train").features["ner_tags"] == tags
    assert convert(tmp_path / "out", "ner", "--format", "conll").out == "a\tB-X\nb\tI-X\nc\tO\n\n"


TEXT = "😀 Ada saw Rome"
SPANS = [{"start": 2, "end": 5, "label": "PER"}, {"start": 10, "end": 14, "label": "LOC"}]
STUDIO = [
    {
        "start": s["start"],
        "end": s["end"],
        "text": TEXT[s["start"] : s["end"]],
        "labels": [s["label"]],
    }
    for s in SPANS
]


@pytest.mark.parametrize(
    "row",
    [
        {"text": TEXT, "label": [[10, 14, "LOC"], [2, 5, "PER"]]},
        {"data": TEXT, "label": [[2, 5, "PER"], [10, 14, "LOC"]]},
        {
            "text": TEXT,
            "entities": [
                {"start_offset": s["start"], "end_offset": s["end"], "label": s["label"]}
                for s in SPANS
            ],
        },
        {"text": TEXT, "tokens": [{"text": "😀"}], "spans": SPANS, "answer": "accept"},
        {"text": TEXT, "label": STUDIO},
        {
            "data": {"text": TEXT},
            "annotations": [
                {"was_cancelled": True, "result": []},
                {
                    "result": [
                        {"type": "relation"},
                        *({"type": "labels", "value": value} for value in STUDIO),
                    ]
                },
            ],
        },
    ],
)
def test_character_spans(row, read):
    made = read(json.dumps([row])).rows[0]
    assert (made["text"], made["spans"]) == (TEXT, SPANS)


def test_rejected_prodigy_rows_are_counted_and_missing_spans_are_none(read):
    rows = [{"text": "a", "_task_hash": 1, "answer": answer} for answer in ("accept", "reject")]
    result = read(json.dumps(rows))
    assert [row["spans"] for row in result.rows] == [[]]
    assert "1 unusable record" in result.err


def test_offsets_counted_in_utf16_are_caught_and_repaired(read):
    text = json.dumps({"text": TEXT, "label": [STUDIO[0] | {"start": 3, "end": 6}]})
    assert "--repair-offsets" in read(text).err
    assert read(text, "--repair-offsets").rows[0]["spans"] == SPANS[:1]
