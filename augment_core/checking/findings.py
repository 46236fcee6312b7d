"""Problems as `validate` reports them: each one, and grouped by cause."""

import re
from collections.abc import Iterable
from typing import Any

from augment_core.readers.model import Report

_PLACES_SHOWN = 4
# What differs between two records with one fault: quoted values, and numbers with their units.
_QUOTED = r"""(?<!\w)(?P<quote>['"])(\\.|.)*?((?P=quote)|\.\.\.(?= [a-z]|$))"""
_PARTICULARS = re.compile(rf"{_QUOTED}|-?\d[\d,]*( \w+)?")


def bad_records(report: Report) -> list[dict[str, str]]:
    """A record's cause is its reason without the particulars. A column's name is none of them."""
    columns = {repr(name) for file in report.files for name in file.columns.values()}
    return [
        {
            "message": str(problem),
            "hint": problem.hint,
            "place": f"{problem.file}, {problem.place}",
            "cause": _PARTICULARS.sub(
                lambda found: found[0] if found[0] in columns else "...", problem.reason
            ),
        }
        for problem in report.problems
    ]


def fault(message: str) -> dict[str, str]:
    """A problem of a whole file or folder."""
    return {"message": message, "hint": "", "place": "", "cause": message}


def grouped(problems: Iterable[dict[str, str]]) -> list[dict[str, Any]]:
    """For each cause: how often it occurs, its first message, and its first few places."""
    by_cause: dict[str, list[dict[str, str]]] = {}
    for problem in problems:
        by_cause.setdefault(problem["cause"], []).append(problem)
    return [
        {
            "count": len(alike),
            "first": alike[0]["message"],
            "places": [problem["place"] for problem in alike[:_PLACES_SHOWN] if problem["place"]],
        }
        for alike in by_cause.values()
    ]
