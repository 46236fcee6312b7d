"""Warnings that the commands and the Python API word alike."""

from augment_core.base.errors import Message, Option, excerpt, plural
from augment_core.readers.model import Report


def reading_notices(report: Report) -> list[str]:
    """The report's own notices, and its counts of records that were left out or repaired."""
    notices = list(report.notices)
    for left in (report.problems, report.unusable):
        if left:
            notices.append(f"Left out {plural(len(left), 'record')}. The first: {left[0]}")
    if report.repaired:
        notices.append(f"Repaired {plural(report.repaired, 'offset')}.")
    return notices


def columns_not_carried(report: Report) -> list[str]:
    """For a split, which carries every column that it can."""
    if not report.left_out:
        return []
    names = ", ".join(map(excerpt, report.left_out))
    return [
        Message(
            f"Columns left out: {names}. ",
            Option("--keep", "NAME"),
            " carries one, or says why it cannot.",
        )
    ]
