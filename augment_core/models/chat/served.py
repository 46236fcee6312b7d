"""The back end that asks an OpenAI-compatible server."""

import json
import os
import re
import threading
from collections.abc import Callable, Sequence
from multiprocessing.pool import ThreadPool
from typing import Any
from urllib.parse import urlsplit

from augment_core.base.errors import Option, RunError, UsageError, excerpt, require
from augment_core.models.chat.spec import Finish, Reply, Request, without_thoughts

_AT_ONCE = 8
# Seconds between rounds of tries. Within a round, the openai package tries three times itself,
# and honours Retry-After. Rate limits are counted by the minute, so they get the longest wait.
_PAUSES = {"rate limit": (2, 10, 30, 30), "fault": (2, 8), "malformed": (0, 1, 1)}
_THINKING_TOKENS = 4000
# Any other reason, such as "abort", is the server's fault, and may leave half a sentence.
_FINISHES: dict[str, Finish] = {
    **dict.fromkeys(("stop", "stop_sequence", "end_turn", "eos", "eos_token"), "complete"),
    **dict.fromkeys(("length", "max_tokens"), "cut off"),
    "content_filter": "refused",
}
# What a server says when it turns a request down. The first three concern that request alone.
_FILTERED = re.compile(r"content.?(?:filter|policy)|invalid.?prompt")
_CAP_SPENT = re.compile(r"could not finish|(?:tokens?|output) limit was reached")
_TOO_LONG = re.compile(r"context.?(?:length|size|window)|too (?:long|large)")
_NO_SYSTEM_ROLE = re.compile(r"\bsystem\b|developer instruction|roles must alternate")
_SURROGATE = re.compile("[\ud800-\udfff]")


class _TryAgainError(Exception):
    def __init__(self, kind: str, message: str) -> None:
        self.pauses, self.message = _PAUSES[kind], message


def address_of(url: str) -> str:
    """The URL as messages show it: without a password or a query, which may be secret."""
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
    except ValueError:
        pass
    raise UsageError(Option("--llm-url"), " takes a whole URL, such as http://localhost:8080/v1.")


class ServedModel:
    def __init__(self, name: str, url: str, announce: Callable[[str], None]) -> None:
        self._openai = require("openai", "openai", Option("--llm-url"))
        self._name, self._address, self._announce = name, address_of(url), announce
        self._key = os.environ.get("OPENAI_API_KEY", "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise UsageError("OPENAI_API_KEY holds characters that no key has. Set it again.")
        # Local servers need no key, but the package wants one.
        self._client = self._openai.OpenAI(base_url=url, api_key=self._key or "none")
        self._stopping = threading.Event()
        self._has_answered = False
        self._told: set[str] = set()
        # What this server turns out to need.
        self._cap_name = "max_tokens"
        self._left_out: set[str] = set()
        self._takes_system_role = True
        self._thinks: bool | None = None  # unknown until a reply has come to its end

    def generate(self, requests: Sequence[Request], keep: Callable[[Request, Reply], None]) -> None:
        self._stopping.clear()
        failure = None
        try:
            with ThreadPool(_AT_ONCE) as pool:
                # The very first goes alone: a wrong key or name then costs one request.
                alone = 0 if self._has_answered else 1
                for part in (requests[:alone], requests[alone:]):
                    # After a failure, the replies on their way are paid for, so they are kept.
                    for request, outcome in pool.imap_unordered(self._outcome, part):
                        if isinstance(outcome, Reply):
                            self._has_answered = True
                            keep(request, outcome)
                        else:
                            failure = failure or outcome
        finally:
            self._stopping.set()
        if failure:
            raise failure

    def _outcome(self, request: Request) -> tuple[Request, Reply | RunError | None]:
        tries = 0
        while not self._stopping.is_set():
            try:
                return request, self._ask(request, with_room=bool(self._thinks))
            except _TryAgainError as trouble:
                if tries < len(trouble.pauses):
                    self._tell_once(f"Trying again: {trouble.message}")
                    self._stopping.wait(trouble.pauses[tries])
                    tries += 1
                    continue
                failure = RunError(f"Gave up after several tries: {trouble.message}")
            except RunError as error:
                failure = error
            self._stopping.set()
            return request, failure
        return request, None

    def _ask(self, request: Request, *, with_room: bool) -> Reply:
        """`with_room` raises the cap on tokens, for a model that thinks before it answers."""
        fields = self._fields(request, with_room)
        try:
            response = self._client.chat.completions.with_raw_response.create(**fields)
        except self._openai.APIStatusError as error:
            return self._after_error(request, fields, error, with_room)
        except self._openai.APITimeoutError:
            raise RunError(f"{self._address} did not answer in time.") from None
        except self._openai.APIConnectionError as error:
            raise self._unreachable(error.__cause__ or error) from None

        text, reason, thought = self._parse(response.content)
        finish = _FINISHES.get(reason)
        if thought or (finish == "complete" and self._thinks is None):
            self._thinks = thought
        # Thoughts that the chat template opened look like an answer until they end.
        if finish == "cut off" and not with_room and self._thinks is not False:
            return self._ask(request, with_room=True)
        if finish == "refused" or text != self._without_key(text):
            return Reply("", "refused")
        if not finish or not without_thoughts(text):
            what = "an unfinished" if without_thoughts(text) else "an empty"
            why = f"finish_reason {self._quoted(reason)}"
            return self._fault(f"{self._address} sent {what} reply, with {why}.")
        return Reply(text, finish)

    def _after_error(
        self, request: Request, fields: dict[str, Any], error: Any, with_room: bool
    ) -> Reply:
        """Go on without this one reply, or ask in the way that the server wants, or stop."""
        said = str(error.body or "").lower()
        if error.status_code in (400, 413, 422):
            if _FILTERED.search(said):
                return Reply("", "refused")
            if _CAP_SPENT.search(said) and not with_room:
                self._thinks = True
                return self._ask(request, with_room=True)
            if _CAP_SPENT.search(said) or _TOO_LONG.search(said):
                return self._fault(self._answer_in(error))
        if error.status_code in (400, 422, 500) and self._adapt(fields, said, error.status_code):
            return self._ask(request, with_room=with_room)
        # Not chained, since a server's error can quote the key.
        raise self._explained(error) from None

    def _fields(self, request: Request, with_room: bool) -> dict[str, Any]:
        fields = {
            "model": self._name,
            "messages": request.chat(system_role=self._takes_system_role),
            "seed": request.seed,
            "temperature": request.temperature,
            self._cap_name: request.max_tokens + (_THINKING_TOKENS if with_room else 0),
        }
        return {name: value for name, value in fields.items() if name not in self._left_out}

    def _adapt(self, fields: dict[str, Any], said: str, status: int) -> bool:
        """Rename or drop what the server refused. False if it named nothing that was sent."""
        # llama.cpp answers 500 when a model's chat template turns a role down.
        names_role = _NO_SYSTEM_ROLE.search(said) and (status != 500 or "role" in said)
        if names_role and fields["messages"][0]["role"] == "system":
            self._takes_system_role = False
            return True
        if status == 500:
            return False
        if "max_tokens" in fields and "max_tokens" in said:
            self._cap_name = "max_completion_tokens"
            return True
        refused = {name for name in ("temperature", "seed") if name in fields and name in said}
        self._left_out |= refused
        return bool(refused)

    def _parse(self, body: bytes) -> tuple[str, str, bool]:
        """A reply's text, why it ended, and whether thinking took a share of its tokens."""
        sent = body.decode(errors="replace")
        try:
            choice = json.loads(sent)["choices"][0]  # orjson refuses a lone surrogate
            message = choice["message"]
            content = message.get("content") or ""
            if isinstance(content, list):
                content = "".join(part["text"] for part in content if part["type"] == "text")
            text = _SURROGATE.sub("\ufffd", content).strip()
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise _TryAgainError(
                "malformed",
                f"{self._address} sent a malformed reply, which is no chat completion: "
                f"{self._quoted(sent)}.",
            ) from None
        reason = "content_filter" if message.get("refusal") else choice.get("finish_reason")
        reasoning = message.get("reasoning_content") or message.get("reasoning")
        is_spent = not text and reason == "length"
        thought = bool(reasoning) or is_spent or text != without_thoughts(text)
        return text, str(reason).lower(), thought

    def _fault(self, what: str) -> Reply:
        self._tell_once(f"{what} Such replies are not stored, so the next run asks again.")
        return Reply("", "server fault")

    def _tell_once(self, trouble: str) -> None:
        kind = re.sub(r"\d+", "", trouble)  # a count of tokens makes it no other trouble
        if kind not in self._told:
            self._told.add(kind)
            self._announce(trouble)

    def _unreachable(self, cause: BaseException) -> Exception:
        if self._has_answered or type(cause).__name__ != "ConnectError":
            lost = f"the connection to {self._address} was lost: {self._quoted(cause)}."
            return _TryAgainError("fault", f"{lost} The server's log may say why.")
        return RunError(
            f"Cannot reach {self._address}: {self._quoted(cause)}. Start the server, or correct ",
            Option("--llm-url"),
            ".",
        )

    def _answer_in(self, error: Any) -> str:
        body = error.body
        said = self._quoted(body.get("message", body) if isinstance(body, dict) else body)
        return f"{self._address} answered {error.status_code}, {said}."

    def _explained(self, error: Any) -> Exception:
        status, answer = error.status_code, self._answer_in(error)
        if status in (401, 403):
            cause = "The server refused the key" if self._key else "The server wants a key"
            return RunError(f"{cause}: {answer} Set OPENAI_API_KEY to a key that it takes.")
        if status == 404:
            return RunError(
                f"The model {self._name!r} was not found: {answer} Check ",
                Option("--llm"),
                ", and ",
                Option("--llm-url"),
                ", which for most servers ends in /v1.",
            )
        if "insufficient_quota" in str(error.body):
            return RunError(f"The account's quota is used up: {answer}")
        if status == 429:
            return _TryAgainError("rate limit", f"the rate limit is reached. {answer}")
        if status >= 500:
            return _TryAgainError("fault", answer)
        return RunError(f"The request for {self._name!r} was refused: {answer}")

    def _quoted(self, said: object) -> str:
        return excerpt(self._without_key(str(said)), 200)

    def _without_key(self, text: str) -> str:
        # Local servers take any word for a key, such as "ollama", and a reply may use that word.
        is_placeholder = len(self._key) < 6 or (self._key.isalpha() and len(self._key) < 12)
        return text if is_placeholder else text.replace(self._key, "[key]")
