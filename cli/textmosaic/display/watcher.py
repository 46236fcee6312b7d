"""Showing the progress of training."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager

from augment_core.readers.model import Report
from textmosaic.display.notices import reading_notices
from textmosaic.display.terminal import Bar, progress_bar, tell, tell_notices

_SECONDS_BETWEEN_LINES = 30


class Watcher:
    def __init__(self, show_notices: Callable[[Iterable[str]], None] = tell_notices) -> None:
        self._show_notices = show_notices
        self._told: set[str] = set()
        self._bar: Bar | None = None

    def tell(self, line: str) -> None:
        (self._bar.announce if self._bar else tell)(line)

    def tell_report(self, report: Report) -> None:
        new = [notice for notice in reading_notices(report) if notice not in self._told]
        self._told.update(new)
        self._show_notices(new)

    def preparing(self, label: str) -> AbstractContextManager[Bar]:
        if not sys.stderr.isatty():
            tell(label)
        return progress_bar(label)

    @contextmanager
    def running(self, label: str, steps: int, *, alone: bool) -> Iterator[Callable[[int], None]]:
        """A bar for a single run on a terminal, and otherwise a line now and then."""
        if alone and sys.stderr.isatty():
            with progress_bar(label) as bar:
                bar.start(steps)
                self._bar = bar
                yield lambda done: bar.advance()
            self._bar = None
            return
        last_told = 0.0

        def tell_step(done: int) -> None:
            nonlocal last_told
            if done == 1 or time.monotonic() - last_told > _SECONDS_BETWEEN_LINES:
                tell(f"{label}: step {done} of {steps}")
                last_told = time.monotonic()

        yield tell_step
