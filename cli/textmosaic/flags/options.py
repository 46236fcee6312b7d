"""The options that several commands share, and the flags made from the declared settings."""

import inspect
import sys
from collections.abc import Callable, Iterable
from dataclasses import Field
from functools import wraps
from typing import Annotated, Any

from typer import Argument, Context, Option

from augment_core.base.declare import declaration_of, declared, default_of, flag_of
from augment_core.base.errors import UsageError
from augment_core.readers.options import ReadSettings
from augment_core.settings import Settings
from textmosaic.flags.keywords import comma_list, make_settings

_Function = Callable[..., None]

READ_SETTINGS = tuple(declared(ReadSettings))
ALL_SETTINGS = tuple(declared(Settings))
REQUIRED = ("task", "method")


def option(
    text: str, *names: str, metavar: str | None = None, panel: str | None = None, **more: Any
) -> Any:
    return Option(*names, help=text, metavar=metavar, rich_help_panel=panel, **more)


Inputs = Annotated[
    list[str] | None,
    Argument(
        metavar="INPUT",
        help="Files or folders, read as one data set. Default: stdin.",
    ),
]
Json = Annotated[bool, option("Print the result as JSON.", "--json")]


def takes_settings(
    *names: str, without: Iterable[str] = (), optional: bool = False, as_values: bool = False
) -> Callable[[_Function], _Function]:
    """Give a command the flags of these settings. It gets their values as `settings`.

    With `optional`, --task may be left out, and `settings` is then None. With `as_values`,
    `settings` is a dict, for a command that learns its task in another way.
    """
    chosen = [name for name in names if name not in without]
    flags = [_flag(declared(Settings)[name], optional) for name in chosen]

    def decorate(command: _Function) -> _Function:
        @wraps(command)
        def with_settings(context: Context, **arguments: Any) -> None:
            values = {name: arguments.pop(name) for name in chosen}
            given = {name: value for name, value in values.items() if value is not None}
            given |= context.obj or {}  # what --config gives for the flags that were left out
            settings = make_settings(given) if "task" in given else None
            command(settings=given if as_values else settings, **arguments)

        # Typer builds flags from a signature, so the settings take the place of `settings` in it.
        context = inspect.Parameter("context", inspect.Parameter.KEYWORD_ONLY, annotation=Context)
        parameters = [context]
        for own in inspect.signature(command).parameters.values():
            parameters += flags if own.name == "settings" else [own.replace(kind=own.KEYWORD_ONLY)]
        with_settings.__annotations__ = {one.name: one.annotation for one in parameters}
        vars(with_settings).update(
            __signature__=inspect.Signature(parameters), setting_names=chosen
        )
        return with_settings

    return decorate


def _flag(one: Field[Any], optional: bool) -> inspect.Parameter:
    declaration, name, default = declaration_of(one), flag_of(one), default_of(one)
    kind: Any = str | None
    if declaration.repeats:
        kind = list[str] | None
    elif one.type in (bool, int, int | None):
        kind = one.type
    if isinstance(default, bool):  # --no-X also undoes what a config sets
        name = f"{name}/--no-{name.removeprefix('--')}"
    if one.name in REQUIRED:
        default = None if optional else inspect.Parameter.empty
    elif default in ((), {}):
        default = None
    described = option(
        declaration.help,
        name,
        metavar=declaration.metavar,
        panel=declaration.group,
        callback=_all_entries if declaration.is_comma_list else None,
    )
    return inspect.Parameter(
        one.name,
        inspect.Parameter.KEYWORD_ONLY,
        default=default,
        annotation=Annotated[kind, described],
    )


def _all_entries(texts: list[str] | None) -> list[str]:
    return [entry for text in texts or () for entry in comma_list(text)]


def inputs_or_stdin(inputs: list[str] | None) -> list[str]:
    if not inputs and (sys.stdin is None or sys.stdin.isatty()):
        raise UsageError("No input. Name a file, or pipe data in.")
    return inputs or ["-"]
