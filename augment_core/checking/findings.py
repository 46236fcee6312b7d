"""Problems as `validate` reports them: each one, and grouped by cause."""

import re
from collections.abc import Iterable
from typing import Any

from augment_core.readers.model import Problem

_PLACES_SHOWN = 4
# What differs between two records with one fault: numbers, and quoted values. A quoted name that
# opens the reason is a column's, and stays.
_PARTICULARS = re.compile(
    r"""(?P<column>^'\w+' (?=is (null|NaN|missing|empty)|should|holds))"""
    r"""|(?<!\w)(?P<quote>['"])(\\.|.)*?((?P=quote)|\.\.\.(?= [a-z]|$))"""
    r"|-?\d[\d,]*( \w+)?"
)


def described(problem: Problem) -> dict[str, str]:
    return {
        "message": str(problem),
        "hint": problem.hint,
        "place": f"{problem.file}, {problem.place}",
        "cause": _PARTICULARS.sub(lambda match: match["column"] or "...", problem.reason),
    }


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
