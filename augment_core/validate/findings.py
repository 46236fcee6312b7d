"""A problem as `validate` reports it."""

from augment_core.readers.model import Problem


def described(problem: Problem) -> dict[str, str]:
    return {"message": str(problem), "hint": problem.hint}


def fault(message: str) -> dict[str, str]:
    return {"message": message, "hint": ""}
