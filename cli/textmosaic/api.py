"""The Python API: the rows that `textmosaic augment` writes, without the files."""

import multiprocessing
import operator
import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from multiprocessing.context import get_spawning_popen
from typing import TYPE_CHECKING, Any, TypedDict

from augment_core.declare import declared
from augment_core.epoch.batches import Epoch
from augment_core.errors import UsageError, plural, unknown
from augment_core.job import Job, prepare
from augment_core.readers.model import Report
from augment_core.settings import Settings

Row = dict[str, Any]
PathLike = str | os.PathLike[str]
# A path, a list of paths, dicts in any layout that a JSONL file may have, or a datasets.Dataset.
Data = PathLike | Sequence[PathLike] | Iterable[Mapping[str, Any]]


_OPTIONS = {
    name: one.type
    for name, one in declared(Settings).items()
    if name not in ("task", "method", "epochs")
}
# The flags of `textmosaic augment` that decide its rows, as keywords with the same defaults.
if TYPE_CHECKING:
    Options = dict[str, Any]  # a type checker cannot follow a TypedDict that is built at run time
else:
    Options = TypedDict("Options", _OPTIONS, total=False)


class TextmosaicWarning(UserWarning):
    """A notice that the command would print, such as a count of skipped records."""


def augment(data: Data, *, task: str, method: str, epochs: int = 1, **options: Any) -> list[Row]:
    """Every row of every epoch, in the order that the command writes them."""
    job = _prepare(data, task, method, epochs, options)
    return [row for number in range(epochs) for row in Epoch(job, number).dicts()]


class EpochDataset:
    """One epoch at a time, made on demand. It works as a PyTorch map-style data set.

    `transform` is applied to each row as it is fetched, for instance to tokenize it.
    """

    def __init__(
        self,
        data: Data,
        *,
        task: str,
        method: str,
        transform: Callable[[Row], Any] | None = None,
        **options: Any,
    ) -> None:
        self._job = _prepare(data, task, method, 1, options)
        self._transform = transform
        # In shared memory, so that set_epoch reaches a DataLoader's persistent workers too.
        self._number: Any = multiprocessing.RawValue("q", 0)
        self._made: Epoch | None = None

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
        return self._finish(next(epoch.dicts(index, index + 1)))

    def __iter__(self) -> Iterator[Any]:
        return map(self._finish, self._current().dicts())

    def __getstate__(self) -> dict[str, Any]:
        # Shared memory can only be handed to a process as it starts. Other copies stand alone.
        number = self._number if get_spawning_popen() else self.epoch
        return {**vars(self), "_number": number, "_made": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if isinstance(self._number, int):
            self._number = multiprocessing.RawValue("q", self._number)

    def _current(self) -> Epoch:
        if self._made is None or self._made.number != self.epoch:
            self._made = Epoch(self._job, self.epoch)
        return self._made

    def _finish(self, row: Row) -> Any:
        return self._transform(row) if self._transform else row


def _prepare(data: Data, task: str, method: str, epochs: int, options: Options) -> Job:
    for name in options.keys() - _OPTIONS.keys():
        raise unknown("option", name, _OPTIONS)
    is_paths = (
        isinstance(data, list | tuple)
        and data
        and all(isinstance(p, str | os.PathLike) for p in data)
    )
    report = Report()
    settings = Settings(task=task, method=method, epochs=epochs, **options)
    job = prepare(data if is_paths else [data], settings, report)  # type: ignore[arg-type]
    for left in (report.problems, report.unusable):
        if left:
            report.notify(f"Left out {plural(len(left), 'record')}. The first: {left[0]}")
    if report.repaired:
        report.notify(f"Repaired {plural(report.repaired, 'offset')}.")
    for notice in report.notices:
        warnings.warn(notice, TextmosaicWarning, stacklevel=3)
    return job
