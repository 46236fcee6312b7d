"""The back end that asks an OpenAI-compatible server."""

import os
import threading
from collections.abc import Callable, Sequence
from multiprocessing.pool import ThreadPool
from typing import Any
from urllib.parse import urlsplit

import orjson

from augment_core.base.errors import RunError, UsageError, excerpt, require
from augment_core.models.chat.spec import Finish, Reply, Request

_AT_ONCE = 8
# Seconds between rounds of tries. Within a round, the openai package tries three times itself,
# and honours Retry-After. Rate limits are counted by the minute, so they get the longest wait.
_PAUSES = {"rate limit": (2, 10, 30, 30), "fault": (2, 8), "malformed": (0, 1, 1)}
_THINKING_TOKENS = 4000
_FINISHES: dict[str, Finish] = {"length": "cut off", "content_filter": "refused"}
# A 400 with one of these is about one example, so the other requests can go on.
_ABOUT_THE_TEXT = ("context length", "context_length", "context size", "content_filter")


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
    raise UsageError("--llm-url takes a whole URL, such as http://localhost:8080/v1.")


class ServedModel:
    def __init__(self, name: str, url: str, announce: Callable[[str], None]) -> None:
        self._openai = require("openai", "openai", "--llm-url")
        self._name, self._address, self._announce = name, address_of(url), announce
        self._key = os.environ.get("OPENAI_API_KEY", "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise UsageError("OPENAI_API_KEY holds characters that no key has. Set it again.")
        # Local servers need no key, but the package wants one.
        self._client = self._openai.OpenAI(base_url=url, api_key=self._key or "none")
        self._stopping = threading.Event()
        self._has_answered, self._last_trouble = False, ""
        # What this server turns out to need.
        self._cap_name = "max_tokens"
        self._left_out: set[str] = set()
        self._thinks = False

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
                return request, self._ask(request)
            except _TryAgainError as trouble:
                if tries < len(trouble.pauses):
                    if trouble.message != self._last_trouble:
                        self._last_trouble = trouble.message
                        self._announce(f"Trying again: {trouble.message}")
                    self._stopping.wait(trouble.pauses[tries])
                    tries += 1
                    continue
                failure = RunError(f"Gave up after several tries: {trouble.message}")
            except RunError as error:
                failure = error
            self._stopping.set()
            return request, failure
        return request, None

    def _ask(self, request: Request) -> Reply:
        fields, had_room = self._fields(request), self._thinks
        try:
            response = self._client.chat.completions.with_raw_response.create(**fields)
        except self._openai.APIStatusError as error:
            said = str(error.body or "").lower()
            if error.status_code in (400, 413, 422):
                if any(sign in said for sign in _ABOUT_THE_TEXT):
                    return Reply("", "refused")
                if self._adapt(fields, said):
                    return self._ask(request)
            # Not chained, since a server's error can quote the key.
            raise self._explained(error) from None
        except self._openai.APITimeoutError:
            raise RunError(f"{self._address} did not answer in time.") from None
        except self._openai.APIConnectionError as error:
            raise RunError(
                f"Cannot reach {self._address}: {self._quoted(error.__cause__ or error)}. "
                "Start the server, or correct --llm-url."
            ) from None
        reply, thought = self._parse(response.content)
        if reply.finish == "cut off" and thought and not had_room:
            self._thinks = True
            return self._ask(request)
        return reply

    def _fields(self, request: Request) -> dict[str, Any]:
        fields = {
            "model": self._name,
            "messages": request.chat,
            "seed": request.seed,
            "temperature": request.temperature,
            self._cap_name: request.max_tokens + (_THINKING_TOKENS if self._thinks else 0),
        }
        return {name: value for name, value in fields.items() if name not in self._left_out}

    def _adapt(self, fields: dict[str, Any], said: str) -> bool:
        """Rename or drop a field that the server refused. False if it named none."""
        if "max_tokens" in fields and "max_tokens" in said:
            self._cap_name = "max_completion_tokens"
            return True
        refused = {name for name in ("temperature", "seed") if name in fields and name in said}
        self._left_out |= refused
        return bool(refused)

    def _parse(self, body: bytes) -> tuple[Reply, bool]:
        """The reply, and whether thinking took a share of its tokens."""
        try:
            choice = orjson.loads(body)["choices"][0]
            message = choice["message"]
            text = (message.get("content") or "").strip()
            finish = _FINISHES.get(choice.get("finish_reason"), "complete")
        except (ValueError, LookupError, TypeError, AttributeError):
            raise _TryAgainError(
                "malformed",
                f"{self._address} sent a malformed reply, which is no chat completion: "
                f"{self._quoted(body.decode(errors='replace'))}.",
            ) from None
        if message.get("refusal") or text != self._without_key(text):
            return Reply("", "refused"), False
        reasoning = message.get("reasoning_content") or message.get("reasoning")
        return Reply(text, finish), bool(reasoning) or not text or "<think>" in text

    def _explained(self, error: Any) -> Exception:
        status, body = error.status_code, error.body
        said = self._quoted(body.get("message", body) if isinstance(body, dict) else body)
        answer = f"{self._address} answered {status}, {said}."
        if status in (401, 403):
            cause = "The server refused the key" if self._key else "The server wants a key"
            return RunError(f"{cause}: {answer} Set OPENAI_API_KEY to a key that it takes.")
        if status == 404:
            return RunError(
                f"The model {self._name!r} was not found: {answer} "
                "Check --llm, and --llm-url, which for most servers ends in /v1."
            )
        if "insufficient_quota" in str(body):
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
