import pytest

from support import ner_row
from textmosaic import augment


def texts(text, method, count=300):
    rows = [{"text": text, "label": 0}] * count
    return [row["text"] for row in augment(rows, task="classification", method=method)]


@pytest.mark.parametrize(
    ("kind", "word", "expected"),
    [
        ("keyboard", "Qp", {"Wp", "Ap", "Qo", "Ql"}),
        ("ocr", "rn", {"m", "ru", "rh"}),
        ("case", "Über", {"über", "ÜBER", "üBER"}),
    ],
)
def test_each_kind_of_noise(kind, word, expected):
    assert set(texts(f"({word})", f"typo:alpha=1,kind={kind}")) == {f"({one})" for one in expected}


def test_a_share_of_the_words_changes():
    words = " ".join(texts("word " * 40, "typo")).split()
    assert len(words) == 12_000
    assert 1 - words.count("word") / len(words) == pytest.approx(0.05, abs=0.01)


def test_numbers_markers_and_entities_stay():
    assert set(texts("12 $5 @ada [COL] 北京", "typo:alpha=1,kind=ocr")) == {"12 $5 @ada [COL] 北京"}
    [row] = augment([ner_row("to Rome/B-LOC")], task="ner", method="typo:alpha=1")
    assert (row["tokens"][0] != "to", row["tokens"][1], row["ner_tags"]) == (
        True,
        "Rome",
        ["O", "B-LOC"],
    )
