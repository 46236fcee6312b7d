from typing import Annotated, Any

from augment_core.methods.plugins import available_methods
from augment_core.tasks import TASKS
from textmosaic.display.terminal import console, plain, say, say_json
from textmosaic.flags import options as shared
from textmosaic.flags.options import option

EXAMPLES = """
textmosaic methods
textmosaic methods --plugin my_methods.py
"""
FIRST_FLAGS = ("--plugin", "--json")


def methods(
    plugin: Annotated[
        list[str] | None,
        option("Also list your own methods, from this file or module.", metavar="FILE"),
    ] = None,
    as_json: shared.Json = False,
) -> None:
    """List the augmentation methods, their options and their tasks.

    A recipe for --method joins them with +, as in masking:alpha=0.5+xrd.
    """
    listed: list[dict[str, Any]] = [
        {
            "name": method.name,
            "summary": method.summary,
            "options": method.defaults,
            "tasks": [name for name, task in TASKS.items() if not method.refusal(task)],
        }
        for method in available_methods(plugin or ()).values()
    ]
    if as_json:
        say_json(listed)
        return
    for method in listed:
        options = ", ".join(
            f"{key}={key.upper() if value in ('', None) else value}"
            for key, value in method["options"].items()
        )
        console().print(
            plain(f"{method['name']:<16} ", "bold") + plain(method["summary"]), soft_wrap=True
        )
        say(f"{'':<17}options: {options}; tasks: {', '.join(method['tasks'])}", "dim")
    say("\nWrite a step as name or name:key=value,key=value, and join steps with +.")
    say("p is the chance that a step applies at all, and until=EPOCH stops it from that epoch on.")
