"""`EpochDataset`: one epoch at a time, for a training loop."""

import multiprocessing
import operator
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from multiprocessing.context import get_spawning_popen
from typing import Any

from augment_core.base.errors import UsageError
from augment_core.epoch.advice import row_warnings
from augment_core.epoch.batches import Epoch
from textmosaic.api.augmenting import Row
from textmosaic.api.calls import Recipe, naming_keywords, prepare_job, warn
from textmosaic.api.data import Data

_ROWS_CHECKED = 10_000  # of epoch 0, for the warnings that `augment` gives about all its rows
# A block of rows costs little more than one, so a row's neighbours are made with it, and wait.
_BLOCK = 64
_MOST_WAITING = 16_000


class EpochDataset:
    """One epoch at a time, made on demand. It works as a PyTorch map-style data set.

    `transform` is applied to each row as it is fetched, for instance to tokenize it.
    """

    def __init__(
        self,
        data: Data,
        *,
        task: str | None = None,
        method: Recipe | None = None,
        transform: Callable[[Row], Any] | None = None,
        **options: Any,
    ) -> None:
        if "epochs" in options:
            raise UsageError("An EpochDataset has every epoch, so it takes no `epochs`.")
        self._transform = transform
        # In shared memory, so that set_epoch reaches a DataLoader's persistent workers too.
        self._number: Any = multiprocessing.RawValue("q", 0)
        self._made: Epoch | None = None
        self._waiting: dict[int, Row] = {}  # by index
        with naming_keywords():
            self._job, notices = prepare_job(
                data, dict(options, task=task, method=method, epochs=1)
            )
            batches = self._current().batches(0, _ROWS_CHECKED)
            counts: Counter[str] = sum((batch.counts for batch in batches), Counter())
        warn([*notices, *row_warnings(self._job, counts)])

    @property
    def epoch(self) -> int:
        return int(self._number.value)

    def set_epoch(self, epoch: int) -> None:
        if not 0 <= epoch < 2**31:
            raise UsageError(f"Epochs count from 0; {epoch} is not one.")
        self._number.value = epoch

    def __len__(self) -> int:
        return len(self._current())

    def __getitem__(self, index: int) -> Any:
        epoch = self._current()
        index = range(len(epoch))[operator.index(index)]
        if index not in self._waiting:
            if len(self._waiting) > _MOST_WAITING:
                self._waiting.clear()
            start = index - index % _BLOCK
            with naming_keywords():
                self._waiting.update(enumerate(epoch.dicts(start, start + _BLOCK), start))
        return self._finish(self._waiting.pop(index))  # popped, since the caller may change it

    def __getitems__(self, indices: Iterable[int]) -> list[Any]:
        """Several rows at once, as a DataLoader asks for them."""
        epoch = self._current()
        every_index = range(len(epoch))
        with naming_keywords():
            rows = epoch.dicts_at([every_index[operator.index(index)] for index in indices])
        return list(map(self._finish, rows))

    def __iter__(self) -> Iterator[Any]:
        return map(self._finish, self._current().dicts())

    def __getstate__(self) -> dict[str, Any]:
        # Shared memory can only be handed to a process as it starts. Other copies stand alone.
        number = self._number if get_spawning_popen() else self.epoch
        return {**vars(self), "_number": number, "_made": None, "_waiting": {}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if isinstance(self._number, int):
            self._number = multiprocessing.RawValue("q", self._number)

    def _current(self) -> Epoch:
        if self._made is None or self._made.number != self.epoch:
            self._made, self._waiting = Epoch(self._job, self.epoch), {}
        return self._made

    def _finish(self, row: Row) -> Any:
        return self._transform(row) if self._transform else row
