"""The real corpora: every file reads, and every method keeps its labels."""

import json
import re
from itertools import accumulate

import pytest

import textmosaic
from checks import check_rows, recipes
from support import DATA, needs_data, read_jsonl, read_text

pytestmark = needs_data

COUNTS = {
    **{
        f"qa/squad-mrqa/squad-train-seed-{seed}-num-examples-{size}.jsonl": size
        for seed in range(42, 47)
        for size in (16, 32, 64, 128, 256)
    },
    "qa/squad-mrqa/squad_dev.jsonl.gz": 10507,
    "qa/squad-v1.1/piece.json.gz": 4639,
    "qa/squad-v2.0/dev-v2.0-half.json.gz": 6078,
    **{f"qa/xquad/xquad.{lang}.json": 1190 for lang in ("en", "de", "zh")},
    **{f"qa/xquad/xquad.{lang}.json.gz": 1190 for lang in ("th", "ar", "hi")},
    "qa/covidqa-haystack/200423_covidQA.json.gz": 1380,
    "qa/adversarialqa-hf-flat/validation.jsonl.gz": 3000,
    "ner/conll2003-crlf/valid.txt": 3250,
    "ner/conll2003-hf-int/valid.json": 3250,
    "ner/ncbi-disease-iobes/devel.tsv": 923,
    "ner/conll2002-es-latin1/esp.testb": 1517,
    "ner/germeval2014/NER-de-dev.tsv": 2200,
    "ner/mit-restaurant/test.bio": 1521,
    "ner/resume-zh-bmes/dev.char.bmes": 463,
    "ner/setswana-doccano/admin.jsonl": 454,
    "ner/fashion-prodigy/fashion_brands_eval.jsonl.gz": 500,
    "summarization/cnn-dailymail/cnn_dailymail_sample.json": 100,
    "classification/clinc150/data_small.json.gz": 7500,
    "classification/banking77-5shot": 385,
}
for folder, names, counts in [
    ("qa/hotpotqa", "train.jsonl.gz dev.jsonl.gz test.jsonl.gz", (300, 300, 500)),
    ("qa/robustqa/oodomain_train", "duorc race relation_extraction", (127, 127, 127)),
    ("qa/robustqa/oodomain_val", "duorc race relation_extraction", (126, 128, 128)),
    ("ner/conll2003-iob1", "eng.train.gz eng.testa eng.testb", (14041, 3250, 3453)),
    ("ner/conll2003-iob2", "train.txt.gz dev.txt test.txt", (14041, 3250, 3453)),
    (
        "ner/wnut17",
        "wnut17train.conll emerging.dev.conll emerging.test.annotated",
        (3394, 1009, 1287),
    ),
    ("ner/ncbi-disease", "train.tsv.gz devel.tsv test.tsv", (5424, 923, 940)),
    ("ner/bc2gm", "train.tsv.gz devel.tsv test.tsv.gz", (12574, 2519, 5038)),
    ("ner/species800", "train.tsv.gz devel.tsv test.tsv", (5733, 830, 1630)),
    (
        "summarization/samsum",
        "test.jsonl validation.json validation-context-response.jsonl",
        (819, 818, 818),
    ),
    ("summarization/xsum", "test.jsonl.gz xsum_sample.json", (1000, 100)),
    ("summarization/dialogsum", "dialogsum.dev.jsonl dialogsum.test.jsonl", (500, 500)),
    ("ner/snips", "train dev test", (13084, 700, 700)),
    (
        "classification/tweeteval-emotion",
        "train_text.txt val_text.txt test_text.txt",
        (3257, 374, 1421),
    ),
    ("classification/banking77", "train.csv test.csv", (10003, 3080)),
]:
    COUNTS |= {f"{folder}/{name}": count for name, count in zip(names.split(), counts, strict=True)}

HF_INT_LABELS = "O,B-ORG,B-MISC,B-PER,I-PER,B-LOC,I-ORG,I-MISC,I-LOC"
FLAGS = {
    "200423_covidQA.json.gz": ["--repair-offsets"],
    "valid.json": ["--labels", HF_INT_LABELS],
    "esp.testb": ["--encoding", "latin-1"],
    "dialogsum.test.jsonl": ["--column", "summary=summary1"],
}


def squad_rows(path):
    for article in json.loads(read_text(path))["data"]:
        for paragraph in article["paragraphs"]:
            for qa in paragraph["qas"]:
                answers = {
                    key: [answer[key] for answer in qa["answers"]]
                    for key in ("text", "answer_start")
                }
                yield (
                    str(qa["id"]),
                    {
                        "question": qa["question"],
                        "context": paragraph["context"],
                        "answers": answers,
                    },
                )


def mrqa_rows(path):
    for passage in read_jsonl(path)[1:]:
        for qa in passage["qas"]:
            spans = [span for answer in qa["detected_answers"] for span in answer["char_spans"]]
            texts = [passage["context"][start : last + 1] for start, last in spans]
            answers = {"text": texts, "answer_start": [start for start, _ in spans]}
            row = {"question": qa["question"], "context": passage["context"], "answers": answers}
            yield qa["qid"], row


def conll_blocks(text):
    blocks = [
        [line.split() for line in block.strip().split("\n")]
        for block in re.split(r"\n\s*\n", text.strip())
    ]
    return [block for block in blocks if block[0][0] != "-DOCSTART-"]


def conll_rows(path):
    for number, block in enumerate(conll_blocks(read_text(path))):
        yield (
            str(number),
            {"tokens": [line[0] for line in block], "ner_tags": [line[-1] for line in block]},
        )


def doccano_rows(path):
    for row in read_jsonl(path):
        spans = [
            dict(zip(("start", "end", "label"), span, strict=True)) for span in sorted(row["label"])
        ]
        yield str(row["id"]), {"text": row["text"], "spans": spans}


def summary_rows(path):
    for row in read_jsonl(path):
        yield (
            str(row["id"]),
            {"document": row.get("dialogue") or row["document"], "summary": row["summary"]},
        )


SWEPT = {
    "qa/squad-mrqa/squad_dev.jsonl.gz": mrqa_rows,
    "qa/squad-mrqa/squad-train-seed-42-num-examples-64.jsonl": mrqa_rows,
    **dict.fromkeys(
        (name for name in COUNTS if re.search("squad-v|xquad|robustqa", name)), squad_rows
    ),
    **dict.fromkeys(
        (
            "ner/conll2003-iob1/eng.testa",
            "ner/conll2003-iob2/test.txt",
            "ner/wnut17/wnut17train.conll",
            "ner/ncbi-disease/devel.tsv",
            "ner/ncbi-disease-iobes/devel.tsv",
            "ner/bc2gm/devel.tsv",
            "ner/species800/devel.tsv",
            "ner/resume-zh-bmes/dev.char.bmes",
        ),
        conll_rows,
    ),
    "ner/setswana-doccano/admin.jsonl": doccano_rows,
    "summarization/samsum/test.jsonl": summary_rows,
    "summarization/xsum/test.jsonl.gz": summary_rows,
}


def test_every_file_is_listed():
    present = {path.relative_to(DATA).as_posix() for path in DATA.glob("*/**/*") if path.is_file()}
    data = {re.sub(r"/(seq\.in|seq\.out|label)$", "", name) for name in present}
    unlisted = re.compile(r"names/.*|.*(_labels|mapping)\.txt")
    assert {name for name in data if not unlisted.fullmatch(name)} == set(COUNTS)


@pytest.mark.parametrize("name", COUNTS)
def test_reads_whole_and_survives_a_method(name, cli, tmp_path):
    flags = FLAGS.get(name.rpartition("/")[2], [])
    task = name.partition("/")[0]
    result = cli(
        "augment",
        DATA / name,
        "--task",
        task,
        "--method",
        "rs" if task == "classification" else "mosaic",
        "-o",
        tmp_path,
        "--json",
        *flags,
    )
    assert result.code == 0, result.err
    assert result.json["rows"] + result.json["unusable"] == COUNTS[name]
    assert result.json["unusable"] == 0 or "hotpot" in name
    assert result.json["repaired"] == (234 if "covid" in name else 0)
    assert cli("validate", tmp_path).code == 0


@pytest.mark.parametrize("name", SWEPT)
def test_no_method_breaks_a_label(name):
    task, originals = name.partition("/")[0], dict(SWEPT[name](DATA / name))
    lang = next(
        (code for code in ("zh", "hi", "de", "ar") if re.search(rf"[.-]{code}[.-]", name)), "en"
    )
    for recipe in recipes(task):
        check_rows(
            task,
            recipe,
            textmosaic.augment(DATA / name, task=task, method=recipe, lang=lang),
            originals,
        )


def test_no_method_breaks_a_class_label():
    rows = [
        {"text": row["question"], "label": row["level"]}
        for row in read_jsonl(DATA / "qa/hotpotqa/test.jsonl.gz")
    ]
    for recipe in recipes("classification"):
        made = textmosaic.augment(rows, task="classification", method=recipe)
        check_rows("classification", recipe, made, {str(at): row for at, row in enumerate(rows)})


def test_the_main_job(cli, tmp_path, datasets):
    source, out = DATA / "qa/squad-mrqa/squad_dev.jsonl.gz", tmp_path / "out"
    assert (
        cli("augment", source, "--task", "qa", "--method", "mosaic", "--epochs", 10, "-o", out).code
        == 0
    )
    rows = datasets.load_dataset(str(out), "epoch-003", split="train").to_list()
    assert len(rows) == 10507
    check_rows("qa", "mosaic", rows, dict(mrqa_rows(source)))


@pytest.mark.parametrize(
    "name", [name for name in COUNTS if re.match("ner/(?!snips|.*json)", name)]
)
def test_conll_round_trip(name, convert):
    flags = FLAGS.get(name.rpartition("/")[2], [])
    written = convert(DATA / name, "ner", "--format", "conll", *flags).out
    original = read_text(DATA / name, "latin-1" if flags else "utf-8")
    assert conll_blocks(written) == conll_blocks(original)
    marks = r"-DOCSTART-.*\n\s*\S"  # those that head a sentence
    assert len(re.findall(marks, written)) == len(re.findall(marks, original))


@pytest.mark.parametrize("name", [name for name, reader in SWEPT.items() if reader is squad_rows])
def test_squad_round_trip(name, convert, tmp_path):
    assert convert(DATA / name, "qa", "-o", tmp_path / "copy.json").code == 0
    assert list(squad_rows(tmp_path / "copy.json")) == list(squad_rows(DATA / name))


@pytest.mark.parametrize(
    ("name", "task", "split", "count"),
    [
        ("ner/snips", "ner", "dev", 700),
        ("ner/snips", "classification", "train", 13084),
        ("ner/conll2003-iob1", "ner", "test", 3453),
        ("ner/wnut17", "ner", "train", 3394),
        ("ner/ncbi-disease", "ner", "dev", 923),
        ("qa/robustqa", "qa", "val", 382),
        ("classification/banking77", "classification", "test", 3080),
        ("classification/clinc150/data_small.json.gz", "classification", "oos_test", 1000),
    ],
)
def test_a_split_is_found(name, task, split, count, cli):
    found = cli("validate", DATA / name, "--task", task, "--split", split, "--json").json
    assert (found["ok"], found["examples"]) == (True, count)


def test_iob1_and_iob2_copies_hold_the_same_entities(cli):
    one, two = (
        cli("validate", DATA / "ner" / name, "--task", "ner", "--json").json
        for name in ("conll2003-iob1/eng.testa", "conll2003-iob2/dev.txt")
    )
    assert (one["scheme"], two["scheme"]) == ("IOB1", "IOB2")
    assert one["labels"] == two["labels"]
    assert sum(one["labels"].values()) == 5942


def test_hotpot_answers_stand_in_supporting_paragraphs():
    paths = sorted(DATA.glob("qa/hotpotqa/*"))
    originals = {row["id"]: row for path in paths for row in read_jsonl(path)}
    rows = textmosaic.augment(paths, task="qa", method="none")
    assert len(rows) == 1039
    for row in rows:
        own, start = originals[row["id"]], row["answers"]["answer_start"][0]
        assert row["answers"]["text"] == [own["answer"]]
        paragraphs = zip(own["context"]["title"], own["context"]["sentences"], strict=True)
        ends = accumulate(len(f"{title}: {''.join(parts)}\n") for title, parts in paragraphs)
        title = own["context"]["title"][sum(end <= start for end in ends)]
        assert title in own["supporting_facts"]["title"]


@pytest.mark.parametrize("recipe", ["concat", "mosaic", "simple-xri:alpha=1", "xri:alpha=1"])
def test_partners_are_sound_where_contexts_are_few(recipe):
    path = DATA / "qa/robustqa/oodomain_train/duorc"
    originals = dict(squad_rows(path))
    harmful = 0
    for row in textmosaic.augment(path, task="qa", method=recipe, epochs=3):
        own, *partners = (originals[name] for name in row["source_ids"])
        assert partners
        assert all(partner["context"] != own["context"] for partner in partners)
        answer = rf"(?<!\w){re.escape(own['answers']['text'][0])}(?!\w)"
        holders = {
            other["context"]
            for other in originals.values()
            if re.search(answer, other["context"], re.I)
        }
        harmful += len(holders) < 12 and any(partner["context"] in holders for partner in partners)
    assert harmful == 0
