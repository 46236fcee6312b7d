"""Real models in this process, and replies that a real server once gave."""

import json
import shutil

import pytest

import textmosaic
from checks import entities
from mock_llm import llm, reply_cache  # noqa: F401
from support import ROOT, SAMPLES, needs_hub, qa_row
from tiny_models import build_tiny_models

# ruff: noqa: F811

pytestmark = pytest.mark.usefixtures("reply_cache")
STORED = ROOT / "tests/stored"
CHAT = "HuggingFaceTB/SmolLM2-135M-Instruct"
MASKED = "distilbert/distilbert-base-uncased"
ANSWERING = "distilbert/distilbert-base-cased-distilled-squad"
STORED_RUNS = json.loads((STORED / "replies-1.json").read_text())


@pytest.mark.parametrize("run", STORED_RUNS, ids=lambda run: f"{run['task']} {run['method']}")
def test_a_released_cache_gives_its_rows_with_no_model(reply_cache, monkeypatch, run):
    shutil.copytree(STORED / "replies-1", reply_cache / "replies-1")
    monkeypatch.setattr("augment_core.models.pretrained.require", None)
    options = {key: run[key] for key in run if key not in ("file", "rows")}
    assert textmosaic.augment(SAMPLES / run["file"], shuffle=False, **options) == run["rows"]


def test_the_page_shows_rows_of_those_runs():
    page = (ROOT / "docs/language-models.md").read_text(encoding="utf-8")
    table = page.split("## Examples")[1].split("##")[0]
    shown = [line.split(" | ")[2] for line in table.splitlines() if line.startswith("| `")]
    rows = [row for run in STORED_RUNS for row in run["rows"] if row["model_written"]]
    texts = "\n".join(
        " ".join(row.get("tokens") or [row.get(key, "") for key in ("text", "question", "context")])
        for row in rows
    )
    assert len(shown) == 4
    for cell in shown:
        assert cell.strip(" |").split(" → ")[0].replace("**", "") in texts


@needs_hub
def test_a_masked_model_grows_whole_names_of_the_right_type(tmp_path):
    saved = tmp_path / "names.json"
    method = f"new-names:alpha=1,k=20,types=LOC,model={MASKED},save={saved}"
    rows = textmosaic.augment(SAMPLES / "ner.conll", task="ner", method=method, epochs=2)
    places = json.loads(saved.read_text())["LOC"]
    assert len(places) >= 15
    assert all(word.isalpha() and word.istitle() for name in places for word in name.split())
    assert {"London", "Berlin", "Stockholm", "Sweden", "Bolivia", "Brazil", "Oslo"} & set(places)
    used = {" ".join(words) for row in rows for _, words in entities(row)}
    assert len(used & set(places)) >= 5


@needs_hub
def test_a_chat_model_in_this_process_samples_by_each_request_s_seed(reply_cache):
    def replies(count):
        rows = [{"text": "My parcel is late.", "label": 0}, {"text": "Hello there", "label": 1}]
        textmosaic.augment(rows[:count], task="classification", method="rewrite:k=2", llm=CHAT)
        stored = {path.name: json.loads(path.read_text()) for path in reply_cache.rglob("*.json")}
        shutil.rmtree(reply_cache)
        return stored

    alone, together = replies(1), replies(2)
    assert len(together) == 4
    assert alone.items() <= together.items()
    assert any(reply["finish"] == "complete" and reply["text"] for reply in together.values())


@needs_hub
def test_the_round_trip_turns_down_a_question_with_a_wrong_answer(llm):
    context = "Ada was born in London. She wrote her notes in 1843."
    answers = ["1843", "London"]
    llm.intercept = lambda body, number: f"Answer: {answers[number]}\nQuestion: When did Ada write?"
    method = f"ask:k=2,check={ANSWERING}"
    with pytest.warns(textmosaic.TextmosaicWarning, match=r"fails the round trip \(1\)"):
        rows = textmosaic.augment(
            [qa_row(0, context, "Ada")], task="qa", method=method, epochs=6, **llm.options
        )
    assert {row["answers"]["text"][0] for row in rows if row["model_written"]} == {"1843"}


@needs_hub
@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"method": f"ask:check={MASKED}"}, "no trained QuestionAnswering head"),
        ({"method": "ask", "llm": MASKED, "llm_url": None}, "cannot be loaded"),
    ],
)
def test_a_model_of_another_kind_is_refused(llm, options, said):
    rows = [qa_row(0, "Ada was born here.", "Ada")]
    with pytest.raises(textmosaic.RunError, match=said):
        textmosaic.augment(rows, task="qa", **llm.options | options)


def test_a_model_s_own_repetition_penalty_is_not_used(tmp_path, reply_cache):
    transformers = pytest.importorskip("transformers")
    pytest.importorskip("torch")
    folder = build_tiny_models(tmp_path) / "t5"

    def replies():
        rows = [{"text": "The bees chew it until it is soft.", "label": 0}]
        textmosaic.augment(rows, task="classification", method="rewrite:k=2", llm=str(folder))
        texts = sorted(json.loads(path.read_text())["text"] for path in reply_cache.rglob("*.json"))
        shutil.rmtree(reply_cache)
        return texts

    plain = replies()
    own = transformers.GenerationConfig.from_pretrained(folder)
    own.update(repetition_penalty=50.0, no_repeat_ngram_size=1)
    own.save_pretrained(folder)
    assert replies() == plain and any(plain)


def test_replies_of_another_hub_revision_are_not_reused(monkeypatch, tmp_path):
    from augment_core.models.cache import Cache

    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))

    def download(commit):
        repo = tmp_path / "hub/models--some--model"
        for path, text in ((f"snapshots/{commit}/config.json", "{}"), ("refs/main", commit)):
            (repo / path).parent.mkdir(parents=True, exist_ok=True)
            (repo / path).write_text(text)

    download("a" * 40)
    Cache("some/model").keep("key", {"text": "first"})
    assert Cache("some/model").get("key")["text"] == "first"
    download("b" * 40)
    assert Cache("some/model").get("key") is None
    shutil.rmtree(tmp_path / "hub")
    assert Cache("some/model").get("key")["text"] == "first"  # a rerun needs no model
