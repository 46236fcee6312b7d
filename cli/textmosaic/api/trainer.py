"""The callback for the transformers `Trainer`. Importing this module imports transformers."""

from typing import Any

from augment_core.base.errors import require
from textmosaic.api.epoch_dataset import EpochDataset

_TrainerCallback: Any = require("transformers", "train", "EpochCallback").TrainerCallback


class EpochCallback(_TrainerCallback):  # type: ignore[misc]
    """Turns an `EpochDataset` to each epoch as the `Trainer` begins it.

    The `Trainer` does so itself only in one process, and not in the epoch where it resumes.
    """

    def __init__(self, data: EpochDataset) -> None:
        self._data = data
        self._next_epoch = 0

    def on_train_begin(self, args: Any, state: Any, control: Any, **more: Any) -> None:
        # A checkpoint from the middle of epoch 1 says 1.5, and the rest of that epoch comes next.
        self._next_epoch = int(state.epoch or 0)

    def on_epoch_begin(self, args: Any, state: Any, control: Any, **more: Any) -> None:
        # Counted here, since state.epoch falls short of a whole number if an epoch ends early.
        self._data.set_epoch(self._next_epoch)
        self._next_epoch += 1
