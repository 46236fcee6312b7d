"""The options that several commands share."""

import sys
from dataclasses import fields
from typing import Annotated, Any

from typer import Argument, Option

from augment_core.errors import UsageError
from augment_core.readers.model import INPUT_FORMATS
from augment_core.settings import Settings
from augment_core.tasks import TASKS

READING = "Reading"
LENGTH = "Length and sentences"


def option(
    text: str, *names: str, metavar: str | None = None, panel: str | None = None, **more: Any
) -> Any:
    return Option(*names, help=text, metavar=metavar, rich_help_panel=panel, **more)


Inputs = Annotated[
    list[str] | None,
    Argument(
        metavar="INPUT",
        help="Files or folders, read in order as one data set. Default: stdin.",
    ),
]
TaskName = Annotated[str, option(f"One of {', '.join(TASKS)}.", "--task", metavar="TASK")]
Method = Annotated[
    str,
    option(
        "Steps joined by +, such as mosaic or masking+xrd:alpha=0.3. See: textmosaic methods.",
        "--method",
        metavar="RECIPE",
    ),
]
Seed = Annotated[int, option("The same seed gives the same rows.")]
Shuffle = Annotated[bool, option("Each epoch in its own order, or the same rows in input order.")]
Sample = Annotated[str | None, option("Use a seeded subset, such as 64 or 40%.", metavar="SIZE")]
KeepOriginal = Annotated[
    bool, option("Each epoch also holds every example unchanged.", "--keep-original")
]
Json = Annotated[bool, option("Print the result as JSON.", "--json")]

MaxLength = Annotated[
    int | None, option("Longest row, in words or in --tokenizer's tokens.", panel=LENGTH)
]
Tokenizer = Annotated[
    str | None,
    option(
        "Hub name or tokenizer.json; sets the unit of length and the mask.",
        metavar="NAME",
        panel=LENGTH,
    ),
]
Lang = Annotated[str, option("Language of spaCy's sentencizer.", metavar="CODE", panel=LENGTH)]
SpacyModel = Annotated[
    str | None,
    option("A trained spaCy pipeline to split sentences with.", metavar="NAME", panel=LENGTH),
]

InputFormat = Annotated[
    str | None,
    option(
        f"One of {', '.join(INPUT_FORMATS)}. Default: by structure.",
        metavar="FORMAT",
        panel=READING,
    ),
]
Encoding = Annotated[
    str | None, option("The input's encoding, if not UTF-8.", metavar="NAME", panel=READING)
]
Split = Annotated[
    str | None, option("Which split of a data set to read.", metavar="NAME", panel=READING)
]
Columns = Annotated[
    list[str] | None,
    option(
        "The column that plays a role: document=body, or for CoNLL ner_tags=3.",
        "--column",
        metavar="ROLE=NAME",
        panel=READING,
    ),
]
Labels = Annotated[
    str | None,
    option(
        "Names of integer tags from 0: O,B-PER,I-PER or a file.", metavar="NAMES", panel=READING
    ),
]
Keep = Annotated[
    list[str] | None, option("Carry another input column.", metavar="COLUMN", panel=READING)
]
OnError = Annotated[str, option("At a bad record: fail or skip.", metavar="CHOICE", panel=READING)]
RepairOffsets = Annotated[
    bool,
    option("Move a misplaced answer to its nearest occurrence.", "--repair-offsets", panel=READING),
]


def settings_from(parameters: dict[str, Any], **changes: Any) -> Settings:
    """Settings from those of a command's parameters that bear a setting's name."""
    given = {field.name: (parameters | changes).get(field.name) for field in fields(Settings)}
    pairs = [text.partition("=") for text in given.pop("columns") or ()]
    if wrong := [role for role, _, name in pairs if not name]:
        raise UsageError(f"--column takes ROLE=NAME, such as document=body, not {wrong[0]!r}.")
    columns = {role: name for role, _, name in pairs}
    return Settings(
        columns=columns, **{name: value for name, value in given.items() if value is not None}
    )


def inputs_or_stdin(inputs: list[str] | None) -> list[str]:
    if not inputs and (sys.stdin is None or sys.stdin.isatty()):
        raise UsageError("No input. Name a file, or pipe data in.")
    return inputs or ["-"]
