"""Label-safe, reproducible text augmentation. These names are the whole public API."""

from typing import TYPE_CHECKING

from augment_core import __version__
from augment_core.base.errors import DataError, RunError, TextmosaicError, UsageError
from augment_core.methods.plugins import method
from textmosaic.api.augmenting import augment, augment_dataset, split
from textmosaic.api.calls import Options, TextmosaicWarning
from textmosaic.api.epoch_dataset import EpochDataset
from textmosaic.api.labelling import label
from textmosaic.api.learning import Model, train, trial
from textmosaic.api.scoring import score

if TYPE_CHECKING:
    from textmosaic.api.trainer import EpochCallback as EpochCallback

# Without EpochCallback, so that `import *` works where transformers is not installed.
__all__ = [
    "DataError",
    "EpochDataset",
    "Model",
    "Options",
    "RunError",
    "TextmosaicError",
    "TextmosaicWarning",
    "UsageError",
    "__version__",
    "augment",
    "augment_dataset",
    "label",
    "method",
    "score",
    "split",
    "train",
    "trial",
]


def __getattr__(name: str) -> object:
    if name != "EpochCallback":
        raise AttributeError(f"module 'textmosaic' has no attribute {name!r}")
    from textmosaic.api.trainer import EpochCallback

    return EpochCallback
