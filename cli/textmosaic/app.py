"""The `textmosaic` command."""

import errno
import gc
import io
import os
import sys
import traceback
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from augment_core import __version__
from augment_core.base.errors import TextmosaicError, UsageError
from textmosaic.commands import COMMANDS, module_of
from textmosaic.display.help_screen import program_help
from textmosaic.display.terminal import tell_error
from textmosaic.flags.command import Command

_OUT_OF_MEMORY = (
    "Out of memory. Try fewer --workers, a --sample, or a lower --max-length; "
    "for a model, a smaller one or a lower --batch-size."
)
# torch, the loader of compiled modules and threading say so with other types than MemoryError.
_WORDS_FOR_NO_MEMORY = (
    "out of memory",
    "can't allocate memory",
    "std::bad_alloc",
    "failed to map segment",
    "can't start new thread",
)


class _Program(TyperGroup):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        formatter.write(program_help(str(self.help), self.commands))


def _app_for(arguments: list[str]) -> typer.Typer:
    """With only the command that the arguments name, since importing the others takes time."""
    app = typer.Typer(
        help="Get more from a few labels, for QA, NER, summarization and classification.",
        cls=_Program,
        no_args_is_help=True,
        rich_markup_mode=None,
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_root)
    for name in arguments[:1] if arguments and arguments[0] in COMMANDS else COMMANDS:
        app.command(name, cls=Command)(getattr(module_of(name), name))
    return app


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"textmosaic {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    pass


def run(arguments: list[str] | None = None) -> int:
    """Run the command, and give its exit status."""
    try:
        app = _app_for(sys.argv[1:] if arguments is None else arguments)
        app(arguments, prog_name="textmosaic")
    except SystemExit as stop:
        # Typer and Rich answer a closed pipe with status 1, but `| head` is no failure.
        return 0 if isinstance(stop.__context__, BrokenPipeError) else int(stop.code or 0)
    except TextmosaicError as error:
        tell_error(error)
        return 2 if isinstance(error, UsageError) else 1
    except Exception as error:
        if _is_out_of_memory(error):
            # The frames that the error came through still hold the memory that ran out.
            traceback.clear_frames(error.__traceback__)
            tell_error(_OUT_OF_MEMORY)
        elif isinstance(error, OSError):
            tell_error(error)
        else:
            raise
        return 1
    return 0


def _is_out_of_memory(error: Exception) -> bool:
    if isinstance(error, MemoryError):
        return True
    if isinstance(error, OSError) and error.errno == errno.ENOMEM:
        return True
    return any(words in str(error) for words in _WORDS_FOR_NO_MEMORY)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    gc.set_threshold(100_000)  # rows make many short-lived tuples, and no cycles
    status = run()
    try:
        sys.stdout.flush()
    except OSError:
        os._exit(status)  # or Python would try again on its way out, and complain
    gc.freeze()  # a last search for cycles among all modules would only delay the exit
    sys.exit(status)
