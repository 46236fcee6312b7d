"""A chat model behind the cache. The back end starts only when a reply is missing."""

from collections.abc import Sequence
from typing import Any

from augment_core.base.errors import RunError, plural
from augment_core.base.progress import Progress
from augment_core.models.cache import Cache, key_of
from augment_core.models.chat.local import LocalModel
from augment_core.models.chat.served import ServedModel
from augment_core.models.chat.spec import Backend, Reply, Request
from augment_core.models.pretrained import identity


class ChatModel:
    def __init__(self, name: str, url: str | None, progress: Progress) -> None:
        # The URL is no part of a key: ports change, and ranks may each have their own server.
        self.identity = name if url else identity(name)
        self._name, self._url = name, url
        self._progress = progress
        self._cache = Cache()
        self._backend: Backend | None = None

    def replies(self, requests: Sequence[Request]) -> list[Reply]:
        keys = {request: key_of([self.identity, request._asdict()]) for request in requests}
        found = self._stored(keys)
        if len(found) < len(keys):
            # Of several ranks with the same requests, one asks while the others wait.
            with self._cache.locked(key_of(list(keys.values()))):
                found = self._stored(keys)
                if len(found) < len(keys):
                    self._ask(keys, found)
        return [found[request] for request in requests]

    def _stored(self, keys: dict[Request, str]) -> dict[Request, Reply]:
        entries = {request: self._cache.get(key) for request, key in keys.items()}
        return {request: _reply(entry) for request, entry in entries.items() if entry}

    def _ask(self, keys: dict[Request, str], found: dict[Request, Reply]) -> None:
        def keep(request: Request, reply: Reply) -> None:
            entry = {"model": self.identity, **reply._asdict()}
            found[request] = _reply(self._cache.keep(keys[request], entry))
            self._progress.advance(1)

        missing = [request for request in keys if request not in found]
        cached = f" The cache holds the replies to {len(found):,} more." if found else ""
        self._progress.announce(
            f"Sending {plural(len(missing), 'request')} to {self.identity}.{cached}"
        )
        if self._backend is None and self._url:
            self._backend = ServedModel(self._name, self._url, self._progress.announce)
        elif self._backend is None:
            self._backend = LocalModel(self._name)
        self._progress.start(len(missing))
        try:
            self._backend.generate(missing, keep)
        except RunError as error:
            if not found:
                raise
            raise RunError(
                f"{error} {len(found):,} of {len(keys):,} replies are kept in the cache: "
                "run again to go on from there."
            ) from None


def _reply(entry: dict[str, Any]) -> Reply:
    """The cache holds a reply as it came. A reasoning model's thoughts are no part of its text."""
    text = entry["text"].rpartition("</think>")[2].partition("<think>")[0]
    return Reply(text.strip(), entry["finish"])
