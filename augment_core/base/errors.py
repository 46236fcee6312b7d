"""The errors a user can cause, and helpers for wording them."""

import difflib
import importlib
from collections.abc import Callable, Iterable
from types import ModuleType
from typing import NamedTuple


class Option(NamedTuple):
    """An option that a message names, such as `Option("--on-error", "skip")`."""

    flag: str
    value: object = None

    def __str__(self) -> str:
        return self.flag if self.value is None else f"{self.flag} {self.value}"


class Message(str):
    """Text that holds its options as data. As a string, it reads as the command line has them.

    Pass it on as a part of another message or error, since an f-string would lose the options.
    """

    parts: tuple[str | Option, ...]

    def __new__(cls, *parts: "str | Option") -> "Message":
        message = super().__new__(cls, "".join(map(str, parts)))
        nested = (part.parts if isinstance(part, Message) else (part,) for part in parts)
        message.parts = tuple(part for own in nested for part in own)
        return message

    def spelt(self, spell: Callable[[Option], str]) -> str:
        return "".join(spell(part) if isinstance(part, Option) else part for part in self.parts)


class TextmosaicError(Exception):
    """Base of every error that is meant for the user. It takes the parts of a `Message`."""

    def __init__(self, *parts: str | Option) -> None:
        self.message = Message(*parts)
        super().__init__(self.message)


class UsageError(TextmosaicError, ValueError):
    """The settings make no sense, whatever the data."""


class DataError(TextmosaicError, ValueError):
    """The input cannot be read, or cannot be written in the form asked for."""


class RunError(TextmosaicError, RuntimeError):
    """The run could not start or finish."""


def unknown(kind: str, given: str, valid: Iterable[str]) -> UsageError:
    """An error for a mistyped name that suggests the nearest valid one."""
    names = list(valid)
    nearest = difflib.get_close_matches(given.lower(), names, n=1, cutoff=0.5)
    suggestion = f" Did you mean '{nearest[0]}'?" if nearest else ""
    return UsageError(f"Unknown {kind} {given!r}.{suggestion} Choose from: {', '.join(names)}.")


def choose(kind: str, given: str, valid: Iterable[str]) -> str:
    """The valid name that `given` spells, in any letter case."""
    names = list(valid)
    if (name := given.strip().lower()) not in names:
        raise unknown(kind, given, names)
    return name


def require(module: str, extra: str, purpose: str) -> ModuleType:
    """Import an optional dependency, or say which extra brings it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise UsageError(
            f"{purpose} needs the '{extra}' extra ({error}). "
            f'In the textmosaic folder, run: pip install ".[{extra}]"'
        ) from error


def excerpt(value: object, limit: int = 60) -> str:
    """A value quoted short enough for a message."""
    if isinstance(value, dict | list):
        return "an object" if isinstance(value, dict) else "a list"
    quoted = repr(value[: limit + 1] if isinstance(value, str) else value)
    if len(quoted) <= limit + 2:
        return quoted
    closing_quote = quoted[0] if isinstance(value, str) else ""
    return f"{quoted[:limit]}...{closing_quote}"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
