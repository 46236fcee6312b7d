"""How long a trial will take, judged by its first steps. Work is counted in characters."""

import time
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean

from augment_core.base.errors import plural
from augment_core.epoch.batches import epoch_of
from augment_core.job.job import Job
from augment_core.scoring.gold import Gold
from augment_core.text.units import as_string

_TIMED_STEPS = 5
_ROWS_MEASURED = 64
_COST_OF_PREDICTING = 1 / 3  # beside training, which also goes backwards, at twice the cost


def work_of_training(job: Job) -> float:
    epoch = epoch_of(job, 0)
    rows = epoch.examples(0, _ROWS_MEASURED)
    return fmean(len(as_string(row.text)) + 1 for row in rows) * len(epoch) * job.settings.epochs


def work_of_scoring(sets: Iterable[Gold]) -> float:
    characters = sum(len(as_string(item.text)) for gold in sets for item in gold.items)
    return characters * _COST_OF_PREDICTING


@dataclass
class Estimate:
    runs: int
    workers: int
    work: float  # of all the runs
    steps: int  # of the run that is timed
    work_per_step: float
    _first_step_ended: float = 0.0

    def after_step(self, done: int) -> str | None:
        """A line for the user, once there is enough to go by. The first step is always slow."""
        if done == 1:
            self._first_step_ended = time.monotonic()
        elif done == min(self.steps, _TIMED_STEPS + 1):
            seconds_per_step = (time.monotonic() - self._first_step_ended) / (done - 1)
            seconds = seconds_per_step * self.work / self.work_per_step / self.workers
            return (
                f"Estimated time: {_roughly(seconds)} for {plural(self.runs, 'run')}, "
                f"{self.workers} at a time."
            )
        return None


def _roughly(seconds: float) -> str:
    if seconds < 60:
        return "under a minute"
    if seconds < 2 * 3600:
        return f"about {plural(round(seconds / 60), 'minute')}"
    return f"about {seconds / 3600:.1f} hours"
