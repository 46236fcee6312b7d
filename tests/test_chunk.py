"""--chunk."""

from itertools import groupby

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer

from checks import entities
from generated import DATA
from pinned import save_tokenizer
from support import ner_row, numbered_qa
from textmosaic import TextmosaicWarning, UsageError, augment


def chunks(rows, size, **options):
    return augment(rows, task="ner", method="none", shuffle=False, chunk=size, **options)


@pytest.mark.parametrize("kind", ["ner spans", "ner tokens"])
@given(data=st.data(), size=st.integers(1, 8))
def test_no_text_or_entity_is_lost(kind, data, size):
    documents = data.draw(DATA[kind])
    by_document = groupby(chunks(documents, size), lambda row: row["id"].partition(":")[0])
    for document, (_, parts) in zip(documents, by_document, strict=True):
        parts, column = list(parts), "text" if "text" in document else "tokens"
        assert [unit for part in parts for unit in part[column]] == list(document[column])
        assert [one for part in parts for one in entities(part)] == entities(document)


def test_cuts_fall_at_sentence_ends_where_they_can():
    row = {
        "id": "d",
        "text": "One two. Three four. Five six seven eight nine ten. End",
        "spans": [],
    }
    made = chunks([row | {"client": "x"}, row | {"id": "short", "text": "Hi."}], 5, keep=["client"])
    assert [(row["id"], row["text"], row["client"]) for row in made] == [
        ("d:1", "One two. Three four. ", "x"),
        ("d:2", "Five six seven eight nine ", "x"),
        ("d:3", "ten. End", "x"),
        ("short", "Hi.", None),
    ]


def test_an_entity_is_never_cut_and_token_columns_follow():
    row = ner_row("a New/B-X York/I-X City/I-X b") | {"pos": list("vwxyz")}
    with pytest.warns(TextmosaicWarning, match="too short for one entity or word in 1 chunk"):
        made = chunks([row], 2, keep=["pos"])
    assert [row["pos"] for row in made] == [["v"], ["w", "x", "y"], ["z"]]


def test_with_a_tokenizer_the_special_tokens_count(tmp_path):
    folder = save_tokenizer(tmp_path)
    made = chunks([{"text": "the big elephant sat " * 30, "spans": []}], 24, tokenizer=folder)
    tokenizer = Tokenizer.from_file(f"{folder}/tokenizer.json")
    assert 20 < max(len(tokenizer.encode(row["text"])) for row in made) <= 24


def test_it_is_for_ner():
    with pytest.raises(UsageError, match="is for ner"):
        augment(numbered_qa(2), task="qa", method="none", chunk=5)


def test_a_comment_is_not_written_above_a_part_of_its_sentence(convert, tmp_path):
    (tmp_path / "in.conll").write_text("# text = Ada left Rome\nAda\tB-PER\nleft\tO\nRome\tB-LOC\n")
    flags = (tmp_path / "in.conll", "ner", "--format", "conll")
    assert "# text" in convert(*flags).out
    assert convert(*flags, "--chunk", 2).out == "Ada\tB-PER\nleft\tO\n\nRome\tB-LOC\n\n"
