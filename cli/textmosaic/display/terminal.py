"""Printing. Everything goes through `plain`, so that text from the data stays text."""

import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # rich is imported on first use, since the Python API rarely prints
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

# Control characters, direction overrides and lone surrogates.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_quiet = False


def set_quiet(quiet: bool) -> None:
    global _quiet
    _quiet = quiet


def is_quiet() -> bool:
    return _quiet


def escaped(text: str) -> str:
    return _UNSAFE.sub(lambda match: ascii(match.group())[1:-1], text)


def plain(text: object, style: str = "") -> "Text":
    from rich.text import Text

    return Text(escaped(str(text)), style)


def console(*, stderr: bool = False) -> "Console":
    from rich.console import Console

    made = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not made.is_terminal:
        made.width = max(made.width, 120)
    return made


def say(text: object = "", style: str = "") -> None:
    """A line of the command's result, on stdout."""
    console().print(plain(text, style), soft_wrap=True)


def tell(text: object = "", style: str = "") -> None:
    """A line about the run, on stderr. --quiet drops it."""
    if not _quiet:
        _to_stderr(text, style)


def tell_warning(text: object) -> None:
    _to_stderr(text, "yellow")


def tell_notices(notices: Iterable[str]) -> None:
    for notice in notices:
        tell_warning(f"Note: {notice}")


def tell_error(error: object) -> None:
    _to_stderr(f"Error: {error}", "red")


def _to_stderr(text: object, style: str) -> None:
    console(stderr=True).print(plain(text, style), soft_wrap=True)


def say_json(value: Any) -> None:
    print(json.dumps(value, indent=2), flush=True)


def table(
    header: Sequence[str], rows: Iterable[Sequence[object]], *, numeric: Sequence[int] = ()
) -> "Table":
    from rich import box
    from rich.table import Table

    made = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index, title in enumerate(header):
        made.add_column(
            plain(title), justify="right" if index in numeric else "left", overflow="fold"
        )
    for row in rows:
        made.add_row(*map(plain, row))
    return made


class Bar:
    """A progress bar on a terminal, and nothing anywhere else."""

    def __init__(self, label: str, hidden: bool) -> None:
        self._label, self._hidden = label, hidden
        self._progress: Any = None

    def start(self, rows: int) -> None:
        self.stop()  # one run may count several things in turn, such as requests and then rows
        if self._hidden or _quiet or not sys.stderr.isatty():
            return
        from rich import progress

        # With no thread to refresh it, the process stays safe to fork.
        self._progress = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TimeRemainingColumn(),
            console=console(stderr=True),
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
        )
        self._task = self._progress.add_task(escaped(self._label), total=rows)
        self._progress.start()

    def advance(self, rows: int = 1) -> None:
        if self._progress:
            self._progress.update(self._task, advance=rows, refresh=True)

    def announce(self, text: str) -> None:
        """A line that cannot wait for the end of the run. It appears above a live bar."""
        if progress := self._progress:
            progress.console.print(plain(text), soft_wrap=True)
        else:
            tell(text)

    def stop(self) -> None:
        if self._progress:
            self._progress.stop()
            self._progress = None


@contextmanager
def progress_bar(label: str, *, hidden: bool = False) -> Iterator[Bar]:
    bar = Bar(label, hidden)
    try:
        yield bar
    finally:
        bar.stop()
