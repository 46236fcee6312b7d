"""The errors a user can cause, and helpers for wording them."""

import difflib
import importlib
import shlex
from collections.abc import Callable, Iterable, Mapping, Sequence
from types import ModuleType
from typing import NamedTuple


class Option(NamedTuple):
    """An option that a message names. The Python API spells it as a keyword argument.

    Option("--lang")                        --lang               `lang`
    Option("--on-error", "skip")            --on-error skip      on_error="skip"
    Option("--overwrite", True)             --overwrite          overwrite=True
    Option("--column", {"text": "body"})    --column text=body   columns={"text": "body"}
    """

    flag: str
    value: object = None

    def __str__(self) -> str:
        if self.value is None or self.value is True:
            return self.flag
        if self.value is False:
            return self.flag.replace("--", "--no-", 1)
        values = self.value if isinstance(self.value, list | tuple) else [self.value]
        if isinstance(self.value, Mapping):
            values = [f"{key}={value}" for key, value in self.value.items()]
        return " ".join(f"{self.flag} {shlex.quote(str(value))}" for value in values)


# What a message is made of. An error stands for its own message.
Part = str | Option | BaseException


class Message(str):
    """Text that holds its options as data. As a string, it reads as the command line has them.

    The options survive `+`, `Message(", ").join(...)` and use as a part, but not an f-string.
    """

    parts: tuple[str | Option, ...]

    def __new__(cls, *parts: Part) -> "Message":
        message = super().__new__(cls, "".join(map(str, parts)))
        message.parts = tuple(own for part in parts for own in _parts_of(part))
        return message

    def __add__(self, other: Part) -> "Message":
        return Message(self, other)

    def __radd__(self, other: Part) -> "Message":
        return Message(other, self)

    def join(self, parts: Iterable[Part]) -> "Message":
        return Message(*[one for part in parts for one in (self, part)][1:])

    def spelt(self, spell: Callable[[Option], str]) -> str:
        return "".join(spell(part) if isinstance(part, Option) else part for part in self.parts)


def _parts_of(part: Part) -> tuple[str | Option, ...]:
    if isinstance(part, TextmosaicError):
        part = part.message
    if isinstance(part, Message):
        return part.parts
    return (part if isinstance(part, Option) else str(part),)


class TextmosaicError(Exception):
    """Base of every error that is meant for the user. It takes the parts of a `Message`."""

    def __init__(self, *parts: Part) -> None:
        self.message = Message(*parts)
        super().__init__(self.message)


class UsageError(TextmosaicError, ValueError):
    """The settings make no sense, whatever the data."""


class DataError(TextmosaicError, ValueError):
    """The input cannot be read, or cannot be written in the form asked for."""


class RunError(TextmosaicError, RuntimeError):
    """The run could not start or finish."""


def unknown(kind: str | Option, given: str, valid: Iterable[str]) -> UsageError:
    """An error for a mistyped name that suggests the nearest valid one."""
    names = list(valid)
    nearest = difflib.get_close_matches(given.lower(), names, n=1, cutoff=0.5)
    suggestion = f" Did you mean '{nearest[0]}'?" if nearest else ""
    return UsageError("Unknown ", kind, f" {given!r}.{suggestion} Choose from: {', '.join(names)}.")


def choose(kind: str | Option, given: str, valid: Iterable[str]) -> str:
    """The valid name that `given` spells, in any letter case."""
    names = list(valid)
    if (name := given.strip().lower()) not in names:
        raise unknown(kind, given, names)
    return name


def require(module: str, extra: str, purpose: str | Option) -> ModuleType:
    """Import an optional dependency, or say which extra brings it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise UsageError(
            purpose,
            f" needs the '{extra}' extra ({error}). "
            f'In the textmosaic folder, run: pip install ".[{extra}]"',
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


def one_line(value: object) -> str:
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in str(value))


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def first_few(names: Sequence[str], separator: str = ", ", most: int = 3) -> str:
    """For a message: "a, b, c and 9 more"."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return separator.join(names[:most]) + more
