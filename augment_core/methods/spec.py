"""What a method is, and what it is handed."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any, Literal, cast

import numpy as np

from augment_core.base.errors import Message, Option
from augment_core.base.ragged import Ragged
from augment_core.corpus.store import Corpus
from augment_core.methods.options import OPTIONS, StepOption
from augment_core.resources.protection import Protection
from augment_core.resources.spec import R, Resource
from augment_core.rows.example import Example, sentences
from augment_core.rows.rows import LABEL, Rows
from augment_core.tasks import Task
from augment_core.text.units import Range, Span

# The kind of a method decides what its function takes and returns. Options follow as keywords,
# even those that only its resources use, since the function's defaults declare them.
#   edit        (example, draws, context) -> a `Plan`; an `Example` to stand in for it; or None
#   batch edit  (rows, batch draws, context) -> `Plans` for the rows that change, or None
#   join        (rows, batch draws, context) -> the start and end of what each gives its group
#   repeat      (context) -> for each corpus position, how many rows the example becomes
Kind = Literal["edit", "batch edit", "join", "repeat"]
# What a method does to text, which decides the tasks it serves.
Effect = Literal["alters", "borrows", "edits entities", "writes"]


@dataclass(frozen=True)
class Context:
    """What a step may use besides its rows and its draws. `context[Words]` is a resource."""

    task: Task
    corpus: Corpus
    resources: Mapping[type[Resource], Resource]

    def __getitem__(self, kind: type[R]) -> R:
        return cast(R, self.resources[kind])

    def protected(self, example: Example) -> Sequence[Span]:
        """The ranges that no edit may touch, in order: labels, and the words of --protect."""
        spans, words = self.task.protected(example), self[Protection].ranges(example)
        return sorted([*spans, *words], key=itemgetter(0, 1)) if words else spans

    def sentences(self, example: Example) -> list[Range]:
        """All the sentences, to move or to insert between. No protected range lies in two."""
        return sentences(example, joined_by=self.protected(example))

    def protected_in(self, rows: Rows) -> Ragged:
        """`protected` for a batch, in which only each range's start and end count."""
        if self[Protection]:
            listed = [[span[:2] for span in self.protected(one)] for one in rows.examples()]
            return Ragged.from_lists(listed, 2)
        if self.task.protect != "first":
            return rows.spans
        row, spans = rows.spans.flat()
        is_first = np.asarray(spans[:, LABEL] == 0)
        return Ragged.from_flat(row[is_first], spans[is_first], len(rows))


@dataclass(frozen=True)
class Method:
    name: str
    function: Callable[..., Any]  # its docstring describes the method
    effect: Effect | None = None
    needs: tuple[type[Resource], ...] = ()
    kind: Kind = "edit"
    options: Mapping[str, StepOption] = field(default_factory=dict)  # those that OPTIONS lacks
    refuses: Callable[[Task], str | None] | None = None  # a further reason not to serve a task
    # Whether its rows may bear the mark MODEL_WRITTEN, which then becomes a column.
    uses_model: bool = False
    # Whether it works only on the input's own texts, and so must run before they are changed.
    reads_input: bool = False
    source_sha256: str = ""  # of a user's own method, whose code decides rows as a setting does
    # For a join: whether it may crop closer to meet the length budget.
    crops: bool = False
    # For a repeat: a function as for "edit", which makes each added row.
    edit_copies: Callable[..., Any] | None = None

    @property
    def summary(self) -> str:
        return " ".join((self.function.__doc__ or "").split("\n\n")[0].split())

    @property
    def own_defaults(self) -> dict[str, Any]:
        """The options that the function takes."""
        return dict(self.function.__kwdefaults__ or {})

    @property
    def defaults(self) -> dict[str, Any]:
        joining = {"tiles": 2, "partners": "careful"} if self.kind == "join" else {}
        return {**self.own_defaults, **joining, "p": 1.0}

    def option(self, name: str) -> StepOption:
        return self.options.get(name) or OPTIONS[name]

    def refusal(self, task: Task) -> str | None:
        """Why the method cannot serve the task, if it cannot."""
        if self.effect == "edits entities" and task.protect != "all":
            return "it edits entities, which only ner has"
        if self.effect == "borrows" and not task.takes_other_text:
            return Message(
                "it joins texts whose labels may differ, unless you give ",
                Option("--match", "label"),
            )
        if self.effect == "alters" and task.keeps_whole_text:
            return "any part of a document may back its summary, so its text must stay as it is"
        return self.refuses(task) if self.refuses else None
