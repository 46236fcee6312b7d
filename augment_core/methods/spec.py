"""What a method is, and what it is handed."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from augment_core.partners import Partners
from augment_core.tasks import Task

if TYPE_CHECKING:
    from augment_core.methods.inventory import Inventory
    from augment_core.methods.synonyms import Synonyms

# "edit" plans one row. "join" gives the range that an example adds to its group's text.
# "repeat" gives each example a second row.
Kind = Literal["edit", "join", "repeat"]
# What a method does to text, which decides the tasks it serves.
Effect = Literal["alters", "borrows", "edits entities"]
# What is prepared once for it, before any row is made.
Need = Literal["words", "sentences", "synonyms", "mentions", "tokens"]


@dataclass(frozen=True)
class Kit:
    """Everything a method may use besides its example and its draws."""

    task: Task
    partners: Partners
    mask: str
    synonyms: Mapping[str, "Synonyms"]  # by the value of the `synonyms` option
    inventory: "Inventory"


@dataclass(frozen=True)
class Method:
    name: str
    plan: Callable[..., Any]  # (example, draws, kit, *, options with their defaults)
    effect: Effect | None = None
    needs: tuple[Need, ...] = ()
    kind: Kind = "edit"

    @property
    def summary(self) -> str:
        return " ".join((self.plan.__doc__ or "").split("\n\n")[0].split())

    @property
    def defaults(self) -> dict[str, Any]:
        joining = {"tiles": 2, "partners": "careful"} if self.kind == "join" else {}
        return {**(self.plan.__kwdefaults__ or {}), **joining, "p": 1.0}

    def refusal(self, task: Task) -> str | None:
        """Why the method cannot serve the task, if it cannot."""
        if self.effect == "edits entities" and task.protect != "all":
            return "it edits entities, which only ner has"
        if self.effect == "borrows" and not task.takes_other_text:
            return "it joins the text of several examples, whose labels may differ"
        if self.effect == "alters" and task.keeps_whole_text:
            return "any part of a document may back its summary, so its text must stay as it is"
        return None
