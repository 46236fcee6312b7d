"""xEDA draws as defined, and sentences end where they should."""

import importlib.util
import re
from collections import Counter

import pytest
import spacy

from checks import assert_uniform
from support import DATA, SAMPLES, needs_data, ner_row, numbered_qa, qa_row, read_jsonl
from textmosaic import UsageError, augment


def contexts(rows, method, **options):
    return [
        row["context"] for row in augment(rows, task="qa", method=method, shuffle=False, **options)
    ]


def share_changed(method):
    rows = numbered_qa(2000)
    return (
        sum(new != row["context"] for new, row in zip(contexts(rows, method), rows, strict=True))
        / 2000
    )


def sentences_of(text, **options):
    """The sentences, as those that xri lends out."""
    rows = [{"document": "HOST", "summary": "s"}] * 150 + [{"document": text, "summary": "s"}]
    made = augment(rows, task="summarization", method="xri:alpha=1,n=1", shuffle=False, **options)
    return {row["document"].replace("HOST", "").strip() for row in made[:-1]}


@pytest.mark.parametrize("method", ["xrd", "simple-xri", "xrs", "xri:n=1"])
def test_the_default_rate_is_a_half(method):
    assert share_changed(method) == pytest.approx(0.5, abs=0.04)


def test_masking_hides_the_words_after_a_uniform_one():
    made = contexts(
        [qa_row(0, 'Keep this ANSWER safe. "One two, three four!"', "ANSWER")] * 1200, "masking"
    )
    endings = [
        "two, three four",
        "two, three [MASK]",
        "two, [MASK] [MASK]",
        "[MASK], [MASK] [MASK]",
    ]
    assert_uniform(made, [f'Keep this ANSWER safe. "One {ending}!"' for ending in endings])


def test_masking_draws_for_each_sentence_and_takes_a_token():
    made = contexts(numbered_qa(1000), "masking:alpha=0.4,token=<m>")
    assert sum(text.count("<m>.") for text in made) / 4000 == pytest.approx(0.4 * 0.75, abs=0.03)


def test_masking_leaves_markers():
    made = contexts([qa_row(0, "Yes. one [SEP] two [PAR] three", "Yes")] * 50, "masking")
    assert "Yes. one [SEP] [MASK] [PAR] [MASK]" in made


def test_xrd_deletes_one_uniform_unprotected_sentence_and_its_gap():
    made = contexts([qa_row(0, "One. Two.\nSee X now. Four.", "X")] * 900, "xrd:alpha=1")
    assert_uniform(
        made, ["Two.\nSee X now. Four.", "One.\nSee X now. Four.", "One. Two.\nSee X now."]
    )


def test_xrd_keeps_the_last_sentence():
    assert contexts([qa_row(0, "One. Two.")], "xrd:alpha=1+xrd:alpha=1+xrd:alpha=1")[0] in (
        "One.",
        "Two.",
    )


def test_xri_inserts_n_whole_sentences_between_sentences():
    made = contexts(numbered_qa(2000), "xri")
    added = Counter(text.count(".") - 5 for text in made)
    assert [added[count] / 2000 for count in range(4)] == pytest.approx(
        [1 / 8, 3 / 8, 3 / 8, 1 / 8], abs=0.04
    )
    assert all(re.fullmatch(r"((t\d+s\d)w0 \2w1 \2w2 \2w3\. )+", f"{text} ") for text in made)


def test_simple_xri_puts_a_whole_text_at_either_end():
    rows = [qa_row(0, "Mine here.", "Mine")] * 400 + [qa_row(1, "Yours. There.", "Yours")]
    made = contexts(rows, "simple-xri:alpha=1")[:-1]
    assert_uniform(made, ["Mine here. Yours. There.", "Yours. There. Mine here."])


def test_xrs_swaps_two_sentences_and_leaves_the_gaps():
    made = contexts([qa_row(0, "One. Two.\nThree", "Two")] * 600, "xrs:alpha=1")
    assert_uniform(made, ["Two. One.\nThree", "Three Two.\nOne.", "One. Three\nTwo."])


def test_sentences_that_an_answer_crosses_count_as_one():
    made = contexts(
        [qa_row(0, "Go. See Yahoo! Mail now. End.", "Yahoo! Mail")] * 200, "xrd:alpha=1"
    )
    assert set(made) == {"See Yahoo! Mail now. End.", "Go. See Yahoo! Mail now."}


def test_sentences_follow_the_text_through_a_chain():
    rows = [qa_row(0, "no stop here", "stop"), qa_row(1, "nor in this", "this")]
    assert contexts(rows, "concat+xrd:alpha=1") == ["no stop here", "nor in this"]


def test_sentences_among_tokens():
    rows = augment([ner_row("It rained . Ada/B-PER left .")], task="ner", method="xrd:alpha=1")
    assert rows[0]["tokens"] == ["Ada", "left", "."]


@pytest.mark.parametrize(
    ("lang", "expected", "gap"),
    [
        (
            "en",
            ["It ended.", "[PAR] Then more.", '"Quoted," he said.', "(Aside here.)", "“Last.”"],
            " ",
        ),
        ("en", ["Dr. Lee paid $3.50 in the U.S. today.", "Really?!", "Yes"], " "),
        ("en", ["Amy: hi", "Bob: hello :)", "Amy: bye"], "\r\n"),
        ("de", ["Er sagte: „Nein.“", "Dann ging er."], " "),
        ("zh", ["他有3.5元。", "“你好！”", "再见"], ""),
        ("hi", ["यह एक घर है।", "वह बड़ा है।"], " "),
    ],
)
def test_sentence_breaks(lang, expected, gap):
    assert sentences_of(gap.join(expected), lang=lang) == set(expected)


def test_a_pipeline_of_the_users_own(tmp_path):
    nlp = spacy.blank("en")
    nlp.to_disk(tmp_path / "bare")
    nlp.add_pipe("sentencizer", config={"punct_chars": [";"]})
    nlp.to_disk(tmp_path / "model")
    assert sentences_of("One. Two; three\nfour", spacy_model=str(tmp_path / "model")) == {
        "One. Two;",
        "three",
        "four",
    }
    with pytest.raises(UsageError, match="no component that finds sentences"):
        sentences_of("One.", spacy_model=str(tmp_path / "bare"))


@needs_data
def test_showing_spacy_only_the_endings_finds_the_breaks_of_whole_texts(tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    nlp.to_disk(tmp_path)
    rows = [
        qa_row(n, p["context"])
        for n, p in enumerate(read_jsonl(DATA / "qa/squad-mrqa/squad_dev.jsonl.gz")[1:])
    ]
    pairs = zip(
        contexts(rows, "masking"), contexts(rows, "masking", spacy_model=str(tmp_path)), strict=True
    )
    assert sum(quick != whole for quick, whole in pairs) <= 2


@pytest.mark.skipif(bool(importlib.util.find_spec("pythainlp")), reason="the package is installed")
def test_a_language_that_needs_a_package_names_it(cli):
    result = cli(
        "augment", SAMPLES / "qa_flat.jsonl", "--task", "qa", "--method", "xrd", "--lang", "th"
    )
    assert result.code == 2
    assert "pip install pythainlp" in result.err


def test_the_summary_says_why_rows_are_unchanged(cli):
    result = cli("augment", SAMPLES / "ner.conll", "--task", "ner", "--method", "xrd")
    assert "single sentence" in result.err
