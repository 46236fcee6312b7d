"""The Python API: the rows that the commands write, without the files."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa

from augment_core.base.declare import declared
from augment_core.epoch.advice import row_warnings
from augment_core.epoch.batches import Epoch, schema_of
from augment_core.job.job import Job
from augment_core.readers.options import ReadSettings
from augment_core.splitting.parts import DEV_SIZE, held_out_sizes, make_split
from augment_core.tasks.spec import Columns, as_dicts
from textmosaic.api.calls import Recipe, naming_keywords, prepare_job, warn, with_config
from textmosaic.api.data import Data, as_inputs, is_from_datasets
from textmosaic.display.notices import columns_not_carried, reading_notices
from textmosaic.flags.keywords import make_settings

Row = dict[str, Any]

_SPLIT_KEYWORDS = (*declared(ReadSettings), "seed", "lang", "dev", "test", "group")


def augment(
    data: Data,
    *,
    task: str | None = None,
    method: Recipe | None = None,
    epochs: int | None = None,
    **options: Any,
) -> list[Row]:
    """Every row of every epoch, in the order that the command writes them.

    `task` and `method` are needed, unless a `config` gives them. `epochs` is 1 by default.
    """
    counts: Counter[str] = Counter()
    with naming_keywords():
        job, notices = prepare_job(data, dict(options, task=task, method=method, epochs=epochs))
        rows = _as_rows(job, counts)
    warn([*notices, *row_warnings(job, counts)])
    return rows


def augment_dataset(
    data: Data,
    *,
    task: str | None = None,
    method: Recipe | None = None,
    epochs: int | None = None,
    **options: Any,
) -> Any:
    """The rows of `augment` as a `datasets.Dataset`, with the input's ClassLabel features."""
    counts: Counter[str] = Counter()
    with naming_keywords():
        job, notices = prepare_job(data, dict(options, task=task, method=method, epochs=epochs))
        dataset = _as_dataset(job, counts, data)
    warn([*notices, *row_warnings(job, counts)])
    return dataset


def split(
    data: Data,
    *,
    task: str | None = None,
    dev: int | float | str | None = None,
    test: int | float | str | None = None,
    group: str | Sequence[str] | None = None,
    **options: Any,
) -> dict[str, Any]:
    """The rows of the "train", "dev" and "test" sets. A `datasets.Dataset` gives a `DatasetDict`.

    A size is a count, or a share such as "20%" or 0.2. By default `dev` is 20% and `test` is 0.
    """
    with naming_keywords():
        keywords = dict(options, task=task, dev=dev, test=test, group=group)
        values = with_config("split", keywords, _SPLIT_KEYWORDS)
        sizes = held_out_sizes(values.pop("dev", DEV_SIZE), values.pop("test", None))
        given = values.pop("group", [])
        columns = list(map(str, given if isinstance(given, list | tuple) else [given]))
        made = make_split(as_inputs(data), make_settings(values), sizes, columns)
        jobs = {part: made.job_of(part) for part in made.positions}
    warn([*reading_notices(made.report), *columns_not_carried(made.report)])
    if not is_from_datasets(data):
        return {part: _as_rows(job, Counter()) for part, job in jobs.items()}
    import datasets

    parts: dict[str, Any] = datasets.DatasetDict(
        {part: _as_dataset(job, Counter(), data) for part, job in jobs.items()}
    )
    return parts


def _batches(job: Job, counts: Counter[str]) -> Iterator[Columns]:
    """The batches of all the job's epochs. Their counts are added to `counts`."""
    for number in range(job.settings.epochs):
        for batch in Epoch(job, number).batches():
            counts.update(batch.counts)
            yield batch.columns


def _as_rows(job: Job, counts: Counter[str]) -> list[Row]:
    return [row for columns in _batches(job, counts) for row in as_dicts(columns)]


def _as_dataset(job: Job, counts: Counter[str], source: Any) -> Any:
    import datasets

    schema = schema_of(job)
    batches = [pa.record_batch(columns, schema=schema) for columns in _batches(job, counts)]
    features = datasets.Features.from_arrow_schema(schema)
    # The schema names the classes of the labels. Those of a kept column, only the source knows.
    carried = {*job.corpus.kept, *job.corpus.tagging.token_columns} - set(job.corpus.class_labels)
    for name, feature in _features_of(source, job.settings.split).items():
        own_type = datasets.Features({name: feature}).arrow_schema.field(name).type
        if name in carried and own_type == schema.field(name).type:
            features[name] = feature
    table = pa.Table.from_batches(batches, schema)
    return datasets.Dataset(table, info=datasets.DatasetInfo(features=features))


def _features_of(source: Any, split_name: str | None) -> dict[str, Any]:
    if not is_from_datasets(source):
        return {}
    if isinstance(source, dict):
        source = source.get(split_name or "train", next(iter(source.values())))
    return source.features or {}
