"""Declaring a setting. The command, the API and the manifest all take it from the declaration."""

from collections.abc import Callable, Mapping
from dataclasses import MISSING, Field, field, fields
from typing import Any, NamedTuple

# The headings under which --help lists the settings.
COMMON = None  # among the main options where a command says so, and otherwise next
ROWS = "Choosing and varying rows"
LENGTH = "Length and language"
MODELS = "Language model"
READING = "Reading"
TOPICS = (ROWS, LENGTH, MODELS, READING)


class Declaration(NamedTuple):
    help: str
    group: str | None
    metavar: str | None
    flag: str | None  # needed only where it is not the setting's name with hyphens
    repeats: bool  # whether the flag may be given several times
    is_comma_list: bool  # whether one text may hold several values
    may_name_file: bool
    tidy: Callable[[Any], Any] | None  # checks a value, and spells it as manifests record it


def setting(
    default: Any,
    help: str,
    group: str | None,
    *,
    metavar: str | None = None,
    flag: str | None = None,
    repeats: bool = False,
    is_comma_list: bool = False,
    may_name_file: bool = False,
    tidy: Callable[[Any], Any] | None = None,
) -> Any:
    """A dataclass field with its declaration. `MISSING` as the default makes it required."""
    metadata = {
        "declaration": Declaration(
            help, group, metavar, flag, repeats, is_comma_list, may_name_file, tidy
        )
    }
    if isinstance(default, Mapping):
        return field(default_factory=dict, metadata=metadata)
    return field(default=default, metadata=metadata)


def declared(settings: Any) -> dict[str, Field[Any]]:
    """The settings of a dataclass, or of an instance of one, by name."""
    return {one.name: one for one in fields(settings) if "declaration" in one.metadata}


def declaration_of(one: Field[Any]) -> Declaration:
    declaration: Declaration = one.metadata["declaration"]
    return declaration


def default_of(one: Field[Any]) -> Any:
    return one.default if one.default_factory is MISSING else one.default_factory()


def flag_of(one: Field[Any]) -> str:
    return declaration_of(one).flag or f"--{one.name.replace('_', '-')}"


def files_named(settings: Any) -> list[str]:
    """The values that may be the names of files. Tidying replaces some with the file's content."""
    names: list[str] = []
    for name, one in declared(settings).items():
        declaration, value = declaration_of(one), getattr(settings, name)
        if declaration.may_name_file and isinstance(value, str):
            names.append(value)
        elif declaration.may_name_file and declaration.repeats:
            names += value
    return names


def tidy_all(settings: Any) -> None:
    """Tidy every value of a frozen dataclass in place. For its `__post_init__`."""
    for name, one in declared(settings).items():
        tidy, value = declaration_of(one).tidy, getattr(settings, name)
        if tidy and value is not None:
            object.__setattr__(settings, name, tidy(value))
