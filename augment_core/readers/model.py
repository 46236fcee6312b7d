"""What readers are told, what they hand on, and what they report."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from augment_core.base.errors import Message, Option
from augment_core.readers.class_form import ClassForm
from augment_core.text.tags import Scheme
from augment_core.text.units import Span, Text

LONGEST_TEXT = 20_000_000  # characters
LONGEST_LINE = 128 * 2**20
LONGEST_DOCUMENT = 2**30  # a file that must be parsed whole
DEEPEST_KEPT_VALUE = 20
# A packed file may unpack to this many bytes, or to this many times its size if that is more.
ALWAYS_UNPACKED = 256 * 2**20
MOST_SHRUNK = 100

HUB_PREFIX = "hf:"
STDIN = "-"
TURNED_DOWN = ("reject", "ignore")  # what a Prodigy annotator answers, besides "accept"
# What marks a row whose labels are a model's. The marks follow the row unasked.
MODEL_LABELLED, CONFIDENCE = MODEL_MARKS = ("model_labelled", "confidence")
SPAN_CONFIDENCES = "span_confidences"  # of the entities of a row of tokens, in order
# What output rows have besides a task's columns.
OUR_COLUMNS = ("source_ids", "epoch", "model_written", MODEL_LABELLED)


class Row(NamedTuple):
    """One item of a file, before any task has looked at it."""

    place: str
    value: Any
    # Why the item could not be parsed, in which case `value` is its text, or is unusable.
    fault: "str | UnusableRecordError" = ""
    token_lines: Sequence[int] = ()  # if each token has a line of its own


class Place(NamedTuple):
    """Where a sound record stands."""

    file: str
    row: str
    token_lines: Sequence[int]

    def of(self, token: int | None) -> str:
        """The token's own line if it has one, or else the record's place."""
        if token is None or not self.token_lines:
            return f"{self.file}, {self.row}"
        return f"{self.file}, line {self.token_lines[token]}"


class Layout(NamedTuple):
    """How a CoNLL file lays out a line."""

    separator: str = "\t"
    columns: tuple[str, ...] = ("tokens", "ner_tags")
    counter: tuple[str, int] | None = None  # a column that counts tokens, and its first number

    @property
    def extras(self) -> list[str]:
        fixed = ("tokens", "ner_tags", self.counter and self.counter[0])
        return [name for name in self.columns if name not in fixed]


class Source(NamedTuple):
    container: str
    rows: Iterator[Row]
    class_labels: Mapping[str, tuple[str, ...]] = {}
    layout: Layout | None = None
    is_table: bool = False  # whether its cells can hold lists only as text
    is_plain_text: bool = False  # which has no columns for the user to name


class Record(NamedTuple):
    """One checked example."""

    id: str | None
    text: Text
    spans: Sequence[Span] = ()
    fields: tuple[str, ...] = ()  # in the order of the task's `fields`
    kept: Mapping[str, Any] = {}
    cells: Mapping[str, list[Any]] = {}  # columns with one value per token


class Shape(NamedTuple):
    """How one file's rows become records."""

    name: str
    parse: Callable[[Any], Record]
    columns: Mapping[str, str]  # by role
    also_reads: tuple[str, ...] = ()
    conclude: Callable[[], None] | None = None  # judges what only the whole file shows


class BadRecordError(Exception):
    def __init__(self, reason: str, hint: str = "") -> None:
        self.reason, self.hint = reason, hint


class UnusableRecordError(BadRecordError):
    """A sound record that holds no example, such as a yes/no question. Counted; never fatal."""


class Problem(NamedTuple):
    file: str
    place: str
    reason: str
    hint: str
    record: Any

    def __str__(self) -> str:
        return f"{self.file}, {self.place}: {self.reason}"


class TokenColumn(NamedTuple):
    kind: type
    scheme: Scheme | None  # set for a column that itself holds tags


@dataclass
class FileReport:
    name: str
    sha256: str = ""
    format: str = ""
    split: str = ""
    records: int = 0
    columns: Mapping[str, str] = field(default_factory=dict)
    evidence: Counter[str] = field(default_factory=Counter)  # of the tag scheme
    layout: Layout | None = None
    class_names: tuple[str, ...] = ()  # of integer tags or labels
    class_form: ClassForm = field(default_factory=ClassForm)
    label_type: type | None = None  # of one class as the file has it; float for any number
    class_spelling: str = ""  # "words" or "numbers", if the first rows' classes agree
    is_untyped: bool = False  # whether numbers may stand in it as text, as in CSV
    is_nested: bool = False  # whether its examples stood in paragraphs, as in SQuAD
    paths: list[str] = field(default_factory=list)  # files read with it, as seq.out is with seq.in
    tallies: Counter[tuple[str, str]] = field(default_factory=Counter)


@dataclass
class Report:
    """Everything that reading found, besides the records."""

    files: list[FileReport] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    unusable: list[Problem] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    left_out: dict[str, None] = field(default_factory=dict)
    # Columns that point at span ids or positions, and so cannot be carried as they are.
    pointers: set[str] = field(default_factory=set)
    token_columns: dict[str, TokenColumn] = field(default_factory=dict)
    repaired: int = 0
    given_ids: dict[str, str] = field(default_factory=dict)  # by what each was renamed to
    keeps_places: bool = False  # off by default, since they take memory for every record
    places: list[Place] = field(default_factory=list)  # in the order of the sound records

    @property
    def renamed(self) -> int:
        """How many records got another id, because theirs was taken."""
        return len(self.given_ids)

    def notify(self, *parts: str | Option) -> None:
        if (notice := Message(*parts)) not in self.notices:
            self.notices.append(notice)

    def note(self, *parts: str | Option) -> None:
        """A notice about the current file."""
        self.notify(f"{self.files[-1].name}: ", *parts)

    def tally(self, noun: str, notice: str) -> None:
        """Count one more in the current file. Its notice gets the total, as in "3 spans", at {}."""
        self.files[-1].tallies[noun, notice] += 1

    @contextmanager
    def uncounted(self) -> Iterator[None]:
        """For a look ahead at rows, which will be tallied when their turn comes."""
        file = self.files[-1]
        tallies, file.tallies = file.tallies, Counter()
        try:
            yield
        finally:
            file.tallies = tallies
