"""How training tells of its progress, since the engine never prints."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import Protocol

from augment_core.base.progress import Progress
from augment_core.learning.estimate import Estimate
from augment_core.readers.model import Report

AfterStep = Callable[[int], None]  # it gets the number of steps done


class Watcher(Protocol):
    """Worker processes get a copy, and call it too."""

    def tell(self, line: str) -> None: ...

    def tell_report(self, report: Report) -> None:
        """Its notices, but for those that have been told."""

    def preparing(self, label: str) -> AbstractContextManager[Progress]:
        """Around the work of a language model for one run."""

    def running(self, label: str, steps: int, *, alone: bool) -> AbstractContextManager[AfterStep]:
        """Around one stage of a run. `alone` is false if other runs go on beside it."""


@dataclass
class Stages:
    """The stages of one run, such as a teacher's training and then its student's."""

    watcher: Watcher
    label: str
    alone: bool = True
    estimate: Estimate | None = None  # which the first stage completes, and tells

    @contextmanager
    def stage(self, name: str, steps: int) -> Iterator[AfterStep]:
        estimate, self.estimate = self.estimate, None
        label = f"{self.label}, {name}" if name else self.label
        with self.watcher.running(label, steps, alone=self.alone) as show:

            def after_step(done: int) -> None:
                show(done)
                if estimate and (line := estimate.after_step(done, steps)):
                    self.watcher.tell(line)

            yield after_step
