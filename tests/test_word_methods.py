"""EDA's operations and Dai and Adel's draw as defined."""

from collections import Counter

import pytest

from checks import assert_uniform, entities
from support import ner_row
from textmosaic import TextmosaicWarning, UsageError, augment

WORDS = " ".join(f"w{number}" for number in range(20))


def texts(text, method, count=200, **options):
    rows = [{"text": text, "label": 0}] * count
    return [row["text"] for row in augment(rows, task="classification", method=method, **options)]


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "synonyms.tsv"
    path.write_text("".join(f"w{number}\tnew\n" for number in range(20)) + "big, very large\n")
    return path


@pytest.mark.parametrize(("alpha", "edits"), [(0.01, 1), (0.1, 2), (0.29, 5)])
def test_the_number_of_edits_follows_the_length(alpha, edits, table):
    for method, length in (("sr", 20), ("ri", 20 + edits)):
        made = texts(WORDS, f"{method}:alpha={alpha},synonyms={table}")
        assert {(text.count("new"), len(text.split())) for text in made} == {(edits, length)}


def test_ri_inserts_anywhere(table):
    made = texts("w1 x", f"ri:synonyms={table}", 600)
    assert_uniform(made, ["new w1 x", "w1 new x", "w1 x new"])


def test_rs_swaps_words_and_leaves_punctuation_and_lines():
    assert_uniform(
        texts("One, 2\n(три)!", "rs", 600), ["2, One\n(три)!", "три, 2\n(One)!", "One, три\n(2)!"]
    )


def test_rd_deletes_at_its_rate_and_keeps_one_word():
    made = texts(WORDS, "rd:alpha=0.3", 500)
    assert sum(len(text.split()) for text in made) / 10_000 == pytest.approx(0.7, abs=0.02)
    assert all(text == " ".join(text.split()) for text in made)
    assert set(texts("one two three", "rd:alpha=1")) == {"one", "two", "three"}
    assert set(texts("one two,\nthree.", "rd:alpha=1")) == {"one,\n.", "two,\n.", ",\nthree."}


def test_eda_picks_each_operation_equally(table):
    def operation(text):
        grown = len(text.split()) - 20
        return ("ri" if grown else "sr") if "new" in text else ("rd" if grown else "rs")

    made = texts(WORDS, f"eda:alpha=0.4,synonyms={table}", 800)
    assert_uniform(list(map(operation, made)), ["sr", "ri", "rs", "rd"])


def test_built_in_synonyms_skip_stop_words_names_and_numbers():
    made = set(texts("He met Bill in Turkey with 12 or twelve; the movie!", "sr:alpha=1"))
    assert "He met Bill in Turkey with 12 or twelve; the film!" in made
    assert all(text.startswith("He met Bill in Turkey with 12 or twelve; the ") for text in made)


def test_a_users_table_keeps_a_sentences_capital_and_leaves_names(table):
    made = texts("Big dogs like Big Ben.", f"sr:alpha=1,synonyms={table}", 1)
    assert made == ["Very large dogs like Big Ben."]


def test_a_table_may_be_json_and_a_bad_one_is_refused(tmp_path):
    path = tmp_path / "table.json"
    path.write_text('{"Haus": ["Heim"]}')
    assert texts("Das Haus.", f"sr:synonyms={path}", 1, lang="de") == ["Das Heim."]
    path.write_text("lonely\n")
    with pytest.raises(UsageError, match="line 1"):
        texts("x", f"sr:synonyms={path}")


def test_english_synonyms_stay_out_of_other_languages():
    with pytest.warns(TextmosaicWarning, match="English"):
        assert texts("Es war ein gift", "sr:alpha=1", 1, lang="de") == ["Es war ein gift"]


@pytest.mark.parametrize("method", ["sr", "ri", "rs", "rd", "eda"])
@pytest.mark.parametrize("text", ["x", "zz zz zz", "...", "Привет", "好"])
def test_degenerate_texts_keep_their_words(method, text):
    assert {word for made in texts(text, f"{method}:alpha=1", 20) for word in made.split()} == set(
        text.split()
    )


def test_mentions_are_drawn_evenly_within_their_type():
    rows = [ner_row("to Rome/B-LOC")] * 3000
    rows += [ner_row("New/B-LOC York/I-LOC")] * 50 + [ner_row("Oslo/B-LOC Ada/B-PER")]
    made = augment(rows, task="ner", method="mention-replace", shuffle=False)[:3000]
    replaced = [" ".join(row["tokens"]) for row in made if "Rome" not in row["tokens"]]
    assert len(replaced) / 3000 == pytest.approx(0.3, abs=0.03)
    assert_uniform(replaced, ["to New York", "to Oslo"])


@pytest.mark.parametrize(
    ("short", "long"),
    [("I I", "I I I"), ("B B", "B I I"), ("S S", "B I E"), ("U U", "B I L"), ("S S", "B M E")],
)
def test_a_new_mention_is_tagged_in_the_inputs_scheme(short, long):
    rows = [
        {"tokens": ["a"], "ner_tags": [f"{short[0]}-X"]},
        {"tokens": ["b", "c", "d"], "ner_tags": [f"{prefix}-X" for prefix in long.split()]},
    ]
    made = augment(rows, task="ner", method="mention-replace:alpha=1", shuffle=False)
    assert [row["ner_tags"] for row in made] == [rows[1]["ner_tags"], rows[0]["ner_tags"]]


def test_tokens_are_drawn_by_frequency_within_their_full_tag():
    rows = [ner_row("the Ada/B-PER King/I-PER")] * 400
    rows += [ner_row("Bo/B-PER Li/I-PER")] * 900 + [ner_row("a Cy/B-PER")] * 300
    made = augment(rows, task="ner", method="token-replace:alpha=1", shuffle=False)[:400]
    assert {row["tokens"][0] for row in made} == {"the"}
    assert {row["tokens"][2] for row in made} <= {"Li", "King"}
    firsts = Counter(row["tokens"][1] for row in made)
    assert (firsts["Bo"] / 400, firsts["Cy"] / 400) == pytest.approx((0.75, 0.25), abs=0.07)


def test_tokens_are_shuffled_within_segments_only():
    row = ner_row("a b X/B-P Y/I-P Z/B-P")
    made = augment([row] * 800, task="ner", method="segment-shuffle:alpha=1")
    assert all(new["ner_tags"] == row["ner_tags"] for new in made)
    assert_uniform(["".join(new["tokens"]) for new in made], ["abXYZ", "baXYZ", "abYXZ", "baYXZ"])


def test_neighbouring_iob1_entities_never_merge():
    made = augment(
        [ner_row("Ada/I-PER and Bo/I-PER"), ner_row("Cy/I-PER")],
        task="ner",
        method="rd:alpha=1+concat",
    )
    assert all(
        row["ner_tags"] == ["I-PER", "B-PER", "B-PER"] and len(entities(row)) == 3 for row in made
    )


SIGNED = "@ada #tag $5 -3 +0.5 -$20 50% 9€ C++ C# [COL] <url> </b> {name} {{x}} :smile: &amp; --dry"


@pytest.mark.parametrize("method", ["rd:alpha=0.5", "rs:alpha=0.5"])
def test_a_word_moves_or_goes_with_its_signs(method):
    made = texts(SIGNED, method, 50)
    assert len(set(made)) > 40
    assert {word for text in made for word in text.split()} == set(SIGNED.split())


def test_sentence_punctuation_is_no_sign():
    assert texts('("$5"), C++.', "rs", 1) == ['("C++"), $5.']


def test_masking_covers_a_word_with_its_signs():
    row = {"text": f"Pay {SIGNED}.", "label": 0}
    for made in augment([row] * 30, task="classification", method="masking"):
        assert set(made["text"][:-1].split()) <= {"Pay", "[MASK]", *SIGNED.split()}


def test_strict_synonyms_keep_the_inflection_and_leave_ambiguous_words():
    made = texts("It happened to the account of the doctors", "sr:alpha=1,synonyms=strict")
    assert set(made) == {"It occurred to the account of the physicians"}


def test_strict_synonyms_suit_the_article():
    assert set(texts("the car", "sr:synonyms=strict")) == {"the automobile"}
    assert set(texts("a car", "sr:synonyms=strict")) == {"a car"}
