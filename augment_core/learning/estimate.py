"""How long training will take, judged by its first steps. Work is counted in characters."""

import time
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean

from augment_core.base.errors import plural
from augment_core.epoch.batches import epoch_of
from augment_core.job.job import Job
from augment_core.text.units import Text, as_string

_TIMED_STEPS = 5
_ROWS_MEASURED = 64
_COST_OF_PREDICTING = 1 / 3  # beside training, which also goes backwards, at twice the cost


def work_of_a_row(job: Job) -> float:
    rows = epoch_of(job, 0).examples(0, _ROWS_MEASURED)
    return fmean(len(as_string(row.text)) + 1 for row in rows)


def work_of_training(job: Job) -> float:
    return work_of_a_row(job) * len(epoch_of(job, 0)) * job.settings.epochs


def work_of_predicting(texts: Iterable[Text]) -> float:
    return sum(len(as_string(text)) + 1 for text in texts) * _COST_OF_PREDICTING


@dataclass
class Estimate:
    timed_work: float  # of the stage that is timed
    work: float  # of everything
    runs: int = 1
    workers: int = 1
    _first_step_ended: float = 0.0

    def after_step(self, done: int, steps: int) -> str | None:
        """A line for the user, once there is enough to go by. The first step is always slow."""
        if done == 1:
            self._first_step_ended = time.monotonic()
        elif done == min(steps, _TIMED_STEPS + 1):
            seconds_per_step = (time.monotonic() - self._first_step_ended) / (done - 1)
            seconds = seconds_per_step * steps * self.work / self.timed_work / self.workers
            runs = f" for {plural(self.runs, 'run')}, {self.workers} at a time"
            return f"Estimated total time: {_roughly(seconds)}{runs if self.runs > 1 else ''}."
        return None


def _roughly(seconds: float) -> str:
    if seconds < 60:
        return "under a minute"
    if seconds < 2 * 3600:
        return f"about {plural(round(seconds / 60), 'minute')}"
    return f"about {seconds / 3600:.1f} hours"
