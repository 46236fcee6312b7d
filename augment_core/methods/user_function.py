"""Running a user's own method. It sees only what it may change, so it cannot break a label."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

from augment_core.base.errors import RunError, excerpt
from augment_core.methods.deletion import deletions
from augment_core.methods.spec import Context
from augment_core.methods.unprotected import free_words
from augment_core.resources.sentences import SentencesOnDemand
from augment_core.rows.draws import Draws
from augment_core.rows.example import Example, covered, sentences, trimmed
from augment_core.rows.plan import Edit, Plan, edited
from augment_core.text.units import Range, as_string


@dataclass(frozen=True)
class Part:
    """A word or a sentence. Its offsets count characters, or tokens for NER read from tokens."""

    text: str
    start: int
    end: int


class EditableExample:
    """An example as a user's method sees it: its text, its label and what may change."""

    def __init__(self, example: Example, context: Context) -> None:
        self._example, self._context = example, context
        self._offered: set[Part] = set()
        self.text = as_string(example.text)

    @property
    def labels(self) -> list[str]:
        """The names of its classes, in whatever form the input states them."""
        task, position = self._context.task, self._example.sources[0]
        return task.labels_of(self._context.corpus, position) if task.schema.has_classes else []

    @property
    def label(self) -> Any:
        """Its class as the row has it: a name, a number or a list. None in other tasks."""
        if not self._context.task.schema.has_classes:
            return None
        column = self._context.corpus.kept.get("label")
        return self.labels if column is None else column[self._example.sources[0]].as_py()

    @cached_property
    def words(self) -> list[Part]:
        return self._offer(free_words(self._example, self._context))

    @cached_property
    def sentences(self) -> list[Part]:
        example, context = self._example, self._context
        with_breaks = example._replace(breaks=context[SentencesOnDemand].breaks(example.text))
        free = sentences(with_breaks, without=context.protected(example))
        return self._offer(trimmed(example, start, end) for start, end in free)

    def _offer(self, ranges: Iterable[Range]) -> list[Part]:
        text = self._example.text
        parts = [Part(as_string(text[start:end]), start, end) for start, end in ranges]
        self._offered.update(parts)
        return parts


def plan_with(
    name: str,
    function: Callable[..., Any],
    example: Example,
    draws: Draws,
    context: Context,
    options: dict[str, Any],
) -> Plan | None:
    view = EditableExample(example, context)
    try:
        replacements = _checked(function(view, draws, **options), view._offered)
    except MemoryError:
        raise
    except (Exception, SystemExit) as error:  # sys.exit() must not pass for a finished run
        own_id = context.corpus.ids.string(example.sources[0])
        place = place_in(inspect.unwrap(function).__code__.co_filename, error)
        raise RunError(
            f"The method {name} failed on the example with id {own_id!r}: "
            f"{type(error).__name__}: {error}{place}"
        ) from error

    deleted = [(part.start, part.end) for part, new in replacements if not new]
    changed = [(part, new) for part, new in replacements if new and new != part.text]
    edits: list[Edit] = [(part.start, part.end, (new,)) for part, new in changed]
    edits += deletions(example.text, deleted, context.protected(example))
    return edited(example, edits) if edits and _leaves_text(example, replacements) else None


def _checked(returned: Any, offered: set[Part]) -> list[tuple[Part, str]]:
    replacements = []
    for pair in () if returned is None else returned:
        if not (isinstance(pair, tuple | list) and len(pair) == 2 and isinstance(pair[1], str)):
            raise TypeError(
                f"return pairs of a word or sentence and its new text, not {excerpt(pair)}"
            )
        part, new = pair
        if not isinstance(part, Part) or part not in offered:
            raise ValueError(f"{excerpt(part)} is not one of this example's words or sentences")
        new.encode()  # refuses half a character
        replacements.append((part, str(new)))
    replacements.sort(key=lambda pair: pair[0].start)
    for (one, _), (other, _) in pairwise(replacements):
        if one.end > other.start:
            raise ValueError(f"{excerpt(one.text)} and {excerpt(other.text)} overlap")
    return replacements


def _leaves_text(example: Example, replacements: list[tuple[Part, str]]) -> bool:
    """A row must not be left blank."""
    if any(new.strip() for _, new in replacements):
        return True
    gone = covered(len(example.text), [(part.start, part.end, None) for part, _ in replacements])
    return any(
        unit.strip() for unit, is_gone in zip(example.text, gone, strict=False) if not is_gone
    )


def place_in(file: str, error: BaseException) -> str:
    """The last line of the user's file that the error passed through."""
    place, frame = "", error.__traceback__
    while frame:
        if frame.tb_frame.f_code.co_filename == file:
            place = f" ({file}, line {frame.tb_lineno})"
        frame = frame.tb_next
    return place
