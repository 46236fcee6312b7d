"""--max-length, in words and in real tokens."""

import pickle
import random

import pytest
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from augment_core.resources.tokenizer import TokenCounter, load_tokenizer
from checks import check_rows, recipes
from generated import PIECES
from support import (
    DATA,
    needs_data,
    needs_hub,
    ner_row,
    numbered_qa,
    qa_row,
    read_jsonl,
    write_jsonl,
)
from textmosaic import EpochDataset, TextmosaicWarning, augment

GROWING = [
    "concat",
    "mosaic:tiles=4",
    "xri:alpha=1",
    "simple-xri:alpha=1",
    "ri:alpha=0.5",
    "masking+concat+xri",
]


def words(row):
    return len(row["question"].split()) + len(row["context"].split())


@pytest.fixture
def letters(tmp_path):
    """A tokenizer with one token for each character, and a length limit that must be ignored."""
    tokenizer = Tokenizer(models.BPE({"?": 0}, [], unk_token="?"))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer.add_special_tokens(["<s>", "<mask>"])
    tokenizer.post_processor = processors.TemplateProcessing(
        "<s> $A", "<s> $A <s> $B:1 <s>", [("<s>", 1)]
    )
    tokenizer.enable_truncation(8)
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    return str(tmp_path)


@pytest.mark.parametrize(
    "recipe", [recipe for recipe in recipes("qa") if recipe not in ("none", "double")] + GROWING
)
@pytest.mark.parametrize("limit", [2, 12, 30])
def test_no_row_exceeds_the_budget(recipe, limit):
    source = [row | {"id": f"{n}-{row['id']}"} for n in (1, 3, 5) for row in numbered_qa(20, n)]
    rows = augment(source, task="qa", method=recipe, max_length=limit)
    assert max(map(words, rows)) <= limit
    check_rows("qa", recipe, rows, {row["id"]: row for row in source})


def test_mosaic_crops_closer_rather_than_drop_a_partner():
    rows = augment(numbered_qa(100), task="qa", method="mosaic", max_length=12)
    assert all(len(row["source_ids"]) == 2 for row in rows)
    assert sum(map(words, rows)) / 100 > 10


@pytest.mark.parametrize("recipe", ["concat", "simple-xri:alpha=1"])
def test_a_shorter_partner_is_chosen(recipe):
    source = numbered_qa(30) + [qa_row(f"short{n}", f"Tiny text x{n}x", f"x{n}x") for n in range(5)]
    for row in augment(source, task="qa", method=recipe, max_length=25):
        assert any(name.startswith("short") for name in row["source_ids"])
        assert len(row["source_ids"]) == 2


def test_xri_inserts_less():
    rows = augment(numbered_qa(50), task="qa", method="xri:alpha=1", max_length=30)
    assert {words(row) for row in rows} == {29}


def test_documents_are_never_cut(cli, tmp_path):
    documents = ["a b", "c d", "e f g h i", "j k l m n o p"]
    source = write_jsonl(
        tmp_path / "in.jsonl", [{"document": text, "summary": "s"} for text in documents]
    )
    out = tmp_path / "out.jsonl"
    flags = ("--task", "summarization", "--method", "concat", "--max-length", 5, "--no-shuffle")
    counts = cli("augment", source, *flags, "-o", out, "--json").json
    assert [row["document"] for row in read_jsonl(out)] == ["a b\nc d", "c d\na b", *documents[2:]]
    assert (counts["unchanged"], counts["too_long"]) == (2, 1)


def test_a_row_that_cannot_fit_is_unchanged_and_counted(cli, tmp_path):
    rows = [ner_row("x A/B-P b c d E/B-P y"), ner_row("a b c F/B-P d e f")]
    source = write_jsonl(tmp_path / "in.jsonl", rows)
    result = cli(
        "augment", source, "--task", "ner", "--method", "concat", "--max-length", 3, "--no-shuffle"
    )
    assert [row["tokens"] for row in result.rows] == [rows[0]["tokens"], ["c", "F", "d"]]
    assert "1 of 2 rows cannot fit --max-length, and stand unchanged." in result.err
    assert "cropped to fit --max-length: 1" in result.err


@pytest.mark.parametrize(
    ("method", "limit", "is_told"),
    [("concat", 5, True), ("concat", 14, False), ("mosaic", 5, False)],
)
def test_examples_that_leave_no_room_for_a_partner_get_a_warning(
    method, limit, is_told, cli, tmp_path
):
    source = write_jsonl(tmp_path / "in", [ner_row(f"a b c x{n}/B-P d e f") for n in range(8)])
    result = cli("augment", source, "--task", "ner", "--method", method, "--max-length", limit)
    assert all(len(row["source_ids"]) == 1 for row in result.rows) == is_told
    assert ("no room for a partner" in result.err) == is_told


def test_long_originals_are_said_to_be_kept_whole(cli, tmp_path):
    source = write_jsonl(tmp_path / "in.jsonl", [ner_row("a b c F/B-P d e"), ner_row("G/B-P h")])
    flags = ("--task", "ner", "--max-length", 3, "--keep-original")
    result = cli("augment", source, "--method", "crop", *flags)
    assert [len(row["tokens"]) for row in result.rows if len(row["tokens"]) > 3] == [6]
    assert "1 of 4 rows are originals that exceed --max-length" in result.err
    assert "cannot fit" not in result.err
    never_cropped = cli("augment", source, "--method", "none", *flags).err
    assert "1 of 4 rows cannot fit --max-length without a crop" in never_cropped


def test_the_question_and_special_tokens_count(letters):
    rows = augment(
        [qa_row(0, "a b c X d e f", "X", "Why?")] * 40,
        task="qa",
        method="crop",
        max_length=10,
        tokenizer=letters,
    )
    assert max(len(row["context"].split()) for row in rows) == 10 - len("Why?") - 3


def test_the_mask_follows_the_tokenizer(letters):
    rows = augment(numbered_qa(9), task="qa", method="masking", tokenizer=letters)
    assert all("[MASK]" not in row["context"] for row in rows)
    assert any("<mask>" in row["context"] for row in rows)


def test_a_mask_that_the_tokenizer_lacks_gets_a_warning(letters):
    with pytest.warns(TextmosaicWarning, match=r"no token \[MASK\].*Its own is <mask>"):
        augment(numbered_qa(2), task="qa", method="masking:token=[MASK]", tokenizer=letters)


@needs_data
@needs_hub
@pytest.mark.parametrize(
    ("name", "mask"),
    [
        ("google-bert/bert-base-uncased", "[MASK]"),
        ("FacebookAI/roberta-base", "<mask>"),
        ("google-t5/t5-small", "<extra_id_0>"),
    ],
)
def test_real_tokenizers(name, mask, tmp_path):
    tokenizer = Tokenizer.from_pretrained(name)
    tokenizer.no_truncation()
    tokenizer.no_padding()
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    options = {"tokenizer": str(tmp_path), "sample": 300}
    for recipe in GROWING:
        rows = augment(
            DATA / "qa/xquad/xquad.en.json", task="qa", method=recipe, max_length=256, **options
        )
        lengths = [len(tokenizer.encode(row["question"], row["context"])) for row in rows]
        assert 250 <= max(lengths) <= 256
    assert any(mask in row["context"] for row in rows)
    assert len(tokenizer.encode(mask, add_special_tokens=False)) == 1

    rows = augment(
        DATA / "summarization/samsum/test.jsonl",
        task="summarization",
        method="concat",
        max_length=256,
        **options,
    )
    joined = [len(tokenizer.encode(row["document"])) for row in rows if len(row["source_ids"]) == 2]
    assert len(joined) > 150
    assert max(joined) <= 256


@needs_hub
@pytest.mark.parametrize(
    "name", ["google-bert/bert-base-uncased", "FacebookAI/roberta-base", "google-t5/t5-small"]
)
def test_adding_up_words_gives_the_tokenizers_own_count(name):
    tokenizer = load_tokenizer(name)
    count = TokenCounter(tokenizer)
    draw = random.Random(0)
    for _ in range(2000):
        text = "".join(draw.choices([*PIECES, " a", " <mask>", " <extra_id_0>", "'s"], k=12))
        assert count(text) == len(tokenizer.encode(text, add_special_tokens=False)), text


@pytest.mark.parametrize("library", ["tokenizers", "transformers"])
def test_a_loaded_tokenizer_serves_as_its_file_does_and_is_left_as_it_was(library, letters):
    loaded = backend = Tokenizer.from_file(f"{letters}/tokenizer.json")
    if library == "transformers":
        loaded = pytest.importorskip(library).PreTrainedTokenizerFast(tokenizer_object=backend)
    rows, options = numbered_qa(20), {"task": "qa", "method": "mosaic+masking", "max_length": 90}
    expected = augment(rows, tokenizer=letters, **options)
    assert expected != augment(rows, **options)
    data = pickle.loads(pickle.dumps(EpochDataset(rows, tokenizer=loaded, **options)))
    assert list(data) == expected
    assert backend.truncation["max_length"] == 8
