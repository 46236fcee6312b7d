"""A chat model behind the cache. The back end starts only when a reply is missing."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

from augment_core.base.errors import Message, RunError, TextmosaicError, plural
from augment_core.base.progress import Progress
from augment_core.models.cache import Cache, key_of
from augment_core.models.chat.local import LocalModel
from augment_core.models.chat.served import ServedModel
from augment_core.models.chat.spec import Backend, Reply, Request, without_thoughts
from augment_core.models.pretrained import identify

Entry = dict[str, Any]


def _is_whole(reply: Reply) -> bool:
    return reply.finish == "complete" and bool(reply.text)


class ChatModel:
    def __init__(self, name: str, url: str | None, progress: Progress) -> None:
        # The URL is no part of a key: ports change, and ranks may each have their own server.
        self.identity = name if url else identify(name).name
        self._name, self._url = name, url
        self._progress = progress
        self._cache = Cache(None if url else name)

    def replies(
        self, requests: Sequence[Request], is_usable: Callable[[Reply], bool] = _is_whole
    ) -> list[Reply]:
        """The reply to each request, from the cache if it is there.

        An entry without the mark `from_model` may hold a server's fault. Unless its reply
        `is_usable`, the server is asked again.
        """
        keys = {request: key_of([self.identity, request._asdict()]) for request in requests}

        def look_up() -> tuple[dict[Request, Entry], list[Request]]:
            entries = {one: entry for one, key in keys.items() if (entry := self._cache.get(key))}
            settled = {
                one
                for one, entry in entries.items()
                if entry.get("from_model") or not self._url or is_usable(_reply(entry))
            }
            return entries, [one for one in keys if one not in settled]

        entries, unsettled = look_up()
        if unsettled:
            # Of several ranks with the same requests, one asks while the others wait.
            with self._cache.locked(key_of(list(keys.values()))):
                entries, unsettled = look_up()
                if unsettled:
                    self._ask(unsettled, keys, entries)
        return [_reply(entries[request]) for request in requests]

    def _ask(
        self, requests: list[Request], keys: dict[Request, str], entries: dict[Request, Entry]
    ) -> None:
        """Add the replies to `entries` as they arrive."""
        stored = len(keys) - len(requests)

        def keep(request: Request, reply: Reply) -> None:
            nonlocal stored
            entry = {"model": self.identity, **reply._asdict(), "from_model": True}
            if reply.finish != "server fault":
                entry = self._cache.keep(keys[request], entry, replacing=entries.get(request))
                stored += 1
            entries[request] = entry
            self._progress.advance(1)

        only_again = len(entries) == len(keys)
        cached = f" The cache holds the replies to {stored:,} more." if stored else ""
        self._progress.announce(
            f"Sending {plural(len(requests), 'request')} to {self.identity}.{cached}"
        )
        try:
            backend = self._backend
            self._progress.start(len(requests))
            backend.generate(requests, keep)
        except TextmosaicError as error:
            if only_again:  # a full cache must serve with no server
                self._progress.announce(Message(error, " The stored replies are used instead."))
            elif stored and isinstance(error, RunError):
                raise RunError(
                    error,
                    f" {stored:,} of {len(keys):,} replies are kept in the cache: "
                    "run again to go on from there.",
                ) from None
            else:
                raise

    @cached_property
    def _backend(self) -> Backend:
        if self._url:
            return ServedModel(self._name, self._url, self._progress.announce)
        return LocalModel(self._name)


def _reply(entry: Entry) -> Reply:
    """The cache holds a reply as it came, with any thoughts."""
    return Reply(without_thoughts(entry["text"]), entry["finish"])
