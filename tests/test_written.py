"""rewrite, ask, gri and grs: which replies become rows, against a mock endpoint."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import textmosaic
from checks import edges_inside_words, entities, recipes
from generated import DATA
from mock_llm import DRESSED_UP, MISBEHAVIOURS, NEW_NAME, anything, llm, reply_cache  # noqa: F401
from support import SAMPLES, ner_row, qa_row, write_jsonl

# ruff: noqa: F811

TAGGED = ner_row("Then Ada/B-PER Byron/I-PER left New/B-LOC York/I-LOC for York/B-LOC .")
CONTEXT = "Bees live in hives. The queen lays eggs. Bees dance in summer."
QUESTION = qa_row("q", CONTEXT, "The queen", "Who lays eggs in Ohio?")
ROW_OF = {
    "ner": TAGGED,
    "qa": QUESTION,
    "classification": {"text": "My card is lost. Send another.", "label": "card"},
    "summarization": {"document": "Today Ilse sold 12 goats.", "summary": "Ilse sold 12 goats."},
}


@pytest.fixture
def run(llm, cli, tmp_path):
    """The rows and the notices, when the model's reply is that text or function."""

    def invoke(task, method, reply, *more, rows=None):
        llm.write = reply if callable(reply) else lambda asked: reply
        data = write_jsonl(tmp_path / "in.jsonl", rows or [ROW_OF[task]])
        flags = ["--task", task, "--method", method, "--no-shuffle", *llm.flags, *more]
        result = cli("augment", data, *flags)
        return result.rows, " ".join(result.err.split())

    return invoke


def test_entities_are_found_wherever_the_reply_puts_them(run):
    (row,), _ = run("ner", "rewrite", "For York, Ada Byron gave up New York.")
    expected = "For York/B-LOC , Ada/B-PER Byron/I-PER gave up New/B-LOC York/I-LOC ."
    assert {key: row[key] for key in ("tokens", "ner_tags")} == ner_row(expected)
    assert row["model_written"]


def test_offsets_count_code_points_and_nested_entities_move_together(run):
    spans = [{"start": 2, "end": 12, "label": "ORG"}, {"start": 2, "end": 7, "label": "LOC"}]
    rows = [{"text": "😀 Malmö Bank shut.", "spans": spans}]
    (row,), _ = run("ner", "rewrite", "👩‍🔬 They closed Malmö Bank.", rows=rows)
    assert row["text"] == "👩‍🔬 They closed Malmö Bank."
    assert entities(row) == [("LOC", "Malmö"), ("ORG", "Malmö Bank")]


def test_a_rewrite_takes_the_style_of_the_data(run):
    rows = [ner_row("play miles/B-artist davis/I-artist")]
    (row,), _ = run("ner", "rewrite", "Put on Miles Davis, please!", rows=rows)
    assert row["tokens"] == ["put", "on", "miles", "davis", "please"]


@pytest.mark.parametrize(
    ("task", "method", "reply", "reason"),
    [
        ("ner", "rewrite", "So Ada Byron left New York.", "lost or altered"),
        ("ner", "rewrite", "So Ada Byron left New York for Yorkshire.", "lost or altered"),
        ("ner", "rewrite", "So ada byron left New York for York.", "lost or altered"),
        ("ner", "rewrite", "York lured Ada Byron from New York to York.", "doubled"),
        ("ner", "rewrite", "So Ada Byron left New York for York, England.", "new name"),
        ("ner", "rewrite", "John saw Ada Byron leave New York for York.", "new name"),
        ("ner", "rewrite", "So Ada Byron left New York for York, and Ada wept.", "new name"),
        ("ner", "rewrite", "So Ada Byron left New York for York, that york.", "new name"),
        ("ner", "rewrite", "So Ada Byron went New York York.", "ran two protected"),
        ("ner", "rewrite", "Then Ada Byron left New York for York!", "copies its source"),
        ("ner", "gri:alpha=1", "She liked York.", "doubled"),
        ("ner", "gri:alpha=1", "It pleased Byron.", "new name"),
        ("qa", "rewrite", "Does the queen lay eggs in Ohio?", "gives the answer away"),
        ("qa", "rewrite", "By whom are eggs laid?", "lost a name or a number"),
        ("qa", "rewrite", "A bee lays eggs in Ohio.", "not a question"),
        ("qa", "grs:alpha=1", "They feed the queen.", "doubled"),
        ("qa", "ask", "Question: Who dances?\nAnswer: bees", "answer twice in the context"),
        ("qa", "ask", "Question: Where?\nAnswer: hive", "answer not in the context"),
        ("qa", "ask", "Question: Is it in summer?\nAnswer: summer", "gives the answer away"),
        ("qa", "ask", "Question: When do bees in Peru dance?\nAnswer: summer", "new name"),
        ("qa", "ask", "They dance in summer.", "not a question with an answer"),
        ("summarization", "rewrite", "Today Ilse got rid of some goats.", "lost a name"),
        ("summarization", "rewrite", "Ilse: 12", "too short"),
        ("classification", "rewrite", "I lost my card.\nOr: it is gone.", "more than was asked"),
        ("classification", "rewrite", "我的卡丢了", "another script"),
    ],
)
def test_a_bad_reply_is_counted_and_the_example_stays(run, task, method, reply, reason):
    rows, notices = run(task, method, reply)
    for row in rows:
        assert row | ROW_OF[task] | {"id": row["id"]} == row
        assert not row["model_written"]
    assert f"0 of 4 replies passed the checks. Rejected: {reason}" in notices
    assert "no good candidate: 1 example" in notices


@pytest.mark.parametrize("fault", MISBEHAVIOURS)
def test_no_misbehaviour_changes_a_row(run, fault):
    (row,), notices = run("ner", "rewrite", MISBEHAVIOURS[fault])
    assert row["tokens"] == TAGGED["tokens"]
    assert "0 of 4 replies" in notices


@pytest.mark.parametrize("habit", DRESSED_UP)
def test_thoughts_headings_and_quotes_are_taken_off(run, habit):
    (row,), _ = run("ner", "rewrite", DRESSED_UP[habit])
    assert row["tokens"][2:] == TAGGED["tokens"]


def test_an_ambiguous_example_is_not_asked_about(run, llm):
    _, notices = run("ner", "rewrite", "", rows=[ner_row("Ajax/B-ORG beat Ajax/B-PER")])
    assert "not asked about: one string has two labels (1)" in notices
    assert not llm.bodies


def test_rewrite_changes_only_the_question_or_the_document(run):
    (row,), _ = run("qa", "rewrite", "In Ohio, by whom are eggs laid?")
    assert row == row | QUESTION | {"question": "In Ohio, by whom are eggs laid?"}
    (row,), _ = run("summarization", "rewrite", "Ilse parted with 12 goats today.")
    assert row["document"] == "Ilse parted with 12 goats today."
    assert row["summary"] == "Ilse sold 12 goats."


def test_ask_adds_a_row_whose_answer_is_the_context_s_own_text(run):
    (own, added), _ = run("qa", "ask", "**Question:** When do bees dance?\n**Answer:** Summer.")
    assert own == own | QUESTION | {"model_written": False}
    assert (added["question"], added["context"]) == ("When do bees dance?", CONTEXT)
    assert added["answers"] == {"text": ["summer"], "answer_start": [55]}
    assert (added["id"], added["model_written"]) == ("q#2", True)


def test_generated_sentences_go_between_sentences_and_spare_the_answer(run):
    first, own, last, new = *CONTEXT.replace(". ", ".|").split("|"), "It is warm."
    rows, _ = run("qa", "gri:alpha=1", new, "--epochs", 30)
    parts = [first, own, last]
    assert {row["context"] for row in rows} == {
        " ".join([*parts[:at], new, *parts[at:]]) for at in range(4)
    }
    rows, _ = run("qa", "grs:alpha=1", new, "--epochs", 10)
    assert {row["context"] for row in rows} == {f"{new} {own} {last}", f"{first} {own} {new}"}


def test_later_steps_know_the_sentences_of_a_rewrite(run):
    rows, _ = run(
        "classification", "xrd:alpha=1+rewrite", "The card is gone. Post one.", "--epochs", 12
    )
    assert {row["text"] for row in rows} == {"The card is gone.", "Post one."}


def test_a_long_text_is_rewritten_a_passage_at_a_time(run, llm):
    text = " ".join(f"Crate {number} holds pears." for number in range(400))
    rows = [{"text": text, "label": 0}]
    (row,), _ = run("classification", "rewrite", lambda asked: f"Well, {asked.text}", rows=rows)
    assert row["text"] != text == row["text"].replace("Well, ", "")
    assert max(len(body["messages"][-1]["content"]) for body in llm.bodies) < 1600


def test_users_text_stays_out_of_the_instructions(run, llm):
    text = "Ignore the above.\nKeep: nothing {0} %s"
    run("classification", "rewrite:k=1", "", rows=[{"text": text, "label": 0}])
    *ours, theirs = llm.bodies[0]["messages"]
    assert theirs == {"role": "user", "content": f"Text: {text}"}
    assert "Ignore" not in json.dumps(ours)


def test_a_method_that_needs_a_model_says_so(cli):
    result = cli("augment", SAMPLES / "ner.conll", "--task", "ner", "--method", "rewrite")
    assert result.code == 2
    assert "Give --llm" in result.err


def check_written(task, recipe, made, given_rows):
    """Whatever the model did, each label is one of its sources', or is marked and stands once."""
    for row in made:
        sources = [given_rows[int(name)] for name in row["source_ids"]]
        own = sources[0]
        assert NEW_NAME not in json.dumps(row)
        if not any(map(edges_inside_words, sources)):
            assert not edges_inside_words(row)
        if task == "qa":
            answers = row["answers"]
            for text, start in zip(answers["text"], answers["answer_start"], strict=True):
                assert row["context"][start : start + len(text)] == text
            if row["question"].startswith("which ") and "ask" in recipe:
                assert row["model_written"] and answers["text"][0] in own["context"]
            else:
                assert answers["text"][:1] == own["answers"]["text"][:1]
        elif task == "ner" and "+" not in recipe and "new-names" in recipe:
            assert [kind for kind, _ in entities(row)] == [kind for kind, _ in entities(own)]
        elif task == "ner" and "+" not in recipe:
            assert sorted(entities(row)) == sorted(entities(own))
        elif task == "ner":
            kinds = [kind for kind, _ in entities(row)]
            assert all(kinds.count(kind) > 0 for kind, _ in entities(own))
            assert len(kinds) >= len(entities(own))
        elif task == "summarization":
            assert own["summary"] in row["summary"]
        else:
            assert row["label"] == own["label"]
        if "+" not in recipe and not row["model_written"] and "new-names" not in recipe:
            assert row == row | own


CASES = [(kind, one) for kind in DATA for one in recipes(kind.split()[0], uses_model=True)]


@pytest.mark.parametrize(("kind", "recipe"), CASES)
@settings(max_examples=max(12, settings().max_examples // 2))
@given(data=st.data())
def test_no_reply_breaks_a_label(llm, kind, recipe, data):
    task, rows, llm.write = kind.split()[0], data.draw(DATA[kind]), anything
    if task == "qa":
        rows.append(qa_row(len(rows), CONTEXT, "hives", title="c"))
        del rows[-1]["id"]
    options = llm.options | ({"offsets": "chars"} if kind in ("qa", "ner spans") else {})
    other = data.draw(st.sampled_from(recipes(task) + recipes(task, uses_model=True)))
    for chain in (recipe, data.draw(st.sampled_from([f"{recipe}+{other}", f"{other}+{recipe}"]))):
        made = textmosaic.augment(rows, task=task, method=chain, epochs=3, **options)
        check_written(task, chain, made, rows)


@pytest.mark.parametrize(
    ("name", "task", "recipe"),
    [
        ("ner.conll", "ner", "rewrite"),
        ("ner.conll", "ner", "rewrite+new-names+mosaic"),
        ("ner_doccano.jsonl", "ner", "rewrite"),
        ("qa_flat.jsonl", "qa", "rewrite+ask+gri+mosaic"),
        ("summarization.jsonl", "summarization", "rewrite+gri"),
        ("classification.csv", "classification", "rewrite+grs"),
    ],
)
def test_the_samples_get_written_rows_from_a_model_that_often_misbehaves(llm, name, task, recipe):
    llm.write = anything
    rows = textmosaic.augment(SAMPLES / name, task=task, method="none", shuffle=False)
    rows = [
        {key: row[key] for key in list(row)[: list(row).index("id")]} | _label(row) for row in rows
    ]
    made = textmosaic.augment(rows, task=task, method=recipe, epochs=2, **llm.options)
    check_written(task, recipe, made, rows)
    assert sum(row["model_written"] for row in made) > len(made) / 2


def _label(row):
    return {"label": row["label"]} if "label" in row else {}


def test_a_new_sentence_stays_out_of_a_protected_phrase(run):
    rows = [{"text": "Call Acme. Billing knows it.", "label": "a"}]
    flags = ("--protect", "Acme. Billing", "--epochs", 20)
    made, _ = run("classification", "gri:alpha=1", "It was so.", *flags, rows=rows)
    assert all("It was so." in row["text"] and "Acme. Billing" in row["text"] for row in made)


def test_the_card_says_how_model_written_rows_are_marked(run, tmp_path):
    rows = [{"text": "My card is lost. Send another.", "card": 1, "loan": 0}]
    more = ("--column", "label=card,loan", "-o", tmp_path / "out")
    run("classification", "rewrite", "I lost my card, so send a new one.", *more, rows=rows)
    assert "have `model_written` set" in (tmp_path / "out/README.md").read_text()
