"""crop, concat, mosaic and the baselines draw as defined."""

import re

import pytest

from checks import assert_uniform
from support import ner_row, numbered_qa, qa_row, write_jsonl
from textmosaic import TextmosaicWarning, augment


def test_cuts_are_uniform_independent_and_at_word_edges():
    row = qa_row(0, "a bbbbbbbbbbbb  cc ANSWER, d\neeeeeeeee", "ANSWER")
    contexts = [made["context"] for made in augment([row] * 3000, task="qa", method="crop")]
    lefts = ["a bbbbbbbbbbbb  cc ", "bbbbbbbbbbbb  cc ", "cc ", ""]
    assert_uniform(
        contexts,
        [f"{left}ANSWER,{right}" for left in lefts for right in ("", " d", " d\neeeeeeeee")],
    )


def test_scripts_without_spaces_are_cut_between_characters():
    rows = augment([qa_row(0, "我在北京住", "北京")] * 600, task="qa", method="crop")
    assert_uniform(
        [row["context"] for row in rows],
        [f"{a}北京{b}" for a in ("我在", "在", "") for b in ("", "住")],
    )


def test_a_cut_never_parts_a_mark_from_its_letter_or_splits_a_marker():
    rows = augment([qa_row(0, "น้ำดี[PAR]ข [DOC] ก ดี[TLE]ที่", "ก")] * 300, task="qa", method="crop")
    for row in rows:
        assert row["context"][0] not in "\u0e49\u0e35\u0e48"
        assert not re.search(r"[\[\]A-Z]", re.sub(r"\[(PAR|DOC|TLE)\]", "", row["context"]))


def test_ner_crop_keeps_all_entities_and_leaves_a_sentence_without_any_whole():
    rows = [ner_row("a b X/B-P c Y/B-L d"), ner_row("no entity at all")] * 600
    made = [
        " ".join(row["tokens"]) for row in augment(rows, task="ner", method="crop", shuffle=False)
    ]
    assert_uniform(made[::2], [f"{a}X c Y{b}" for a in ("a b ", "b ", "") for b in ("", " d")])
    assert set(made[1::2]) == {"no entity at all"}


def test_an_unanswerable_question_crops_anywhere():
    rows = augment([qa_row(0, "a b c")] * 300, task="qa", method="crop")
    assert {row["context"] for row in rows} == {"a", "b", "c", "a b", "b c", "a b c"}


def test_other_gold_answers_move_along_or_are_dropped():
    row = qa_row(0, "x y x z") | {"answers": {"text": ["x", "x y", "z"], "answer_start": [4, 0, 6]}}
    made = {r["context"]: r["answers"] for r in augment([row] * 200, task="qa", method="crop")}
    assert made["y x z"] == {"text": ["x", "z"], "answer_start": [2, 4]}
    assert made["x y x"] == {"text": ["x", "x y"], "answer_start": [4, 0]}


@pytest.mark.parametrize("method", ["concat", "mosaic"])
def test_qa_partners_share_one_context_in_either_order(method):
    rows = augment(numbered_qa(400), task="qa", method=method)
    by_id = {row["id"]: row for row in rows}
    for row in rows:
        partner = by_id[row["source_ids"][1]]
        assert (partner["context"], partner["source_ids"][1]) == (row["context"], row["id"])
    lower_first = [
        row["context"].startswith(f"t{min(map(int, row['source_ids']))}s") for row in rows
    ]
    assert_uniform(lower_first[::2], [True, False])


def test_ner_and_summarization_give_both_orders():
    rows = augment(
        [ner_row("A/B-P x"), ner_row("y B/B-L")], task="ner", method="concat", shuffle=False
    )
    assert [row["tokens"] for row in rows] == [["A", "x", "y", "B"], ["y", "B", "A", "x"]]
    pairs = [{"document": "D1", "summary": "S1"}, {"document": "D2", "summary": "S2"}]
    with pytest.warns(TextmosaicWarning, match="mosaic is concat"):
        rows = augment(pairs, task="summarization", method="mosaic", shuffle=False)
    assert [(row["document"], row["summary"]) for row in rows] == [
        ("D1\nD2", "S1\nS2"),
        ("D2\nD1", "S2\nS1"),
    ]


@pytest.mark.parametrize("tiles", [2, 3, 4])
@pytest.mark.parametrize("count", [1, 2, 3, 4, 5, 7, 130, 259])
def test_n_examples_give_n_rows(count, tiles):
    rows = augment(numbered_qa(count), task="qa", method=f"concat:tiles={tiles}")
    assert sorted(int(row["id"]) for row in rows) == list(range(count))
    assert {len(row["source_ids"]) for row in rows} == {min(tiles, count)}
    assert len({row["context"] for row in rows}) <= -(-count // tiles)


def test_partners_change_every_epoch_and_are_uniform():
    rows = augment(numbered_qa(6), task="qa", method="concat", epochs=500)
    assert_uniform([row["source_ids"][1] for row in rows if row["id"] == "0"], "12345")


def test_p_is_the_chance_that_a_step_applies():
    rows = augment(numbered_qa(2000), task="qa", method="mosaic:p=0.25")
    assert sum(len(row["source_ids"]) == 2 for row in rows) / 2000 == pytest.approx(0.25, abs=0.05)
    assert len(augment(numbered_qa(2000), task="qa", method="double:p=0.25")) == pytest.approx(
        2500, abs=80
    )


def test_copies_get_ids_that_no_example_has():
    rows = [qa_row("a", "one", "one"), qa_row("a#2", "two", "two")]
    made = augment(rows, task="qa", method="double", keep_original=True, shuffle=False)
    assert [row["id"] for row in made] == ["a", "a#3", "a#4", "a#2", "a#2#2", "a#2#3"]
    assert [row["source_ids"] for row in made] == [["a"]] * 3 + [["a#2"]] * 3


def test_keep_original_adds_every_example_and_changes_no_other_row():
    source = numbered_qa(9)
    plain = augment(source, task="qa", method="mosaic", shuffle=False)
    both = augment(source, task="qa", method="mosaic", shuffle=False, keep_original=True)
    assert [row["context"] for row in both[::2]] == [row["context"] for row in source]
    assert both[1::2] == [row | {"id": f"{row['id']}#2"} for row in plain]


@pytest.mark.parametrize(("sample", "size"), [(16, 16), ("16", 16), ("40%", 40), ("0.1%", 1)])
def test_a_sample_is_the_same_in_every_epoch_and_gives_all_partners(sample, size):
    rows = augment(numbered_qa(100), task="qa", method="mosaic+xri", sample=sample, epochs=3)
    assert len(rows) == 3 * size
    assert len({name for row in rows for name in row["source_ids"]}) == size


def test_samples_nest_and_follow_the_seed():
    def ids(**options):
        return {row["id"] for row in augment(numbered_qa(100), task="qa", method="none", **options)}

    assert ids(sample=16) < ids(sample=32) != ids(sample=32, seed=1)


JOINING = ["concat", "mosaic", "simple-xri:alpha=1", "xri:alpha=1"]


@pytest.mark.parametrize("method", JOINING)
def test_partners_never_share_a_text_hold_the_answer_or_come_from_its_article(method):
    rows = [
        *(qa_row(f"same{n}", "One shared text.", "shared") for n in range(12)),
        *(
            qa_row(
                f"paris{n}",
                f"We saw {'Paris' if n % 2 else 'PARIS'} on day {n}.",
                "Paris" if n % 2 else "PARIS",
            )
            for n in range(12)
        ),
        *(qa_row(f"open{n}", f"Article part {n}.", title="T") for n in range(12)),
    ]
    for row in augment(rows, task="qa", method=method, epochs=10):
        own, *partners = (name.rstrip("0123456789") for name in row["source_ids"])
        assert partners
        assert own not in partners


def test_a_rare_harmless_partner_is_found():
    rows = [
        *(qa_row(n, "The common text.", "common") for n in range(500)),
        qa_row("rare", "Other.", "Other"),
    ]
    assert all("rare" in row["source_ids"] for row in augment(rows, task="qa", method="concat"))


def test_inserted_text_counts_when_a_later_step_chooses_partners():
    rows = augment(numbered_qa(12), task="qa", method="simple-xri:alpha=1+concat", epochs=20)
    assert all(row["context"].count(row["answers"]["text"][0]) == 1 for row in rows)


def test_any_partner_is_the_papers_plain_pairing():
    rows = [qa_row(n, f"Text {n % 2}.", "Text") for n in range(200)]
    made = augment(rows, task="qa", method="concat:partners=any")
    assert 60 < sum(row["context"] in ("Text 0. Text 0.", "Text 1. Text 1.") for row in made) < 140


@pytest.mark.parametrize("method", JOINING)
def test_with_a_single_context_the_least_harmful_partner_is_taken_and_counted(
    method, cli, tmp_path
):
    rows = [qa_row(n, "Red is one. Blue is two. Green is three.", "Blue") for n in range(301)]
    source, out = write_jsonl(tmp_path / "one.jsonl", rows), tmp_path / "out.jsonl"
    result = cli("augment", source, "--task", "qa", "--method", method, "-o", out, "--json")
    assert result.json["risky_partners"] == result.json["rows"] == 301
    if method.startswith("xri"):
        assert out.read_text().count("Blue is") == 301


@pytest.mark.parametrize("step", ["mosaic", "double", "rs"])
def test_until_leaves_the_last_epochs_plain(step):
    def epochs(recipe):
        rows = augment(numbered_qa(20), task="qa", method=recipe, epochs=4)
        return [[row for row in rows if row["epoch"] == epoch] for epoch in range(4)]

    assert epochs(f"{step}:until=2") == epochs(step)[:2] + epochs("none")[2:]
