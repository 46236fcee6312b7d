"""Long documents, and recipes that multiply a row's length."""

import pytest

from augment_core.corpus.store import Corpus
from support import SAMPLES, qa_row
from textmosaic import DataError, augment


@pytest.mark.parametrize("step", ["concat:tiles=32", "mosaic:tiles=32"])
def test_a_recipe_that_multiplies_rows_past_the_limit_is_refused(step):
    with pytest.raises(DataError, match="limit of 20,000,000"):
        augment(SAMPLES / "qa_squad.json", task="qa", method="+".join([step] * 6))


def test_a_single_row_past_the_limit_is_refused():
    rows = [qa_row(letter, letter * 10_500_000) for letter in "ab"] + [qa_row("c", "short")]
    with pytest.raises(DataError, match="limit of 20,000,000"):
        augment(rows, task="qa", method="concat:tiles=3,p=0.3", epochs=20)


@pytest.mark.parametrize("method", ["token-replace", "mention-replace"])
def test_a_replacement_does_not_read_its_whole_document(method, monkeypatch):
    tags = ["O", "B-PER"] * 500
    rows = [{"tokens": [f"w{n}x{at}" for at in range(1000)], "ner_tags": tags} for n in range(3)]
    reads, read = [], Corpus.text
    monkeypatch.setattr(Corpus, "text", lambda *arguments: reads.append(1) or read(*arguments))
    made = augment(rows, task="ner", method=f"{method}:alpha=1", shuffle=False)
    assert [row["ner_tags"] for row in made] == [tags] * 3
    assert all(len(row["source_ids"]) == 3 for row in made)
    assert len(reads) < 50
