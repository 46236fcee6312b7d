"""The keys that a config may have: the flags of the commands."""

import importlib
from typing import Any

import typer

from augment_core.base.declare import declared
from augment_core.settings import Settings
from textmosaic.commands import COMMANDS
from textmosaic.keywords import key_for


def parameters_by_key(command: Any) -> dict[str, Any]:
    """The flags of a command that typer has built, and its inputs."""
    return {
        key_for(max(one.opts, key=len).removeprefix("--")): one
        for one in command.params
        if one.name == "inputs" or one.param_type_name == "option"
    }


def every_key() -> list[str]:
    """This imports every command, which takes time."""
    keys = [*declared(Settings), "quiet"]
    for name in COMMANDS:
        app = typer.Typer(add_completion=False)
        app.command()(getattr(importlib.import_module(f"textmosaic.commands.{name}"), name))
        keys += parameters_by_key(typer.main.get_command(app))
    return list(dict.fromkeys(keys))
