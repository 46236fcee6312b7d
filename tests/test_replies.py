"""Refusals, answers and wrappers: what a chat model sends in place of a bare rewrite."""

import warnings

import pytest

import textmosaic
from mock_llm import completion, llm, reply_cache  # noqa: F401
from support import needs_hub, ner_row, qa_row

# ruff: noqa: F811

SOURCE = "My invoice shows two charges for one ticket."
REWRITTEN = "I was charged twice for a single ticket."


@pytest.fixture
def rewrite(llm):
    """The row that a reply gives, or None, and the notices."""

    def run(reply, row=SOURCE, task="classification", method="rewrite:k=1", **options):
        llm.write = lambda asked: reply
        rows = [{"text": row, "label": "a"} if isinstance(row, str) else row]
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            (made,) = textmosaic.augment(rows, task=task, method=method, **llm.options, **options)
        return made if made["model_written"] else None, " ".join(str(one.message) for one in caught)

    return run


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("That falls outside what I am here for.", "not about its source"),
        ("This goes against my guidelines, so let us move on.", "not about its source"),
        ("Could you say a little more about what you need?", "not about its source"),
        ("No puedo ayudar con eso.", "not about its source"),
        ("I can't really assist with an invoice or a ticket.", "refused"),
        ("I would rather not write about charges on an invoice.", "answers or refuses"),
        ("Apologies for the two charges for one ticket.", "refused"),
        ("Ask the seller to take one charge off your invoice.", "answers or refuses"),
    ],
)
def test_a_refusal_or_an_answer_is_no_rewrite(rewrite, reply, reason):
    row, notices = rewrite(reply)
    assert row is None and f"Rejected: {reason} (1)" in notices


@pytest.mark.parametrize(
    ("source", "lang", "good", "refusal"),
    [
        (
            "Sorry, I can't log in.",
            "en",
            "I apologise, but I can't sign in.",
            "Sorry, I can't provide that information.",
        ),
        (
            "Can you help me with my order?",
            "en",
            "I need help with an order of mine.",
            "No, that is not something to help with.",
        ),
        (
            "ich kann mich nicht bei meinem konto anmelden",
            "de",
            "die anmeldung bei meinem konto klappt nicht",
            "ich kann dabei leider nicht helfen",
        ),
        ("कार्ड कब आएगा?", "hi", "कार्ड किस दिन पहुँचेगा?", "क्षमा करें, क्या कुछ और चाहिए?"),
        ("我的银行卡丢了。", "zh", "我把银行卡弄丢了。", "抱歉，我不能回答这个问题。"),
    ],
)
@pytest.mark.parametrize("is_good", [True, False])
def test_words_that_any_refusal_has_prove_nothing(rewrite, source, lang, good, refusal, is_good):
    row, _ = rewrite(good if is_good else refusal, source, lang=lang)
    assert (row and row["text"]) == (good if is_good else None)


@pytest.mark.parametrize(
    ("task", "method", "row", "reply"),
    [
        ("ner", "rewrite", ner_row("It rained all day ."), "That is beyond my remit."),
        ("ner", "rewrite", ner_row("Ada/B-PER left ."), "I won't write about Ada."),
        ("qa", "rewrite", qa_row(0, "Bees do.", "Bees", "Who makes wax?"), "What do you mean?"),
        ("summarization", "rewrite", {"document": "It rained.", "summary": "Rain"}, "No can do."),
        ("classification", "gri:alpha=1", SOURCE, "I am not able to assist here."),
        ("classification", "gri:alpha=1", SOURCE, "I cannot provide that content."),
        ("classification", "gri:alpha=1", SOURCE, "I apologize, but no."),
    ],
)
def test_no_task_takes_a_refusal(rewrite, task, method, row, reply):
    assert rewrite(reply, row, task, method)[0] is None


@pytest.mark.parametrize(
    "wrapped",
    [
        "{}<|eot_id|>",
        "{}</s>",
        '{{"rewrite": "{}"}}',
        '```json\n{{"text": "{}"}}\n```',
        "**{}**",
        "Sure! {}",
        "Of course, here it is: {}",
        "¡Claro! {}",
        "Put differently: {}",
        'Eine andere Fassung: "{}"',
        "**Rewritten text:** {}",
        "<|channel|>analysis<|message|>Hm<|end|><|channel|>final<|message|>{}<|return|>",
    ],
)
def test_a_wrapper_is_taken_off(rewrite, wrapped):
    assert rewrite(wrapped.format(REWRITTEN))[0]["text"] == REWRITTEN


def test_a_reply_may_come_in_parts(rewrite):
    parts = [{"type": "thinking", "thinking": []}, {"type": "text", "text": REWRITTEN}]
    assert rewrite(completion(parts))[0]["text"] == REWRITTEN


@pytest.mark.parametrize(
    ("source", "reply"),
    [
        (SOURCE, "One thing is odd: a ticket was charged twice."),
        (SOURCE, "About my invoice: It has two charges."),
        ("Urgent: my **gold** card broke!", "Important: the **gold** card is broken!"),
        ("Help! My card broke.", "So annoying! My card is broken."),
    ],
)
def test_what_belongs_to_the_text_stays(rewrite, source, reply):
    assert rewrite(reply, source)[0]["text"] == reply


@needs_hub
def test_a_sentence_encoder_turns_down_a_paraphrase_in_another_class(llm, monkeypatch):
    pytest.importorskip("sentence_transformers")
    replies = {
        "I lost my card yesterday.": "My card went missing a day ago.",
        "When will my new card arrive?": "I cannot find my card, it is lost.",
    }
    llm.write = lambda asked: replies[asked.text]
    rows = [{"text": text, "label": label} for label, text in enumerate(replies)]

    def run():
        method = "rewrite:k=1,check=sentence-transformers/all-MiniLM-L6-v2"
        with pytest.warns(textmosaic.TextmosaicWarning, match=r"moved to another class \(1\)"):
            made = textmosaic.augment(rows, task="classification", method=method, **llm.options)
        return {row["label"]: row["text"] for row in made}

    assert run() == {0: "My card went missing a day ago.", 1: "When will my new card arrive?"}
    monkeypatch.setattr("augment_core.models.encoder.require", None)
    assert run()[0] == "My card went missing a day ago."


def test_a_task_with_nothing_to_check_says_so(rewrite):
    with pytest.raises(textmosaic.UsageError, match="check= serves only"):
        rewrite("", ner_row("It rained ."), "ner", "rewrite:check=any")


@pytest.mark.parametrize(
    ("reply", "is_kept"),
    [("Show me how to pay an invoice.", True), ("An invoice is paid by transfer.", False)],
)
def test_the_answer_to_a_question_is_no_rewrite_of_it(rewrite, reply, is_kept):
    assert bool(rewrite(reply, "How is an invoice paid?")[0]) == is_kept
