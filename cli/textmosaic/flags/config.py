"""Reading --config: a TOML file of flags, or the manifest of a run to repeat."""

import tomllib
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from augment_core.base import manifest
from augment_core.base.declare import declared
from augment_core.base.errors import Option, UsageError, unknown
from augment_core.settings import Settings
from textmosaic.commands import COMMANDS, module_of
from textmosaic.flags.keywords import key_for
from textmosaic.flags.recorded_run import RecordedRun

_SUBSETS = ("sample", "per_label")  # they exclude each other, so a flag for one wins over both


class Config(NamedTuple):
    path: Path
    values: dict[str, Any]  # by key, less what the user gave directly
    manifest: RecordedRun | None = None

    def provenance(self, given: Collection[str]) -> dict[str, Any]:
        """For `Settings`: the file that no output may replace, and the hashes to check."""
        recorded = self.manifest.hashes(given) if self.manifest else {}
        return {"files": (str(self.path),), "recorded": recorded}


def read_config(name: str, command: str, given: Collection[str], keys: Collection[str]) -> Config:
    """`given` are the keys that the user gave directly, and `keys` all that the command takes."""
    if any(key in given for key in _SUBSETS):
        given = [*given, *_SUBSETS]
    path = Path(name) / manifest.NAME if Path(name).is_dir() else Path(name)
    try:
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise UsageError(Option("--config"), f" cannot open {path}: {error.strerror}.") from None
    except UnicodeError:
        raise UsageError(f"{path} is not UTF-8 text, as TOML and manifests are.") from None
    # TOML may load plugins, so a file that passes for a manifest is never read as TOML.
    if path.suffix.lower() == ".json" or text.lstrip().startswith("{"):
        run = RecordedRun(path, text)
        return Config(path, run.settings(given, keys), run)
    try:
        table = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UsageError(f'{path} is not valid TOML: {error}. Quote text: task = "qa".') from None
    sections = {name: table.pop(name) for name in COMMANDS if isinstance(table.get(name), dict)}
    values = _values_in(table, path, keys) | _values_in(sections.get(command, {}), path, keys)
    return Config(path, {key: value for key, value in values.items() if key not in given})


def _values_in(table: Mapping[str, Any], path: Path, keys: Collection[str]) -> dict[str, Any]:
    values = {}
    for name, value in table.items():
        key = key_for(name)
        if key.startswith("no_") and key[3:] in declared(Settings) and isinstance(value, bool):
            key, value = key[3:], not value
        if key == "config" or (key not in keys and key not in declared(Settings)):
            _refuse_unless_known(key, path)
        if key in values:
            raise UsageError(f"{path} gives {key} twice.")
        values[key] = value
    return values


def _refuse_unless_known(key: str, path: Path) -> None:
    """One file may serve several commands, so only a key that none of them takes is a mistake."""
    flags = [one for name in COMMANDS for one in parameters_of(getattr(module_of(name), name))]
    if key not in (known := [*by_key(flags), "quiet"]):
        raise UsageError(f"{path}: ", unknown("key", key, [*known, *COMMANDS]))


def parameters_of(function: Callable[..., None]) -> list[Any]:
    """The flags and arguments that typer makes of a function."""
    import typer  # the Python API seldom needs it

    app = typer.Typer(add_completion=False)
    app.command()(function)
    return typer.main.get_command(app).params


def by_key(parameters: list[Any]) -> dict[str, Any]:
    """The flags and the inputs, by the names that a config has for them."""
    return {
        key_for(max(one.opts, key=len).removeprefix("--")): one
        for one in parameters
        if one.name == "inputs" or one.param_type_name == "option"
    }
