"""--match."""

from itertools import groupby

import pytest

from support import ner_row, numbered_qa
from textmosaic import DataError, TextmosaicWarning, UsageError, augment

QUESTIONS = [row | {"lang": ("en", "de", "fr")[n % 3]} for n, row in enumerate(numbered_qa(200))]
INTENTS = [
    {"text": f"say {n}. Then stop.", "intent": "abc"[n % 3], "client": n % 2} for n in range(30)
]


@pytest.mark.parametrize(
    "recipe", ["concat", "mosaic:tiles=5", "xri:alpha=1", "simple-xri:alpha=1,partners=any"]
)
def test_partners_have_the_same_value(recipe):
    rows = augment(QUESTIONS, task="qa", method=recipe, match="lang")
    assert all(len(row["source_ids"]) > 1 for row in rows)
    assert all(len({int(name) % 3 for name in row["source_ids"]}) == 1 for row in rows)
    assert "lang" not in rows[0]
    assert len(list(groupby(int(row["id"]) % 3 for row in rows))) > 50


@pytest.mark.parametrize("method", ["mention-replace:alpha=1", "token-replace:alpha=1"])
def test_borrowed_words_have_the_same_value(method):
    given = [ner_row(f"w{n} name{n}/B-X") | {"client": n % 3} for n in range(30)]
    rows = augment(given, task="ner", method=method, match="client", keep=["client"])
    assert all(len(row["source_ids"]) > 1 for row in rows)
    assert all({int(name) % 3 for name in row["source_ids"]} == {row["client"]} for row in rows)


def test_an_example_with_a_value_of_its_own_stays_alone():
    given = [*QUESTIONS[:6], QUESTIONS[6] | {"lang": None}]
    rows = augment(given, task="qa", method="concat", match="lang", shuffle=False, sample="100%")
    assert [len(row["source_ids"]) for row in rows] == [2] * 6 + [1]


@pytest.mark.parametrize("column", ["label", "intent"])
@pytest.mark.parametrize("method", ["concat", "mosaic"])
def test_classification_joins_within_a_class(method, column):
    rows = augment(INTENTS, task="classification", method=method, match=column, sample=20)
    for row in rows:
        assert ["abc"[int(name) % 3] for name in row["source_ids"]] == [row["label"]] * 2


def test_classification_never_joins_across_classes():
    with pytest.raises(UsageError, match="different labels"):
        augment(INTENTS, task="classification", method="concat", match="client")


def test_without_it_a_kept_column_that_differs_gets_a_warning():
    with pytest.warns(TextmosaicWarning, match="partners with another 'lang'"):
        augment(QUESTIONS, task="qa", method="concat", keep=["lang"])


def test_a_missing_column_is_named():
    with pytest.raises(DataError, match=r"match.*langauge.* names no column"):
        augment(QUESTIONS, task="qa", method="concat", match="langauge")


def test_blank_values_match_each_other():
    given = [row | {"lang": blank} for row, blank in zip(QUESTIONS, ["", None, " "], strict=False)]
    rows = augment(given, task="qa", method="concat:tiles=3", match="lang")
    assert [len(row["source_ids"]) for row in rows] == [3] * 3


def test_borrowed_mentions_get_the_warning_too():
    given = [ner_row(f"name{n}/B-X") | {"lang": n} for n in range(2)]
    with pytest.warns(TextmosaicWarning, match="another 'lang'"):
        augment(given, task="ner", method="mention-replace", keep=["lang"])
