"""Settings as keywords: checking values that no flag has parsed, and spelling options."""

import json
import os
import re
import typing
from collections.abc import Iterable, Mapping
from dataclasses import Field
from types import UnionType
from typing import Any

import numpy as np

from augment_core.base.declare import declaration_of, declared, flag_of
from augment_core.base.errors import Message, Option, UsageError, excerpt
from augment_core.settings import Settings

# A config's key is a flag's name or a keyword. Where the two differ, both mean the setting.
_KEY_FOR_NAME = {
    "inputs": "input",
    "o": "output",
    **{flag_of(one)[2:].replace("-", "_"): name for name, one in declared(Settings).items()},
}


class Verbatim(tuple[Any, ...]):
    """A manifest's list. Its items are the values themselves, and never the names of files."""


def key_for(name: str) -> str:
    key = name.strip().lower().replace("-", "_")
    return _KEY_FOR_NAME.get(key, key)


def make_settings(values: Mapping[str, Any]) -> Settings:
    """From Python's or a config's values, which may be of any type."""
    fields = declared(Settings)
    checked = {
        name: _checked(fields[name], value) if name in fields else value
        for name, value in values.items()
    }
    return Settings(**checked)


def _checked(field: Field[Any], value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if isinstance(value, str) and declaration_of(field).is_comma_list:
        value = comma_list(value)
    kinds = typing.get_args(field.type) if isinstance(field.type, UnionType) else (field.type,)
    if value is None and type(None) in kinds:
        return None
    if bool in kinds:
        expected, fits = "true or false", isinstance(value, int) and value in (0, 1)
        value = bool(value) if fits else value
    elif int in kinds:
        expected = "a whole number or a share such as '40%'" if str in kinds else "a whole number"
        is_whole = re.fullmatch(r"-?[0-9]{1,30}(\.0)?", str(value)) is not None
        fits = is_whole or (str in kinds and isinstance(value, str))
        value = int(str(value).removesuffix(".0")) if is_whole else value
    elif str in kinds:
        expected, fits = "text", isinstance(value, str)
    else:
        expected, fits = "text or a list of texts", isinstance(value, Iterable)
        if fits and not isinstance(value, str | Mapping):
            value = (tuple if isinstance(value, Verbatim) else list)(map(str, value))
    if not fits:
        raise UsageError(Option(flag_of(field)), f" takes {expected}, not {excerpt(value)}.")
    if typing.get_origin(field.type) is Mapping and isinstance(value, list):
        _refuse_a_key_given_twice(flag_of(field), value)
    return value


def _refuse_a_key_given_twice(flag: str, pairs: list[str]) -> None:
    by_key: dict[str, list[str]] = {}
    for text in pairs:
        key, _, name = text.partition("=")
        key = key.strip().lower()
        by_key.setdefault(key, []).append(f"{key}={name}")
    for given in by_key.values():
        only_value(flag, given)


def only_value(flag: str, values: Iterable[Any]) -> Any:
    """The value of a flag that takes one, however often it was given."""
    first, *others = dict.fromkeys(values)
    if others:
        given = Message(" and ").join(Option(flag, value) for value in (first, *others))
        raise UsageError(given, " contradict each other. Give one of them.")
    return first


def comma_list(text: str) -> list[str]:
    if os.path.isfile(text):
        return [text]  # whose name may hold a comma
    return [entry.strip() for entry in re.split("[,\n]", text)]


def in_keywords(message: str) -> str:
    """A message with `on_error="skip"` where the command would say --on-error skip."""
    return Message(message).spelt(_as_keyword)


def _as_keyword(option: Option) -> str:
    name, value = key_for(option.flag.lstrip("-")), option.value
    if value is None:
        return f"`{name}`"
    if name == "columns" and isinstance(value, str):
        role, _, column = value.partition("=")
        value = {role: column}
    spelt = value if isinstance(value, bool) else json.dumps(value, ensure_ascii=False, default=str)
    return f"{name}={spelt}"
