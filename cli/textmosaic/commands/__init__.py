"""One module for each command: its options, and how it shows its result.

A module holds a function of the command's name, whose docstring opens its help. That goes on with
the first line of `EXAMPLES`, the required flags and the `FIRST_FLAGS`, all within 24 lines.
"""

import importlib
from types import ModuleType

COMMANDS = (
    *("validate", "split"),
    *("augment", "preview", "methods", "trial"),
    *("train", "label", "score", "ensemble"),
)


def module_of(command: str) -> ModuleType:
    return importlib.import_module(f"{__name__}.{command}")
