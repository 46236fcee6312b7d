"""`label` in Python, and the request that it shares with the command."""

import os
from collections import Counter
from collections.abc import Mapping
from typing import Any

from augment_core.base.errors import UsageError, choose, excerpt
from augment_core.learning.labelling import Request, prepare_labelling
from augment_core.models.saved import open_model
from augment_core.readers.model import Report
from augment_core.tasks import TASKS
from augment_core.tasks.spec import as_dicts
from textmosaic.api.calls import naming_keywords, warn, with_config
from textmosaic.api.data import Data, PathLike, as_inputs
from textmosaic.display.notices import reading_notices
from textmosaic.display.terminal import progress_bar
from textmosaic.flags.keywords import make_settings

# The settings of reading that are not about labels.
TEXT_SETTINGS = ("input_format", "encoding", "split", "columns", "keep", "on_error", "paragraphs")


def label(
    data: Data,
    *,
    model: PathLike,
    task: str | None = None,
    min_confidence: float | None = None,
    least_sure: int | None = None,
    **options: Any,
) -> list[dict[str, Any]]:
    """The texts with a model's labels, in input order.

    `model` is what `train` returned, its folder, or the name of a model on the Hub. A list of
    strings holds texts, and one string is a path.
    """
    report, rows = Report(), []
    counts: Counter[str] = Counter()
    with naming_keywords(), progress_bar("Texts") as bar:
        own = {"min_confidence": min_confidence, "least_sure": least_sure}
        values = with_config("label", own | options, (*own, "lang", *TEXT_SETTINGS))
        lang, share, count = (values.pop(name, None) for name in ("lang", *own))
        request = request_for(model, task, lang, values, share or 0.0, count)
        source = prepare_labelling(as_texts(data, report), request, report, bar)
        bar.start(source.epoch_sizes[0])
        for batch in source.batches(0, 0, source.epoch_sizes[0]):
            rows += as_dicts(batch.columns) if batch.columns else []
            counts += batch.counts
            bar.advance(batch.counts["rows"] + batch.counts["left_out"])
    warn([*reading_notices(report), *source.notices(counts)])
    return rows


def as_texts(data: Any, report: Report) -> list[Any]:
    """As inputs. A text is never opened as a file, whatever it spells."""
    if isinstance(data, str) and " " in data and not os.path.exists(data):
        raise UsageError(f"There is no file {excerpt(data)}. If it is a text, put it in a list.")
    if not isinstance(data, list | tuple) or not all(isinstance(item, str) for item in data):
        return as_inputs(data)
    if data and all(map(os.path.isfile, data)):
        report.notify(
            "The strings are taken as texts. To read those files, give pathlib.Path objects."
        )
    return as_inputs(iter(data))


def request_for(
    model: PathLike,
    task: str | None,
    lang: str | None,
    values: Mapping[str, Any],
    min_confidence: float,
    least_sure: int | None,
    workers: int = 1,
) -> Request:
    """`values` are those of the settings, which must wait for the model to say its task."""
    saved = open_model(
        os.fspath(model), task and choose("task", task, TASKS), lang and lang.lower()
    )
    settings = make_settings({**values, "task": saved.task})
    return Request(saved, settings, min_confidence, least_sure, workers)
