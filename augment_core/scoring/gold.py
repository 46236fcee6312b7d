"""The labelled set that predictions are scored against."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, NamedTuple

from augment_core.base.errors import DataError, plural
from augment_core.readers import raise_problems, read_records
from augment_core.readers.class_form import NO_LABEL
from augment_core.readers.model import Record, Report
from augment_core.readers.options import ReadOptions
from augment_core.tasks import TASKS, Task
from augment_core.text.tags import parse_tag
from augment_core.text.units import Text
from augment_core.text.words import count_words


class Item(NamedTuple):
    id: str
    text: Text
    reference: Any  # accepted answers, entity spans, a summary or a label
    question: str = ""

    @property
    def length(self) -> int:
        return count_words(self.text)


class Gold(NamedTuple):
    task: str
    items: list[Item]
    class_names: tuple[str, ...] = ()

    def tag_test(self) -> Callable[[str], bool]:
        """For NER: whether a word is a tag. In the IO scheme, one of the gold's types is one."""
        types = {span[2] for item in self.items for span in item.reference}
        return lambda word: word in types or parse_tag(word) is not None


def load_gold(
    inputs: Iterable[Any], options: ReadOptions, report: Report, *, labelled: bool = True
) -> Gold:
    options = replace(options, answers="listed" if labelled else "ignored")
    task = TASKS[options.task]
    items = [_item(task, record) for record in read_records(inputs, options, report)]
    if options.on_error == "fail":
        raise_problems(report)
    name = report.files[0].name
    # `datasets` hides a test set's classes behind -1. Beside other numbers, -1 may be a class.
    if items and all(item.reference == str(NO_LABEL) for item in items):
        raise DataError(f"{name} has no labels: each is {NO_LABEL}. Score on another split.")
    if not items:
        because = f": {report.unusable[0].reason}" if report.unusable else ""
        raise DataError(f"No usable records in {name}{because}.")
    if left := len(report.problems) + len(report.unusable):
        report.notify(f"{name}: left out {plural(left, 'record')} that cannot be scored.")
    if report.renamed:
        report.notify(
            f"{name}: {plural(report.renamed, 'repeated id')} now end in #2, #3 and so on."
        )
    return Gold(options.task, items, report.files[0].class_names)


def _item(task: Task, record: Record) -> Item:
    assert record.id is not None
    question = record.fields[0] if task.has_question else ""
    return Item(record.id, record.text, task.reference_of(record), question)
