"""`score` in Python."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from augment_core.base.declare import declared
from augment_core.base.errors import Option, UsageError
from augment_core.readers.model import Report
from augment_core.readers.options import ReadSettings
from textmosaic.api.calls import naming_keywords, warn, with_config
from textmosaic.api.data import Data, as_inputs, as_plain, is_from_datasets
from textmosaic.flags.keywords import make_settings

_KEYWORDS = (*declared(ReadSettings), "lang", "by_length", "ranges", "references")


def score(
    gold: Data,
    predictions: Data | Mapping[Any, Any],
    *,
    task: str | None = None,
    by_length: bool | None = None,
    ranges: int | None = None,
    references: bool | None = None,
    **options: Any,
) -> dict[str, Any]:
    """What `textmosaic score --json` prints. The scores are under "scores".

    `predictions` is a path, labelled rows such as `label` gives, a dict from id to prediction,
    or a list of predictions in the gold's order.
    """
    from augment_core.scoring.score import RANGES, score_inputs

    report = Report()
    with naming_keywords():
        keywords = dict(options, task=task, by_length=by_length, ranges=ranges)
        values = with_config("score", dict(keywords, references=references), _KEYWORDS)
        count = values.pop("ranges", RANGES)
        if not isinstance(count, int) or count < 1:
            raise UsageError(Option("--ranges"), f" takes a whole number from 1, not {count!r}.")
        count = count if values.pop("by_length", False) else 0
        takes_best = bool(values.pop("references", False))
        inputs, settings = as_inputs(gold), make_settings(values)
        result = score_inputs(
            inputs, _as_source(predictions), settings, report, ranges=count, references=takes_best
        )
    warn(report.notices)
    return result


def _as_source(predictions: Any) -> Any:
    """Here a list of strings holds predictions and not paths, and a dict has ids for keys."""
    if isinstance(predictions, str | os.PathLike) or is_from_datasets(predictions):
        return predictions
    if hasattr(predictions, "columns") or not isinstance(predictions, Iterable):
        return list(*as_inputs(predictions))  # a table, or else an error
    return as_plain(predictions if isinstance(predictions, Mapping) else list(predictions))
