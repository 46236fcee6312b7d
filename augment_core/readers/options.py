"""What a reader is told: the user's settings, and the schema of the task's examples."""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import MISSING, dataclass, field
from pathlib import Path
from typing import Any, Literal

import orjson

from augment_core.base.declare import COMMON, READING, files_named, setting, tidy_all
from augment_core.base.errors import Message, Option, UsageError, choose
from augment_core.readers.model import Report, Row, Shape, Source

LINES, DOCUMENTS = "lines", "documents"  # texts without labels: on each line, or in each file
INPUT_FORMATS = (
    *("json", "jsonl", "squad", "mrqa", "conll", "csv", "tsv", "xlsx"),
    *("fasttext", "classes", "spacy", "parquet", "arrow", LINES, DOCUMENTS),
)
# What an input's offsets may count.
OFFSET_UNITS = {
    "chars": "characters",
    "utf16": "UTF-16 units",
    "bytes": "UTF-8 bytes",
    "tokens": "tokens",
    "tokens-inclusive": "tokens, with the end included",
    "lf": "each line end as one character",
    "crlf": "each line end as two characters",
}


def _encoding(name: str) -> str:
    try:
        b"\0\0\0\0".decode(name)
    except (LookupError, ValueError):
        raise UsageError(
            "Unknown ", Option("--encoding"), f" {name!r}. Try cp1252, latin-1 or utf-16."
        ) from None
    return codecs.lookup(name).name


def _columns(given: Mapping[str, Any] | Iterable[str]) -> dict[str, str]:
    """A mapping from role to name, or ROLE=NAME strings."""
    if isinstance(given, Mapping):
        return {role: str(name) for role, name in given.items()}
    columns = {}
    for text in [given] if isinstance(given, str) else given:
        role, _, name = text.partition("=")
        if not name:
            raise UsageError(
                Option("--column"), f" takes ROLE=NAME, such as document=body, not {role!r}."
            )
        columns[role] = name
    return columns


def _keep(given: str | Iterable[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(dict.fromkeys(given))


def _labels(given: str | Iterable[str]) -> tuple[str, ...]:
    names = _labels_in(given) if isinstance(given, str) else tuple(given)
    if len(set(names)) != len(names):
        raise UsageError(Option("--labels"), " names a label twice.")
    return names


def _labels_in(given: str) -> tuple[str, ...]:
    """Names parted by commas, or a file of them: one a line, a JSON list, or a JSON mapping."""
    if "," in given and (len(given) > 200 or not Path(given).is_file()):
        return tuple(name.strip() for name in given.split(",") if name.strip())
    try:
        text = Path(given).read_text(encoding="utf-8-sig").strip()
        names = orjson.loads(text) if text[:1] in "[{" else re.split(r"\s*[,\n]\s*", text)
        if isinstance(names, list) and all(str(name).count("\t") == 1 for name in names):
            names = dict(name.split("\t") for name in names)  # lines of a number and its name
        if isinstance(names, dict):
            names = names.get("id2label", names)
            pairs = names.items() if "0" in names else ((at, name) for name, at in names.items())
            by_number = {int(number): name for number, name in pairs}
            names = [by_number[number] for number in range(len(names))]
        return tuple(map(str, names))
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise UsageError(
            Option("--labels"),
            " takes names separated by commas, or a file that lists them from 0 with no gap. "
            f"{given!r} is neither ({error}).",
        ) from error


@dataclass(frozen=True, kw_only=True)
class ReadSettings:
    task: str = setting(MISSING, "", COMMON)  # `Settings`, which knows the tasks, describes it
    input_format: str | None = setting(
        None,
        f"One of {', '.join(INPUT_FORMATS)}. Default: recognised from the content.",
        READING,
        metavar="FORMAT",
        tidy=lambda name: choose("input format", name, INPUT_FORMATS),
    )
    encoding: str | None = setting(
        None, "The input's encoding, if not UTF-8.", READING, metavar="NAME", tidy=_encoding
    )
    split: str | None = setting(
        None, "Which split, key or sheet to read. Default: train.", READING, metavar="NAME"
    )
    columns: Mapping[str, str] = setting(
        {},
        "Say which column holds what: text=body, or ner_tags=3 in CoNLL. span_start=KEY names "
        "a key inside a span.",
        READING,
        metavar="ROLE=NAME",
        flag="--column",
        repeats=True,
        tidy=_columns,
    )
    labels: tuple[str, ...] = setting(
        (),
        "The names of numbered labels, from 0: a list such as O,B-PER,I-PER, or a file.",
        READING,
        metavar="NAMES",
        may_name_file=True,
        tidy=_labels,
    )
    label_separator: str | None = setting(
        None,
        "Split a label at this text, where one cell holds several classes.",
        READING,
        metavar="TEXT",
    )
    keep: tuple[str, ...] = setting(
        (),
        "Copy this input column to the output.",
        READING,
        metavar="COLUMN",
        repeats=True,
        tidy=_keep,
    )
    on_error: str = setting(
        "fail",
        "What to do at a bad record: fail or skip.",
        READING,
        metavar="CHOICE",
        tidy=lambda name: choose(Option("--on-error"), name, ("fail", "skip")),
    )
    offsets: str | None = setting(
        None,
        f"What the input's offsets count: {', '.join(OFFSET_UNITS)}. Default: chars.",
        READING,
        metavar="UNIT",
        tidy=lambda name: choose(
            Option("--offsets"), name.lower().replace("utf-", "utf"), OFFSET_UNITS
        ),
    )
    repair_offsets: bool = setting(
        False, "Move a misplaced answer to its nearest occurrence.", READING
    )
    paragraphs: str = setting(
        "all",
        "Of HotpotQA's paragraphs, keep all, or only the supporting ones, as MRQA does.",
        READING,
        metavar="WHICH",
        tidy=lambda name: choose(Option("--paragraphs"), name, ("all", "supporting")),
    )
    # What may be files that these settings were read from or name. No output may replace one.
    files: tuple[str, ...] = field(default=(), compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "files", tuple(dict.fromkeys([*self.files, *files_named(self)])))
        tidy_all(self)


def _nests_nothing(row: dict[str, Any], schema: "Schema") -> bool:
    return False


@dataclass(frozen=True, kw_only=True)
class Schema:
    """What readers know of a task. They go by this, and never by the task's name."""

    # Each role's usual column names, best first. Names within one string are equally good, so
    # a file with two of them is ambiguous.
    roles: Mapping[str, tuple[str, ...]]
    required: tuple[tuple[str, ...], ...]  # the sets of roles that make a file readable
    # The roles of the text that is labelled and of its labels, where the text is one string.
    text_role: str
    label_role: str
    # Takes a container's rows. Gives one row for each example, and how to make a record of each.
    shaper: Callable[[Source, "ReadOptions", Report], tuple[Iterator[Row], Shape]]
    key_roles: tuple[str, ...] = ()  # roles for the keys inside a span, which are no columns
    formats: tuple[str, ...] = ()  # of those that suit only some tasks, the ones that suit this
    telltales: frozenset[str] = frozenset()  # column names that give a file away as this task's
    # Whether an object has its examples inside it, as a SQuAD article does.
    nests_examples: Callable[[dict[str, Any], "Schema"], bool] = _nests_nothing
    has_tokens: bool = False  # whether a text may come as tokens, with a tag for each
    has_classes: bool = False  # whether a label is a class of the whole text
    has_listed_texts: bool = False  # whether a text may come as a list of its lines

    def with_known_roles(self, task: str, columns: Mapping[str, str]) -> dict[str, str]:
        """What --column gives, with each role checked and in lower case."""
        return {
            choose(f"{task} column role", role, (*self.roles, *self.key_roles)): name
            for role, name in sorted(columns.items())
        }


@dataclass(frozen=True, kw_only=True)
class ReadOptions(ReadSettings):
    """The user's settings, and what the command that reads needs besides.

    `Settings.reading` and `tasks.read_options` make one.
    """

    schema: Schema
    schemas: Mapping[str, Schema]  # every task's, to tell the user which task a file is for
    span_keys: Mapping[str, str] = field(default_factory=dict)  # taken out of `columns`
    keep_flags: Mapping[str, str] = field(default_factory=dict)  # by column, where not --keep
    keep_layout: bool = False  # also carry what only the input's own format has a place for
    keep_sources: bool = False  # also carry the `source_ids` of rows that we wrote
    references: bool = False  # whether a list of summaries holds alternatives
    # Scoring needs only the accepted strings, wherever they stand, and ensembling not even those.
    answers: Literal["located", "listed", "ignored"] = "located"
    # A trial reads several inputs, and each has a flag and a default of its own for the split.
    split_flag: str = "--split"
    default_split: str = "train"

    def __post_init__(self) -> None:
        super().__post_init__()
        columns = self.schema.with_known_roles(self.task, self.columns)
        keys = {role: columns.pop(role) for role in self.schema.key_roles if role in columns}
        object.__setattr__(self, "columns", columns)
        object.__setattr__(self, "span_keys", keys or self.span_keys)
        if self.label_separator and not self.schema.has_classes:
            raise UsageError(
                Option("--label-separator"), f" parts classes, which {self.task} lacks."
            )
        if self.input_format and not self.suits(self.input_format):
            given = Option("--input-format", self.input_format)
            raise UsageError(given, " is for ", self.tasks_for(self.input_format), ".")

    def suits(self, file_format: str) -> bool:
        """Whether the format suits this task. One that no task lists suits them all."""
        is_listed = any(file_format in schema.formats for schema in self.schemas.values())
        return file_format in self.schema.formats or not is_listed

    def tasks_for(self, file_format: str) -> Message:
        """For a message: "--task ner or classification"."""
        tasks = [task for task, schema in self.schemas.items() if file_format in schema.formats]
        return Message(" or ").join([Option("--task", tasks[0]), *tasks[1:]])
