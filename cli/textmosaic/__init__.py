"""Label-safe, reproducible text augmentation. These names are the whole public API."""

from augment_core import __version__
from augment_core.errors import DataError, RunError, TextmosaicError, UsageError
from textmosaic.api import EpochDataset, Options, TextmosaicWarning, augment

__all__ = [
    "DataError",
    "EpochDataset",
    "Options",
    "RunError",
    "TextmosaicError",
    "TextmosaicWarning",
    "UsageError",
    "__version__",
    "augment",
]
