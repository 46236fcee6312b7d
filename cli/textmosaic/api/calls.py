"""The door of the Python API: keywords become settings, and messages about flags name keywords."""

import os
import warnings
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypedDict

from augment_core.base.declare import declared
from augment_core.base.errors import Option, TextmosaicError, UsageError, unknown
from augment_core.job.job import Job, prepare
from augment_core.methods import plugins
from augment_core.readers.model import Report
from augment_core.resources.tokenizer import LoadedTokenizer
from augment_core.settings import Settings
from textmosaic.api.data import Data, as_inputs
from textmosaic.display.notices import reading_notices
from textmosaic.display.terminal import progress_bar
from textmosaic.flags.config import read_config
from textmosaic.flags.keywords import in_keywords, make_settings

# Steps joined by +, or a function of the user's own.
Recipe = str | Callable[..., Any]

_OPTIONS = {
    name: one.type
    for name, one in declared(Settings).items()
    if name not in ("task", "method", "epochs")
}
# The flags of `textmosaic augment` that decide its rows, as keywords with the same defaults.
if TYPE_CHECKING:
    Options = dict[str, Any]  # a type checker cannot follow a TypedDict that is built at run time
else:
    _PYTHON_ONLY = {"config": str | os.PathLike[str], "tokenizer": Any}
    Options = TypedDict("Options", _OPTIONS | _PYTHON_ONLY, total=False)


class TextmosaicWarning(UserWarning):
    """A notice that the command would print, such as a count of skipped records."""


@contextmanager
def naming_keywords() -> Iterator[None]:
    """Errors that pass through name keywords where they named flags."""
    try:
        yield
    except TextmosaicError as error:
        error.args = (in_keywords(error.message),)
        # The errors behind it are mostly ours too, and would show the flags again.
        while isinstance(error.__cause__, TextmosaicError):
            error.__cause__ = error.__cause__.__cause__
        raise


def warn(notices: Iterable[str]) -> None:
    """For a public function to call, so that each warning points at the line of its caller."""
    for notice in notices:
        warnings.warn(in_keywords(notice), TextmosaicWarning, stacklevel=3)


def with_config(
    command: str,
    keywords: Mapping[str, Any],
    allowed: Collection[str],
    required: Collection[str] = ("task", "method"),
) -> dict[str, Any]:
    """The keywords that are not None, and for the others what their `config` says."""
    for name in keywords:
        if name not in (*allowed, "config"):
            raise unknown("option", name, [*allowed, "config"])
    values = {name: value for name, value in keywords.items() if value is not None}
    if not isinstance(values.get("tokenizer", ""), str | os.PathLike):
        values["tokenizer"] = LoadedTokenizer.of(values["tokenizer"])
    if path := values.pop("config", None):
        given = [*values, "input"]
        config = read_config(os.fspath(path), command, given, allowed)
        values |= {key: value for key, value in config.values.items() if key in allowed}
        values |= config.provenance(given)
    for name in required:
        if name in allowed and name not in values:
            raise UsageError(
                "Give ", Option(f"--{name}"), ", or a ", Option("--config"), " that has it."
            )
    return values


def prepare_job(data: Data, keywords: Mapping[str, Any]) -> tuple[Job, list[str]]:
    """The job, and the notices from reading its data."""
    if callable(function := keywords["method"]):
        keywords = {**keywords, "method": plugins.register(function)}
    settings = make_settings(with_config("augment", keywords, declared(Settings)))
    report = Report()
    # Requests cost time or money, so their number cannot wait for the warnings at the end.
    with progress_bar("Asking the model") as bar:
        job = prepare(as_inputs(data), settings, report, progress=bar)
    return job, reading_notices(report)
