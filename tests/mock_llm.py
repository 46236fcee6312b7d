"""An OpenAI-compatible endpoint on loopback that behaves, or misbehaves as real ones do."""

import json
import random
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import pytest

FILLERS = ("indeed", "anyway", "perhaps", "however", "really", "again", "also", "still")
NEW_NAME = "Zorblax"
HANG_UP = object()  # in place of a reply, it closes the connection


class Asked(NamedTuple):
    """A request, taken apart."""

    kind: str  # rewrite, question, ask, sentence or names
    text: str  # for names, the type
    keep: list
    seed: int

    @property
    def filler(self):
        return " ".join(random.Random(self.seed).sample(FILLERS, 2))


def take_apart(body):
    instruction, message = body["messages"][0]["content"], body["messages"][-1]["content"]
    seed = body.get("seed", 0)
    if message.startswith("Type: "):
        kind, examples = message.removeprefix("Type: ").split("\nExamples: ")
        return Asked("names", json.loads(kind), json.loads(f"[{examples}]"), seed)
    keep = []
    if message.startswith("Keep: "):
        listed, message = message.removeprefix("Keep: ").split("\n", 1)
        keep = json.loads(f"[{listed}]")
    openings = {"Rewrite": "rewrite", "The text is a": "question", "Copy one": "ask"}
    kind = next((openings[key] for key in openings if instruction.startswith(key)), "sentence")
    return Asked(kind, message.removeprefix("Text: "), keep, seed)


def behave(asked):
    """A reply that should pass every check."""
    draws = random.Random(asked.seed)
    if asked.kind == "names":
        syllables = ["".join(draws.choices("bdklmnr", k=4)) for _ in range(15)]
        return "\n".join(f"{n}. Va{one}a {asked.text.title()}o" for n, one in enumerate(syllables))
    if asked.kind == "ask":
        words = [word.strip(".,") for word in asked.text.split()]
        unique = [word for word in words if words.count(word) == 1 and word not in FILLERS]
        return f"Answer: {draws.choice(unique or words)}\nQuestion: which {asked.filler}?"
    if asked.kind == "sentence":
        return f"it was {asked.filler} so."
    return f"{asked.filler} {asked.text}"


def completion(content, finish="stop", **more):
    message = {"role": "assistant", "content": content, **more}
    return 200, {"choices": [{"index": 0, "message": message, "finish_reason": finish}]}


def error(status, message, **more):
    return status, {"error": {"message": message, **more}}


def _with_kept(change):
    def reply(asked):
        first = asked.keep[0] if asked.keep else asked.text
        return behave(asked).replace(first, change(first))

    return reply


def _reordered(asked):
    kept = asked.keep[::-1] or asked.text.split()[::-1]
    return f"{asked.filler} {' and '.join(kept)}" if asked.kind == "rewrite" else behave(asked)


MISBEHAVIOURS = {
    "loses": _with_kept(lambda string: "it"),
    "doubles": _with_kept(lambda string: f"{string} and {string}"),
    "changes case": _with_kept(str.swapcase),
    "glues": _with_kept(lambda string: f"{string}ish"),
    "accents": _with_kept(lambda string: f"{string}\u0301"),
    "new name": lambda asked: behave(asked).replace(asked.filler, f"with {NEW_NAME}"),
    "opens with a name": lambda asked: behave(asked).replace(asked.filler, NEW_NAME),
    "copies": lambda asked: asked.text,
    "cut off": lambda asked: completion(behave(asked), "length"),
    "filtered": lambda asked: completion(behave(asked), "content_filter"),
    "empty": lambda asked: " \n",
    "null": lambda asked: completion(None),
    "declines": lambda asked: "I am sorry, but I cannot help with that.",
    "escapes": lambda asked: behave(asked) + "\x1b[2J",
    "too long": lambda asked: error(400, "This exceeds the maximum context length."),
    "wrong answer": lambda asked: "Question: which one?\nAnswer: nowhere to be found",
}
DRESSED_UP = {
    "thinks": lambda asked: f"<think>{NEW_NAME}?</think>\n{behave(asked)}",
    "thinks with no opening": lambda asked: f"{NEW_NAME}?</think>{behave(asked)}",
    "announces": lambda asked: f"Sure, here is the text:\n\n{behave(asked)}",
    "quotes": lambda asked: f"“{behave(asked)}”",
}


def anything(asked):
    """Half of the replies are good ones; the others take turns at every misbehaviour."""
    draws = random.Random(asked.seed)
    good = [behave, _reordered, *DRESSED_UP.values()]
    return draws.choice(good if draws.random() < 0.5 else list(MISBEHAVIOURS.values()))(asked)


class MockServer(ThreadingHTTPServer):
    """`write` gives a reply's text, or a status and a body. `intercept` can answer before it."""

    request_queue_size = 64

    def __init__(self, write=behave):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.write, self.intercept = write, lambda body, number: None
        self.bodies, self.keys = [], []
        self.lock = threading.Lock()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.flags = ["--llm", "mock", "--llm-url", self.url]
        self.options = {"llm": "mock", "llm_url": self.url}
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, address):
        """A killed client leaves broken connections behind."""


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with self.server.lock:
            number = len(self.server.bodies)
            self.server.bodies.append(body)
            self.server.keys.append(self.headers["Authorization"])
        made = self.server.intercept(body, number) or self.server.write(take_apart(body))
        if made is HANG_UP:
            return
        status, content = completion(made) if isinstance(made, str) else made
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.send_header("Retry-After", "0.01")
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def reply_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TEXTMOSAIC_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    return tmp_path / "cache"


@pytest.fixture
def llm(reply_cache, monkeypatch):
    """A well-behaved server, an empty cache, and no waiting between tries."""
    from augment_core.models.chat import served

    for kind, pauses in served._PAUSES.items():
        monkeypatch.setitem(served._PAUSES, kind, [0] * len(pauses))
    server = MockServer()
    yield server
    server.stop()
