"""Reading: a container gives rows, and the task's shape checks them into records."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

from augment_core.errors import DataError, excerpt, plural
from augment_core.readers import values
from augment_core.readers.columns import find_name, listing
from augment_core.readers.model import (
    BadRecordError,
    FileReport,
    Problem,
    Record,
    Report,
    Row,
    Shape,
    Source,
    UnusableRecordError,
)
from augment_core.readers.options import ReadOptions
from augment_core.readers.shapes import ner_tokens, pairs, qa
from augment_core.readers.sources import STDIN, expand, open_source

SHAPES = {
    "qa": qa.shape,
    "ner": ner_tokens.shape,
    "summarization": pairs.summarization_shape,
    "classification": pairs.classification_shape,
}
_HEAD = 100  # rows that settle a file's columns
_OURS = ("source_ids", "epoch")
_PROBLEMS_SHOWN = 3


def read_records(inputs: Iterable[Any], options: ReadOptions, report: Report) -> Iterator[Record]:
    """The sound records of all inputs, each with an id of its own. The rest go in the report."""
    taken: set[str] = set()
    copies: dict[str, int] = {}
    position = -1
    for given in chain.from_iterable(map(expand, inputs)):
        file = FileReport("stdin" if given.name == STDIN else given.name)
        report.files.append(file)
        own_options = replace(options, columns={**given.columns, **options.columns})
        try:
            with open_source(given, own_options, report) as source:
                for record in _records(source, own_options, report):
                    position += 1
                    file.records += 1
                    if record is None:
                        continue
                    name = unique = str(position) if record.id is None else record.id
                    report.renamed += unique in taken
                    while unique in taken:
                        copies[name] = copies.get(name, 1) + 1
                        unique = f"{name}#{copies[name]}"
                    taken.add(unique)
                    yield record if unique is record.id else record._replace(id=unique)
        except DataError as error:
            raise DataError(f"{file.name}: {error}") from error
        for (noun, notice), count in file.tallies.items():
            report.notify(f"{file.name}: {notice.replace('{}', plural(count, noun), 1)}")
        if not file.records:
            report.notify(f"{file.name} holds no records.")


def raise_problems(report: Report, *, can_skip: bool = True) -> None:
    """Stop with the first bad records, how many more there are, and what to try."""
    if not report.problems:
        return
    lines = list(map(str, report.problems[:_PROBLEMS_SHOWN]))
    if more := len(report.problems) - len(lines):
        lines.append(
            f"... and {more:,} more ({plural(len(report.problems), 'bad record')} in all)."
        )
    hints = [*dict.fromkeys(problem.hint for problem in report.problems if problem.hint)]
    hints += ["--on-error skip leaves bad records out"] * can_skip
    raise DataError(
        "\n".join([*lines, f"Try: {'; '.join([*hints, 'textmosaic validate lists them all'])}."])
    )


def _records(source: Source, options: ReadOptions, report: Report) -> Iterator[Record | None]:
    """One item for each row: its record, or None for a row that went into the report."""
    file = report.files[-1]
    file.format, file.layout = source.container, source.layout
    rows = qa.flatten(source.rows, report) if options.task == "qa" else source.rows
    seen, head = [], []
    for row in rows:
        seen.append(row)
        if not row.fault and isinstance(row.value, dict) and row.value:
            head.append(row)
            if len(head) == _HEAD:
                break
    shape, keep = _settle(head, source, options, report) if head else (None, {})
    for place, value, fault in chain(seen, rows):
        try:
            if fault or shape is None or not isinstance(value, dict):
                raise BadRecordError(
                    fault or f"expected an object with fields, not {excerpt(value)}"
                )
            kept = {name: values.kept(value.get(column), column) for name, column in keep.items()}
            record = shape.parse(value)
        except BadRecordError as error:
            if shape and isinstance(value, dict) and (own_id := value.get(shape.columns["id"])):
                place = f"{place} (id {excerpt(own_id)})"
            found = report.unusable if isinstance(error, UnusableRecordError) else report.problems
            found.append(Problem(file.name, place, error.reason, error.hint, value))
            yield None
        else:
            yield record._replace(kept={**record.kept, **kept}) if kept else record


def _settle(
    head: list[Row], source: Source, options: ReadOptions, report: Report
) -> tuple[Shape, dict[str, str]]:
    """The file's shape, and the whole-row columns to carry: the file's name by the output's."""
    names = {name: None for row in head for name in row.value if isinstance(name, str)}
    shape = SHAPES[options.task](names, head, source, options, report)
    file = report.files[-1]
    file.format = f"{shape.name} ({source.container})" if shape.name else source.container
    file.columns = {role: name for role, name in shape.columns.items() if name in names}
    keep = {"comments": "comments"} if source.layout and options.keep_layout else {}
    for name in options.keep:
        if (column := find_name(names, name)) is None:
            raise DataError(f"--keep {name} names no column. {listing(names)}")
        if name not in report.token_columns and name not in (*shape.columns, *_OURS):
            keep[name] = column
    used = {*shape.columns.values(), *shape.also_reads, *keep.values(), *_OURS}
    report.left_out.update({name: None for name in names if name not in used})
    return shape, keep
