"""How long work tells of its progress, since the engine never prints."""

from typing import Protocol

from augment_core.base.errors import Option


class Progress(Protocol):
    def announce(self, text: str, /) -> None: ...  # a line that is shown at once
    def start(self, total: int, /) -> None: ...
    def advance(self, count: int, /) -> None: ...


class _Unwatched:
    """The progress of a run that nobody watches."""

    def announce(self, text: str, /) -> None:
        pass

    def start(self, total: int, /) -> None:
        pass

    def advance(self, count: int, /) -> None:
        pass


UNWATCHED = _Unwatched()


class Notify(Protocol):
    """Takes a notice for the user, as the parts of a `Message`."""

    def __call__(self, *parts: str | Option) -> None: ...


def unheard(*parts: str | Option) -> None:
    """For notices that nobody is to be told."""
