"""--protect."""

import re
from unicodedata import normalize

import pytest

from checks import recipes
from support import ner_row, qa_row
from textmosaic import TextmosaicWarning, UsageError, augment

TEXT = "Hello there. Please do NOT cancel my big order. Thanks a lot. I can’t pay it now. Bye then."
ROWS = {
    "classification": [{"text": f"{TEXT} {n}", "label": "a"} for n in range(30)],
    "qa": [qa_row(n, f"{TEXT} x{n}x", f"x{n}x") for n in range(30)],
    "ner": [ner_row(f"{TEXT.replace('.', ' .')} x{n}/B-X") for n in range(30)],
}


def text_of(row):
    return row.get("text") or row.get("context") or " ".join(row["tokens"])


def texts(text, method, **options):
    rows = [{"text": text, "label": 0}] * 40
    return {row["text"] for row in augment(rows, task="classification", method=method, **options)}


@pytest.mark.parametrize("max_length", [None, 18])
@pytest.mark.parametrize(
    ("task", "recipe"), [(task, recipe) for task in ROWS for recipe in recipes(task)]
)
def test_protected_words_survive_every_method(task, recipe, max_length):
    options = {"protect": "negations, big order", "max_length": max_length}
    for row in augment(ROWS[task], task=task, method=recipe, **options):
        for kept in ("NOT", "can’t", "big order"):
            assert re.search(rf"\b{kept}\b", text_of(row))


def test_only_whole_words_are_protected():
    assert texts("no notes, nobody's piano", "rd:alpha=1", protect="no") == {"no,"}
    assert texts("请不要取消", "rd:alpha=1", protect=["不要"]) == {"不要"}


def test_the_words_may_come_from_a_file(tmp_path):
    (path := tmp_path / "words").write_bytes("\ufeffC++\r\n\r\nNew  York,won't\r\n".encode())
    made = texts("I won’t use c++ in new york today", "rd:alpha=1", protect=str(path))
    assert made == {"won’t c++ new york"}
    with pytest.raises(UsageError, match=r"missing\.txt.? cannot be read"):
        texts("a", "rd", protect="missing.txt")


def test_phrases_that_overlap_are_both_kept():
    made = texts("my credit card number is lost", "rd:alpha=1", protect="credit card,card number")
    assert made == {"credit card number"}


def test_a_phrase_holds_its_sentences_together():
    made = texts("I use Yahoo! Mail daily. It broke.", "xrs:alpha=1", protect="yahoo! mail")
    assert made == {"It broke. I use Yahoo! Mail daily."}
    rows = augment(
        [ner_row("we did not go")], task="ner", method="none", chunk=2, protect="did not"
    )
    assert ["did", "not"] in [row["tokens"] for row in rows]


def test_the_keyword_is_read_in_any_case_and_an_idle_list_gets_a_warning():
    assert texts("do not cancel", "rd:alpha=1", protect="Negations") == {"not"}
    with pytest.warns(TextmosaicWarning, match="protects nothing"):
        texts("do not cancel", "rd", protect="lists/missing")


@pytest.mark.parametrize(("listed", "written"), [("NFC", "NFD"), ("NFD", "NFC")])
def test_a_word_is_found_in_either_unicode_form(listed, written):
    text = normalize(written, "un Café ou deux cafés glacés")
    made = texts(text, "rd:alpha=1", protect=[normalize(listed, "café"), "glace"])
    assert made == {normalize(written, "Café")}


@pytest.mark.parametrize("max_length", [None, 14])
@pytest.mark.parametrize("recipe", [*recipes("qa"), "rd:alpha=0.5+mosaic+crop"])
def test_the_answer_s_sentence_can_be_kept_whole(recipe, max_length):
    said = "The old town was founded by x{}x in 1902."
    rows = [
        qa_row(n, f"{TEXT if n % 2 else ''} {said.format(n)} {TEXT}", f"x{n}x") for n in range(30)
    ]
    options = {"protect": "Answer-Sentence", "max_length": max_length}
    made = augment(rows, task="qa", method=recipe, **options)
    assert all(said.format(row["source_ids"][0]) in row["context"] for row in made)
    if "crop" in recipe:
        assert any(TEXT not in row["context"] for row in made)


def test_only_questions_have_an_answer_s_sentence():
    with pytest.raises(UsageError, match="is for qa"):
        augment(ROWS["ner"], task="ner", method="crop", protect="answer-sentence")
