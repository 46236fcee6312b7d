"""Text that is not English, from users who gave no --lang."""

import warnings

import pytest

from textmosaic import TextmosaicWarning, augment

GERMAN = "Das Kind hat die Hand an der Wand, und es ist fast still."
ENGLISH = "The child put a hand on the wall, and it was still."


def texts(given, method, **options):
    rows = [{"text": text, "label": 0} for text in given]
    made = augment(rows, task="classification", method=method, shuffle=False, **options)
    return [row["text"] for row in made]


@pytest.mark.parametrize("method", ["sr:alpha=1", "ri:alpha=1"])
def test_english_synonyms_stay_out_of_german(method):
    with pytest.warns(TextmosaicWarning, match="not used in 2 examples.*lang"):
        assert texts([GERMAN, "fast still"], method) == [GERMAN, "fast still"]


@pytest.mark.parametrize("share", [1, 9])
def test_a_mixed_file_gets_synonyms_in_its_english_texts(share):
    german = [f"{GERMAN} {n}" for n in range(share)]
    english = [f"{ENGLISH} {n}" for n in range(10 - share)]
    made = texts(german + english, "sr:alpha=1")
    assert made[:share] == german
    assert not set(made) & set(english)


def test_keywords_and_foreign_names_are_still_english():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        given = ["big movie", "cheap car Los Angeles", "Tour de France movie"]
        assert not set(texts(given, "sr:alpha=1")) & set(given)


@pytest.mark.parametrize("options", [{}, {"lang": "de"}])
def test_eda_without_synonyms_swaps_or_deletes(options):
    made = texts([GERMAN] * 200, "eda:alpha=0.5", **options)
    assert made.count(GERMAN) < 5


@pytest.mark.parametrize("options", [{}, {"lang": "xx"}])
@pytest.mark.parametrize(
    ("first", "second"),
    [("今天下雨。", "我们走了３．５公里！"), ("今日は雨です。", "明日は晴れますか？")],
)
def test_chinese_and_japanese_have_sentences(first, second, options):
    assert set(texts([first + second] * 20, "xrd:alpha=1", **options)) == {first, second}


def test_sentence_methods_name_the_language():
    with pytest.warns(TextmosaicWarning, match="does not look English.*lang.*de"):
        texts([f"{GERMAN} {GERMAN}"], "xrd")
