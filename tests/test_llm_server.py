"""Asking a server: its faults, the key, and the cache of replies."""

import json
import subprocess
import threading

import pytest

import textmosaic
from mock_llm import HANG_UP, behave, completion, error, llm, reply_cache, take_apart  # noqa: F401
from support import COMMAND, SAMPLES, files_in, run_process
from textmosaic.display.terminal import set_quiet

# ruff: noqa: F811

KEY = "sk-test-4f9a8b7c6d5e"
REWRITE = [
    "augment",
    SAMPLES / "ner.conll",
    "--task",
    "ner",
    "--method",
    "rewrite:k=2",
    "--sample",
    10,
]
REQUESTS = 20


@pytest.fixture
def rewrite(cli, llm):
    return lambda *more: cli(*REWRITE, *llm.flags, *more)


def said(result):
    return " ".join(result.err.split())


def test_a_rerun_needs_no_server_and_gives_the_same_bytes(cli, rewrite, llm, tmp_path):
    first = rewrite("--epochs", 2, "-o", f"{tmp_path}/a/")
    assert f"Sending {REQUESTS} requests to mock" in said(first)
    assert len(llm.bodies) == len({body["seed"] for body in llm.bodies}) == REQUESTS
    llm.stop()
    again = rewrite("--epochs", 2, "--workers", 2, "-o", f"{tmp_path}/b/")
    no_url = cli(*REWRITE, "--llm", "mock", "--epochs", 2, "-o", f"{tmp_path}/c/")
    assert (first.code, again.code, no_url.code) == (0, 0, 0)
    assert "Sending" not in again.err
    assert files_in(tmp_path / "a") == files_in(tmp_path / "b") == files_in(tmp_path / "c")


def test_the_manifest_and_the_card_name_the_model(rewrite, llm, tmp_path):
    llm.write = lambda asked: asked.text if asked.seed % 2 else behave(asked)
    assert rewrite("-o", f"{tmp_path}/out/").code == 0
    (step,) = json.loads((tmp_path / "out/manifest.json").read_text())["settings"]["model_steps"]
    copies = sum(body["seed"] % 2 for body in llm.bodies)
    assert (step["model"], step["rejected"]["copies its source"]) == ("mock", copies)
    assert step["accepted"] + sum(step["rejected"].values()) == REQUESTS
    card = (tmp_path / "out/README.md").read_text()
    assert "mock" in card and "model_written" in card


def test_a_larger_k_or_another_seed_pays_only_for_what_is_new(llm):
    for k, seed in ((1, 1), (1, 2), (3, 3)):
        method, rows = f"rewrite:k={k}", [{"text": "It is late.", "label": 0}]
        textmosaic.augment(rows, task="classification", method=method, seed=seed, **llm.options)
        assert len(llm.bodies) == k


def test_preview_asks_only_for_the_rows_that_it_shows(cli, rewrite, llm):
    shown = cli("preview", *REWRITE[1:], *llm.flags, "--rows", 2)
    assert (shown.code, len(llm.bodies)) == (0, 4)
    for row in rewrite().rows[:2]:
        assert " ".join(row["tokens"][:2]) in shown.out
    assert len(llm.bodies) == REQUESTS


def test_the_api_tells_the_number_of_requests_unless_all_are_cached(llm, capsys):
    set_quiet(False)  # an earlier test may have run a command with -q in this process

    def told():
        given = {"task": "ner", "method": "rewrite:k=2", "sample": 10, **llm.options}
        textmosaic.augment(SAMPLES / "ner.conll", **given)
        return capsys.readouterr()

    assert told() == ("", f"Sending {REQUESTS} requests to mock.\n")
    assert told() == ("", "")


def test_requests_run_at_the_same_time(rewrite, llm):
    together = threading.Barrier(4, timeout=20)
    llm.intercept = lambda body, number: 1 <= number <= 4 and together.wait() is None
    assert rewrite().code == 0
    assert not together.broken


@pytest.mark.parametrize(
    "fault",
    [
        error(429, "Slow down"),
        error(503, "Loading model"),
        (200, b"<html>gateway</html>"),
        (200, {"choices": []}),
        completion(["not", "text"]),
        HANG_UP,
    ],
)
def test_a_passing_fault_is_tried_again(rewrite, llm, fault):
    llm.intercept = lambda body, number: fault if number < 3 or number == 9 else None
    assert "20 replies passed" in said(result := rewrite())
    assert all(row["model_written"] for row in result.rows)


@pytest.mark.parametrize(
    ("fault", "message", "most_requests"),
    [
        (error(401, f"Incorrect API key provided: {KEY}"), "refused the key", 1),
        (error(404, "No such model"), "The model 'mock' was not found", 1),
        (error(400, "Bad model \x1b[2J"), "was refused", 1),
        (error(429, "Pay up", code="insufficient_quota"), "quota is used up", 3),
        (error(429, "Slow down"), "rate limit", 15),
        (error(500, "Oops"), "answered 500", 9),
        ((200, f"<html>{KEY}".encode()), "malformed reply", 4),
    ],
)
def test_a_lasting_fault_is_explained(rewrite, llm, monkeypatch, fault, message, most_requests):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    llm.intercept = lambda body, number: fault
    result = rewrite()
    assert (result.code, result.out) == (1, "")
    assert message in said(result)
    assert KEY not in result.err and "\x1b" not in result.err
    assert len(llm.bodies) <= most_requests


def test_a_dead_server_is_named_without_its_password(cli, llm):
    llm.stop()
    result = cli(*REWRITE, "--llm", "mock", "--llm-url", llm.url.replace("//", "//me:hunter2@"))
    assert result.code == 1
    assert f"Cannot reach {llm.url}" in said(result)
    assert "hunter2" not in result.err


def test_half_a_url_is_refused(cli, llm):
    result = cli(*REWRITE, "--llm", "mock", "--llm-url", llm.url.removeprefix("http://"))
    assert result.code == 2
    assert "whole URL" in result.err


def test_the_key_reaches_only_the_server(rewrite, llm, monkeypatch, tmp_path):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    llm.intercept = lambda body, number: f"Your key is {KEY}" if number == 3 else None
    result = rewrite("-o", f"{tmp_path}/out/")
    assert set(llm.keys) == {f"Bearer {KEY}"}
    stored = b"".join(filter(None, files_in(tmp_path).values()))
    assert result.code == 0
    assert KEY.encode() not in stored and llm.url.encode() not in stored


def test_replies_from_before_a_failure_are_not_paid_for_again(rewrite, llm):
    llm.intercept = lambda body, number: error(401, "Expired") if number >= 12 else None
    assert "12 of 20 replies are kept" in said(rewrite())
    llm.intercept, llm.bodies = lambda body, number: None, []
    assert rewrite().code == 0
    assert len(llm.bodies) == 8


def test_a_killed_run_resumes(rewrite, llm, reply_cache):
    release, stalled = threading.Event(), threading.Barrier(9, timeout=120)

    def stall(body, number):
        if 5 <= number < 13:
            stalled.wait()
            release.wait()

    llm.intercept = stall
    with subprocess.Popen([*COMMAND, *map(str, REWRITE), *llm.flags]) as process:
        stalled.wait()
        while len(list(reply_cache.rglob("*.json"))) < 5 and process.poll() is None:
            release.wait(0.02)
        process.kill()
    release.set()
    assert "Sending 15 requests to mock. The cache holds the replies to 5 more" in said(rewrite())


def test_ranks_that_start_together_ask_once_and_agree(llm):
    # This server never answers alike.
    llm.intercept = lambda body, number: f"{'so ' * (number + 1)} {take_apart(body).text}"
    results = []
    ranks = [
        threading.Thread(target=lambda: results.append(run_process(*REWRITE, *llm.flags)))
        for _ in range(2)
    ]
    for rank in ranks:
        rank.start()
    for rank in ranks:
        rank.join()
    assert results[0].rows == results[1].rows
    assert len(llm.bodies) == REQUESTS


def test_a_reasoning_model_gets_the_fields_and_the_room_that_it_needs(rewrite, llm):
    def reason(body, number):
        for field in ("max_tokens", "temperature"):
            if field in body:
                return error(400, f"Unsupported parameter: '{field}'")
        return completion(None, "length") if body["max_completion_tokens"] < 1000 else None

    llm.intercept = reason
    assert all(row["model_written"] for row in rewrite().rows)
    assert len(llm.bodies) == REQUESTS + 3


def test_a_damaged_entry_is_asked_for_again(rewrite, llm, reply_cache):
    rows = rewrite().rows
    next(reply_cache.rglob("*.json")).write_text('{"text": "cu')
    assert rewrite().rows == rows
    assert len(llm.bodies) == REQUESTS + 1


def test_a_cache_that_cannot_be_written_stops_the_run_before_it_pays(rewrite, llm, reply_cache):
    reply_cache.write_text("a file")
    result = rewrite()
    assert (result.code, llm.bodies) == (1, [])
    assert "TEXTMOSAIC_CACHE" in result.err


def test_a_connection_that_drops_is_not_taken_for_a_stopped_server(rewrite, llm):
    llm.intercept = lambda body, number: HANG_UP if number >= 5 else None
    result = rewrite()
    assert result.code == 1
    assert "was lost" in said(result) and "5 of 20 replies are kept" in said(result)
    assert "Start the server" not in said(result)


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (error(400, "the request exceeds the available context size"), "available context size"),
        (completion(""), "an empty reply"),
        (completion("so the report", "abort"), "'abort'"),
        (completion("so the report", "error"), "'error'"),
        (completion("so the report", None), "unfinished"),
        (completion("<think>Hm", "length"), "'length'"),
    ],
)
def test_a_server_s_fault_is_shown_and_not_stored(rewrite, llm, reply_cache, fault, words):
    llm.intercept = lambda body, number: fault
    result = rewrite()
    assert said(result).count(words) == 1
    assert "Rejected: server fault (20)" in said(result)
    assert not list(reply_cache.rglob("*.json"))
    llm.intercept = lambda body, number: None
    assert "20 of 20 replies passed" in said(rewrite())


@pytest.mark.parametrize(
    ("text", "finish"), [("", "refused"), ("", "complete"), ("Let me think", "cut off")]
)
def test_a_fault_that_a_release_stored_is_asked_again(cli, rewrite, llm, reply_cache, text, finish):
    def spoil():
        entry = {"model": "mock", "text": text, "finish": finish}
        min(reply_cache.rglob("*.json")).write_text(json.dumps(entry))

    rows = rewrite().rows
    spoil()
    assert rewrite().rows == rewrite().rows == rows
    assert len(llm.bodies) == REQUESTS + 1
    spoil()
    llm.stop()
    for result in (rewrite(), cli(*REWRITE, "--llm", "mock")):
        assert (result.code, "19 of 20 replies passed" in said(result)) == (0, True)


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (error(400, "Flagged by our usage policy", code="invalid_prompt"), "refused"),
        (completion(None, refusal="No."), "refused"),
        (completion("so \ud83d it"), "broken characters"),
        (completion("so so so so", "length"), "cut off"),
    ],
)
def test_one_text_that_gets_no_answer_is_counted_and_asked_once(rewrite, llm, answer, reason):
    llm.intercept = lambda body, number: answer if number == 4 else None
    for _ in range(2):
        assert f"19 of 20 replies passed the checks. Rejected: {reason} (1)" in said(rewrite())
    assert len(llm.bodies) == REQUESTS


@pytest.mark.parametrize(
    "out_of_room",
    [
        completion("The user wants me to", "length"),
        error(400, "Could not finish the message because max_tokens was reached."),
    ],
)
def test_hidden_thoughts_get_more_room(rewrite, llm, out_of_room):
    llm.intercept = lambda body, number: out_of_room if body["max_tokens"] < 1000 else None
    llm.write = lambda asked: f"The user wants me to think.</think>{behave(asked)}"
    assert "20 of 20 replies passed" in said(rewrite())
    assert len(llm.bodies) == REQUESTS + 1


@pytest.mark.parametrize("status", [400, 500])
def test_a_model_without_a_system_role_gets_the_instruction_from_the_user(rewrite, llm, status):
    refusal = error(status, "System role not supported")
    llm.intercept = lambda body, number: body["messages"][0]["role"] == "system" and refusal
    assert "20 of 20 replies passed" in said(rewrite())
    assert llm.bodies[-1]["messages"][0]["content"].startswith("Rewrite the text")
