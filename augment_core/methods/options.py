"""The options that several methods take, and how each is read from a recipe."""

from collections.abc import Callable
from typing import Any, NamedTuple


class StepOption(NamedTuple):
    parse: Callable[[str], Any]
    valid: Callable[[Any], object]
    expected: str  # completes "give ..."
    # A file that the step reads. No output may replace it, and a manifest has only its bare name.
    is_input: bool = False
    decides_rows: bool = True  # if not, it stays out of the manifest and the run's signature


RATE = StepOption(float, lambda rate: 0 <= rate <= 1, "a number from 0 to 1")
INPUT_FILE = StepOption(str, bool, "the name of a file", is_input=True)


def one_of(*names: str) -> StepOption:
    return StepOption(str.lower, names.__contains__, f"{', '.join(names[:-1])} or {names[-1]}")


def whole_number(least: int, most: int) -> StepOption:
    return StepOption(
        int, range(least, most + 1).__contains__, f"a whole number from {least} to {most}"
    )


OPTIONS = {
    "alpha": RATE,
    "p": RATE,
    "until": StepOption(int, lambda epoch: epoch >= 0, "the number of an epoch, from 0"),
    "n": whole_number(0, 100),
    "tiles": whole_number(2, 32),
    "partners": one_of("careful", "any"),
    "token": StepOption(str, lambda token: token.isprintable() and token, "a mask token"),
    "synonyms": INPUT_FILE._replace(expected="strict, or the name of a file"),
}
