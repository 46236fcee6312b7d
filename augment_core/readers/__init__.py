"""Reading: a container gives rows, and the task's shape checks them into records."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from augment_core.base.errors import DataError, Message, Option, excerpt, plural
from augment_core.readers.model import (
    STDIN,
    BadRecordError,
    FileReport,
    Place,
    Problem,
    Record,
    Report,
    Source,
    UnusableRecordError,
)
from augment_core.readers.options import DOCUMENTS, LINES, ReadOptions
from augment_core.readers.sources import Input, expand, open_source

_PROBLEMS_SHOWN = 3


class Opener(NamedTuple):
    """The steps from an input to its files, and from a file to its rows."""

    expand: Callable[[Any, ReadOptions, Report], list[Input]]
    open: Callable[[Input, ReadOptions, Report], AbstractContextManager[Source]]


_LABELLED = Opener(expand, open_source)


def read_records(
    inputs: Iterable[Any], options: ReadOptions, report: Report, opener: Opener = _LABELLED
) -> Iterator[Record]:
    """The sound records of all inputs, each with an id of its own. The rest go in the report."""
    if opener is _LABELLED and options.input_format in (LINES, DOCUMENTS):
        given_format = Option("--input-format", options.input_format)
        report.notify(given_format, " is used only for input that has no labels.")
        options = replace(options, input_format=None)
    taken: set[str] = set()
    copies: dict[str, int] = {}
    position = 0  # of the file's first record
    for given in _files_to_read(inputs, options, report, opener):
        file = FileReport("stdin" if given.name == STDIN else given.name, split=given.split)
        report.files.append(file)
        try:
            for record in _records(given, options, report, opener):
                name = unique = str(position + file.records - 1) if record.id is None else record.id
                while unique in taken:
                    copies[name] = copies.get(name, 1) + 1
                    unique = f"{name}#{copies[name]}"
                taken.add(unique)
                if unique != name:
                    report.given_ids[unique] = name
                yield record if unique is record.id else record._replace(id=unique)
        except DataError as error:
            raise DataError(f"{file.name}: ", error) from error
        position += file.records
        _sum_up(file, options, report)


def note_renamed_ids(report: Report) -> None:
    if not report.renamed:
        return
    first = next(iter(report.given_ids.values()))
    # The user may have written this id only once.
    numbering = " Examples without an id are numbered from 0, which can cause a repeat."
    report.notify(
        f"Made {plural(report.renamed, 'repeated id')} unique with #2, #3 and so on. "
        f"The first is {excerpt(first)}.{numbering if first.isdigit() else ''}"
    )


def refuse_bad_input(report: Report, options: ReadOptions, usable: int) -> None:
    """Stop at bad records, unless the user skips them, and at an input that gave no example."""
    if options.on_error == "fail" or not usable:
        raise_problems(report, can_skip=bool(usable))
    if not usable:
        names = ", ".join(file.name for file in report.files)
        because = f": {report.unusable[0].reason}" if report.unusable else ""
        raise DataError(f"No usable records in {names}{because}.")


def raise_problems(report: Report, *, can_skip: bool = True, has_labels: bool = True) -> None:
    """Stop with the first bad records, how many more there are, and what to try."""
    if not report.problems:
        return
    lines = list(map(str, report.problems[:_PROBLEMS_SHOWN]))
    if more := len(report.problems) - len(lines):
        lines.append(
            f"... and {more:,} more ({plural(len(report.problems), 'bad record')} in all)."
        )
    hints = hints_in(problem.hint for problem in report.problems)
    if can_skip:
        hints.append(Message(Option("--on-error", "skip"), " leaves bad records out"))
    if has_labels:
        hints.append("textmosaic validate counts them by cause")
    advice = Message("\nTry: ", Message("; ").join(hints), ".") if hints else ""
    raise DataError("\n".join(lines), advice)


def hints_in(hints: Iterable[str]) -> list[str]:
    """Each piece of advice once."""
    return list(dict.fromkeys(filter(None, hints)))


def _files_to_read(
    inputs: Iterable[Any], options: ReadOptions, report: Report, opener: Opener
) -> Iterator[Input]:
    """A pattern such as `train/*` names seq.in and seq.out, and either one brings in the other."""
    brought_in: set[Path] = set()
    for one in inputs:
        for given in opener.expand(one, options, report):
            if given.data is None and Path(given.name) in brought_in:
                continue
            yield given
            brought_in.update(map(Path, report.files[-1].paths))


def _records(
    given: Input, options: ReadOptions, report: Report, opener: Opener
) -> Iterator[Record]:
    """One file's sound records. Its report counts every row, and takes those that give none."""
    file = report.files[-1]
    options = replace(options, columns={**given.columns, **options.columns})
    if given.label_separator and options.schema.has_classes:
        options = replace(options, label_separator=given.label_separator)
    with opener.open(given, options, report) as source:
        file.format, file.layout = source.container, source.layout
        rows, shape = options.schema.shaper(source, options, report)
        for place, value, fault, token_lines in rows:
            file.records += 1
            try:
                if fault:
                    raise BadRecordError(fault) if isinstance(fault, str) else fault
                record = shape.parse(value)
            except BadRecordError as error:
                if isinstance(value, dict) and (own_id := value.get(shape.columns.get("id"))):
                    place = f"{place} (id {excerpt(own_id)})"
                is_sound = isinstance(error, UnusableRecordError)
                found = report.unusable if is_sound else report.problems
                found.append(Problem(file.name, place, error.reason, error.hint, value))
            else:
                if report.keeps_places:
                    report.places.append(Place(file.name, place, token_lines))
                yield record
        if shape.conclude:
            shape.conclude()


def _sum_up(file: FileReport, options: ReadOptions, report: Report) -> None:
    for (noun, notice), count in file.tallies.items():
        report.note(notice.replace("{}", plural(count, noun), 1))
    if not file.records:
        report.notify(f"{file.name} holds no records.")
    elif options.split and not file.split:
        asked = Option(options.split_flag, options.split)
        report.notify(asked, " is not used where an input has no splits.")
