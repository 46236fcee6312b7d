"""What every command does before it runs: its help, --quiet, --config, and flags given twice."""

import copy
from collections.abc import Collection, Mapping
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from augment_core.output.destination import plan_output
from augment_core.readers.values import as_list
from textmosaic.commands import module_of
from textmosaic.display import terminal
from textmosaic.display.help_screen import GENERAL, command_help
from textmosaic.flags.config import Config, by_key, parameters_of, read_config
from textmosaic.flags.keywords import only_value
from textmosaic.flags.options import REQUIRED, option

_CONFIG_HELP = "Take flags from a TOML file, or repeat the run that a manifest.json records."
_QUIET_HELP = "Print only results, warnings and errors."


def _common_flags(
    config: Annotated[str | None, option(_CONFIG_HELP, metavar="FILE", expose_value=False)] = None,
    quiet: Annotated[bool, option(_QUIET_HELP, "--quiet", "-q", expose_value=False)] = False,
) -> None:
    """`Command` acts on these itself, so a command's function never gets them."""


class Command(TyperCommand):
    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        config, quiet = parameters_of(_common_flags)
        self._setting_names = getattr(self.callback, "setting_names", ())
        config.rich_help_panel = quiet.rich_help_panel = GENERAL
        self.params += [config, quiet] if self._setting_names else [quiet]

    def format_help(self, ctx: Any, formatter: Any) -> None:
        module = module_of(str(self.name))
        whole = ctx.meta["whole"]
        formatter.write(command_help(self, module.EXAMPLES, module.FIRST_FLAGS, whole=whole))

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        ctx.meta["whole"] = "-h" not in args
        # A first look at the command line, since a config stands in only for what it leaves out.
        typed = self._typed(ctx, args)
        terminal.set_quiet("quiet" in typed)
        if "config" in typed and "help" not in typed:
            self._configure(ctx, typed)
        return super().parse_args(ctx, args)

    def _typed(self, ctx: Any, args: list[str]) -> dict[str, Any]:
        """The values on the command line. A flag that takes one must not be given two."""
        parser = self.make_parser(ctx)
        single = [
            one for one in self.params if one.param_type_name == "option" and not one.multiple
        ]
        for one in single:
            collecting = copy.copy(one)
            collecting.multiple = True
            collecting.add_to_parser(parser, ctx)
        parsed, _, _ = parser.parse_args(list(args))
        typed = {
            name: value
            for name, value in parsed.items()
            if isinstance(value, str | bool | list | tuple) and value != ()
        }
        for one in single:
            if one.name in typed:
                typed[one.name] = only_value(max(one.opts, key=len), parsed[one.name])
        return typed

    def _configure(self, ctx: Any, typed: Mapping[str, Any]) -> None:
        parameters = by_key(self.params)
        given = {key: typed[one.name] for key, one in parameters.items() if one.name in typed}
        if "compare" in given:
            given["method"] = given["compare"]
        config = read_config(str(typed["config"]), str(self.name), given, parameters)
        values = dict(config.values)
        if config.manifest:
            values |= self._as_the_manifest_ran(config, given, parameters)
        if "compare" in parameters and "method" in values:
            values.setdefault("compare", values.pop("method"))
        terminal.set_quiet(bool(given.get("quiet") or values.get("quiet")))
        if unused := [key for key in values if key not in parameters]:
            terminal.tell(f"{self.name} does not use {', '.join(unused)} from {config.path}.")

        # Settings go straight to `takes_settings`, as lists and tables that no flag could spell.
        settings = {key: value for key, value in values.items() if key in self._setting_names}
        ctx.obj = {**settings, **config.provenance(given)}
        ctx.default_map = {
            one.name: _as_typed(values[key], one)
            for key, one in parameters.items()
            if key in values and (key not in settings or key in REQUIRED)
        }

    def _as_the_manifest_ran(
        self, config: Config, given: Mapping[str, Any], parameters: Collection[str]
    ) -> dict[str, Any]:
        """The manifest's input, and its format if the output is a folder again."""
        assert config.manifest is not None
        values: dict[str, Any] = {}
        if "input" in parameters and "input" not in given:
            values["input"] = config.manifest.find_inputs()
        if "shard_size" in parameters:
            task = config.values.get("task") or given["task"]
            if plan_output(task.lower(), given.get("output")).is_folder:
                values |= config.manifest.folder_layout()
        return {key: value for key, value in values.items() if key not in given}


def _as_typed(value: Any, parameter: Any) -> Any:
    """A config's value as the command line would give it, for typer to check."""
    if parameter.multiple or parameter.nargs == -1:
        return list(map(str, as_list(value)))
    if isinstance(value, list | dict):
        raise typer.BadParameter("the config gives several values; give one.", param=parameter)
    return str(value)
