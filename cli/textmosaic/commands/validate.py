from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit

from augment_core.base.errors import Option, UsageError, plural
from augment_core.checking.findings import grouped
from augment_core.checking.folder import check_folder, is_output_folder
from augment_core.checking.inputs import check_input
from augment_core.readers import hints_in
from augment_core.settings import Settings
from textmosaic.display.terminal import console, is_quiet, say, say_json, table
from textmosaic.flags import options as shared

EXAMPLES = """
textmosaic validate train.json --task qa
textmosaic validate out/
"""
FIRST_FLAGS = ("--task", "--json")

_MOST_LABELS = 40


@shared.takes_settings(*shared.READ_SETTINGS, optional=True)
def validate(
    settings: Settings | None,
    inputs: Annotated[
        list[str] | None,
        Argument(metavar="INPUT", help="Input files, or one output folder. Default: stdin."),
    ] = None,
    as_json: shared.Json = False,
) -> None:
    """Check a data set for bad records and labels.

    It shows the format, columns, lengths and labels that it finds, and exits with 1 if anything is
    wrong. It also checks a folder that augment wrote, which needs no --task.
    """
    inputs = shared.inputs_or_stdin(inputs)
    if len(inputs) == 1 and is_output_folder(Path(inputs[0])):
        result, show = check_folder(Path(inputs[0])), _say_folder
    elif settings is not None:
        result, show = check_input(inputs, settings.reading), _say_input
    elif (Path(inputs[0]) / "epoch-000").exists():
        result, show = check_folder(Path(inputs[0])), _say_folder
    else:
        raise UsageError(
            "Give ", Option("--task"), ", unless you are checking a folder that augment wrote."
        )
    problems = result["problems"]
    if as_json:
        say_json({"ok": not problems, **result, "problem_groups": grouped(problems)})
    else:
        if not is_quiet():
            show(result)
        for note in (notes := _notes(result)):
            say(f"Note: {note}", "yellow")
        if problems:
            _say_problems(problems)
        elif notes:
            say(f"No bad records, but {plural(len(notes), 'note')} to check.", "yellow")
        elif not is_quiet():
            say("No problems.", "green")
    raise Exit(1 if problems else 0)


def _say_folder(result: dict[str, Any]) -> None:
    if "rows" in result:
        say(f"{result['folder']}: {result['task']}, {result['method']}", "bold")
        shards = plural(result["shards"], f"{result['format']} shard")
        say(f"Checked hashes, counts and labels: {shards}, {plural(result['rows'], 'row')}.")


def _say_input(result: dict[str, Any]) -> None:
    for file in filter(lambda file: file["format"], result["files"]):
        say(f"{file['name']}: {file['format']}, {plural(file['records'], 'record')}", "bold")
        if file["columns"] and file["format"] != "CoNLL":
            say("Columns: " + ", ".join(f"{role}={name}" for role, name in file["columns"].items()))
    if "scheme" in result:
        say(f"Tag scheme: {result['scheme']}")
    if "examples" in result:
        usable = [plural(result["examples"], "example")]
        usable.append(plural(result["distinct_texts"], "distinct text"))
        if "without_entities" in result:
            usable.append(f"{result['without_entities']:,} with no entity")
        say(f"Usable: {', '.join(usable)}\n")
        lengths = [(name, *spread.values()) for name, spread in result["words"].items()]
        console().print(table(("words", *result["words"]["text"]), lengths, numeric=range(1, 7)))
        say()
    if counts := list(result.get("labels", {}).items()):
        shown, rest = counts[:_MOST_LABELS], counts[_MOST_LABELS:]
        if rest:
            shown.append((f"{len(rest):,} more", sum(count for _, count in rest)))
        rows = ((name, f"{count:,}") for name, count in shown)
        console().print(table(("label", "count"), rows, numeric=(1,)))
        say()


def _notes(result: dict[str, Any]) -> list[str]:
    unusable = result.get("unusable", {})
    notes = [f"{plural(count, 'unusable record')}: {why}." for why, count in unusable.items()]
    if result.get("repaired"):
        notes.append(f"{plural(result['repaired'], 'offset')} can be repaired.")
    return [*notes, *result.get("notices", ())]


def _say_problems(problems: list[dict[str, str]]) -> None:
    groups = grouped(problems)
    for group in groups:
        say(group["first"], "red")
        if others := group["places"][1:]:
            say(f"  {group['count']:,} like this in all. The next:")
            for place in others:
                say(f"    {place}")
    summary = f"{plural(len(problems), 'problem')}."
    if len(groups) < len(problems):
        summary += " --json lists each."
    if hints := hints_in(problem["hint"] for problem in problems):
        summary += f" Try: {'; '.join(hints)}."
    say(summary, "bold red")
