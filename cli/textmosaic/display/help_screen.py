"""--help. Its first screen is enough for a first run, and the other flags follow by topic."""

import re
import shutil
import textwrap
import typing
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

import typer

from augment_core.base.declare import TOPICS

_FLAG_WIDTH = 23
GENERAL = "General"
_OWN = "More options"
_JOB = """\
textmosaic augment few.conll --task ner --method mosaic -o more.conll
textmosaic train few.conll --task ner --unlabelled notes/ -o tagger/
textmosaic label notes/ --model tagger/ -o labelled.jsonl
textmosaic score gold.conll labelled.jsonl --task ner"""


def program_help(summary: str, commands: Mapping[str, Any]) -> str:
    lines = [f"{_bold('Usage:')} textmosaic COMMAND [OPTIONS]", "", *_wrapped(summary), ""]
    lines += [_bold("Examples:"), *_examples(_JOB.splitlines()), "", _bold("Commands:")]
    for name, command in commands.items():
        lines += _entry(name, command.help.partition("\n")[0], 12)
    lines += ["", "textmosaic COMMAND --help explains a command. --version prints the version."]
    return "\n".join(lines)


def command_help(command: Any, examples: str, first_flags: Collection[str], *, whole: bool) -> str:
    """The first screen has the first example, the inputs, the required flags and `first_flags`."""
    types = typing.get_type_hints(command.callback)
    inputs = [one for one in command.params if one.param_type_name == "argument"]
    flags = [one for one in command.params if one not in inputs]
    first = [one for one in flags if one.required]
    first += [one for name in first_flags for one in flags if name in one.opts and not one.required]
    example, *more = examples.strip().splitlines()

    def entries(parameters: Iterable[Any]) -> Iterator[str]:
        for one in parameters:
            yield from _entry(_name(one, types.get(one.name)), _description(one), _FLAG_WIDTH)

    usage = " ".join(f"{one.metavar}..." if one.nargs == -1 else one.metavar for one in inputs)
    lines = [f"{_bold('Usage:')} textmosaic {command.name} {f'{usage} [OPTIONS]'.lstrip()}", ""]
    lines += [*_wrapped(command.help), "", _bold("Example:"), *_examples([example]), ""]
    lines += [_bold("Main options:"), *entries([*inputs, *first])]
    if not whole:
        return "\n".join([*lines, "", "--help lists all the options."])
    for topic, group in _by_topic(one for one in flags if one not in first).items():
        lines += ["", _bold(f"{topic}:"), *entries(group)]
    lines += _entry("-h, --help", "Show the main options (-h), or all of them.", _FLAG_WIDTH)
    if more:
        lines += ["", _bold("More examples:"), *_examples(more)]
    return "\n".join(lines)


def _by_topic(flags: Iterable[Any]) -> dict[str, list[Any]]:
    """The command's own topics come before those that it shares with other commands."""
    groups: dict[str, list[Any]] = {_OWN: []}
    for one in flags:
        groups.setdefault(one.rich_help_panel or _OWN, []).append(one)
    last = (*TOPICS, GENERAL)
    order = [*(topic for topic in groups if topic not in last), *last]
    return {topic: groups[topic] for topic in order if groups.get(topic)}


def _name(parameter: Any, annotation: Any) -> str:
    if parameter.param_type_name == "argument":
        return str(parameter.metavar)
    names = ", ".join([*sorted(parameter.opts, key=len), *parameter.secondary_opts])
    if parameter.is_flag:
        return names
    is_number = {int, float} & {annotation, *typing.get_args(annotation)}
    return f"{names} {parameter.metavar or ('N' if is_number else 'TEXT')}"


def _description(parameter: Any) -> str:
    text: str = parameter.help
    if parameter.param_type_name == "argument":
        return text
    if parameter.multiple:
        text += " Repeatable."
    if parameter.required:
        return f"{text} Required."
    if parameter.default is None or parameter.default is False:
        return text
    default = parameter.opts[0] if parameter.default is True else parameter.default
    return f"{text} Default: {default}."


def _entry(name: str, text: str, width: int) -> list[str]:
    """Two columns. A name that is too long for the first gets a line of its own."""
    lines = _wrapped(text, " " * width)
    if len(name) + 4 > width:
        return [f"  {_bold(name)}", *lines]
    return [f"  {_bold(name)}{lines[0][len(name) + 2 :]}", *lines[1:]]


def _examples(commands: Iterable[str]) -> Iterator[str]:
    """Long commands are broken before a flag, so that they can still be pasted into a shell."""
    for command in commands:
        line, *rest = re.split(" (?=-)", f"  {command}")
        for words in rest:
            if len(f"{line} {words} \\") > _width():
                yield f"{line} \\"
                line = "     "
            line += f" {words}"
        yield line


def _wrapped(text: str, indent: str = "") -> list[str]:
    return textwrap.wrap(
        " ".join(text.split()),
        _width(),
        initial_indent=indent,
        subsequent_indent=indent,
        break_on_hyphens=False,
    )


def _width() -> int:
    return min(max(shutil.get_terminal_size().columns, 60), 100)


def _bold(text: str) -> str:
    return typer.style(text, bold=True)  # typer drops the style where it prints to no terminal
