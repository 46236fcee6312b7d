"""Writing a source's rows: to a folder of shards, or as one stream to stdout or a file."""

import errno
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from typing import IO, Any

from xopen import xopen

from augment_core.base.errors import RunError
from augment_core.base.progress import Progress
from augment_core.output.destination import Outcome, Output
from augment_core.output.folder import write_folder
from augment_core.output.guard import refuse_inputs
from augment_core.output.shards import Export, Tally
from augment_core.output.single_file import open_output
from augment_core.output.source import RowSource
from augment_core.readers.model import MODEL_MARKS, Report
from augment_core.tasks import TASKS
from augment_core.writers import Target

_MODEL_COLUMNS = ("model_written", *MODEL_MARKS)


def write_rows(
    source: RowSource, inputs: Iterable[Any], output: Output, report: Report, progress: Progress
) -> Outcome:
    """`inputs` are those that the source was read from, which no output may replace."""
    export = _export(source, output, report)
    protected = [*inputs, *source.files_read]
    try:
        if output.is_folder:
            return write_folder(export, output, protected, report, progress)
        if output.path:
            refuse_inputs([output.path], report, protected)
        return _write_stream(export, output, report, progress)
    except OSError as error:
        if error.errno in (errno.EPIPE, errno.ENOMEM):
            raise  # a reader that has had enough, or no fault of the output
        where = error.filename or output.path or "the output"
        kept = "; finished shards are kept" if output.is_folder else ""
        raise RunError(
            f"Cannot write {where}: {error.strerror or error}. Once that is mended, run the same "
            f"command again{kept}."
        ) from error


def _export(source: RowSource, output: Output, report: Report) -> Export:
    file_format, sizes = output.format, source.epoch_sizes
    if file_format.roles and (lost := [n for n in _MODEL_COLUMNS if n in source.schema.names]):
        report.notify(f"{file_format.name} has no place for these columns: id, {', '.join(lost)}.")
    most_rows = min(max(sizes), output.shard_size) if output.is_folder else sum(sizes)
    target = Target(TASKS[output.task], source.schema, source.corpus, source.lang, most_rows)
    if file_format.prepare:
        target = target._replace(prepared=file_format.prepare(target))
    if file_format.advice:
        report.notify(file_format.advice(target))
    return Export(source, file_format, target)


def _write_stream(export: Export, output: Output, report: Report, progress: Progress) -> Outcome:
    source, total = export.source, Tally()
    parts = source.parts(shares_text=export.format.shares_text)
    chunks = export.chunks_of_all(parts, source.workers(), total, progress)
    with _open(output) as sink, closing(chunks):
        progress.start(sum(source.epoch_sizes))
        export.format.write(sink, chunks, export.target)
    for notice in export.notices(total):
        report.notify(notice)
    return Outcome(total.counts)


@contextmanager
def _open(output: Output) -> Iterator[IO[bytes]]:
    if output.path is None:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    with open_output(output.path, overwrite=output.overwrite) as file:
        if output.compression is None:
            yield file
            return
        with xopen(file, "wb", threads=0, format=output.compression) as compressed:
            yield compressed
