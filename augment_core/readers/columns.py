"""Which column plays which role."""

from collections.abc import Collection
from typing import Any

from augment_core.base.errors import DataError, Message, Option
from augment_core.readers.model import OUR_COLUMNS
from augment_core.readers.options import ReadOptions, Schema

ID_NAMES = ("id", "qid", "_id", "question_id", "uid", "guid", "fname", "idx")
STUDIO_MARK = "annotation_id"  # a column of Label Studio's flat exports
_CHAT = ({"messages"}, {"conversations"}, {"role", "content"}, {"from", "value"})
_SENTENCE_PAIRS = [
    ("premise", "hypothesis"),
    *(
        (f"{stem}{first}", f"{stem}{second}")
        for stem in ("sentence", "question", "text", "sent")
        for first, second in (("1", "2"), ("_1", "_2"), ("_a", "_b"))
    ),
]
_NAMES_SHOWN = 15
_MOST_CLASS_COLUMNS = 30  # that a message spells out


class MissingColumnError(DataError):
    """No column plays a role."""


class UnnamedColumnError(MissingColumnError):
    """No column has one of a role's usual names, so the user may have to name it."""


def folded(name: str) -> str:
    return name.strip().lower().replace(" ", "_")


def find_name(names: Collection[str], wanted: str) -> str | None:
    """The column spelt `wanted`, exactly or else in any letter case."""
    if wanted in names:
        return wanted
    return next((name for name in names if folded(name) == folded(wanted)), None)


def resolve(options: ReadOptions, names: Collection[str]) -> dict[str, str]:
    """The column for each role. An optional role that no column plays keeps its own name."""
    schema, chosen, columns = options.schema, options.columns, {}
    for role, wanted in chosen.items():
        names_classes = schema.has_classes and role == "label" and columns_named(names, wanted)
        columns[role] = wanted if names_classes else chosen_column(role, wanted, names)

    def settle(role: str) -> str | None:
        free = [name for name in names if name not in columns.values()]
        return columns.get(role) or usual_column(schema, role, free)

    choices = sorted(schema.required, key=lambda roles: -len(set(roles) & set(chosen)))
    found = [{role: settle(role) for role in roles} for roles in choices]
    best = min(found, key=lambda roles: list(roles.values()).count(None))
    for role, name in best.items():
        if name is None:
            raise _lacking(options, role, names)
        columns[role] = name
    for role in schema.roles.keys() & {"title", "id"}:
        columns[role] = settle(role) or role
    return dict(sorted(columns.items()))


def columns_named(names: Collection[str], wanted: str) -> list[str]:
    """The columns that "A,B,C" lists, if there is no one column of that name. Otherwise none."""
    found = [find_name(names, part) for part in wanted.split(",")]
    if None in found or find_name(names, wanted):
        return []
    return list(dict.fromkeys(filter(None, found)))


def chosen_column(role: str, wanted: str, names: Collection[str]) -> str:
    if (name := find_name(names, wanted)) is None:
        raise MissingColumnError(column_option(role, wanted), f" names no column. {listing(names)}")
    return name


def column_option(role: str, name: str = "NAME") -> Option:
    return Option("--column", {role: name})


def names_a_role(schema: Schema, name: str) -> bool:
    """Whether it is a usual name of one of the task's texts or labels."""
    roles = {role for roles in schema.required for role in roles}
    return any(folded(name) in rank.split() for role in roles for rank in schema.roles[role])


def is_intent(row: Any, schema: Schema) -> bool:
    """Whether it is a `tag` with its list of `patterns`, as in a chatbot's intents.json."""
    if not isinstance(row, dict) or not isinstance(row.get("patterns"), list):
        return False
    return "tag" in row and not any(names_a_role(schema, str(name)) for name in row)


def usual_column(schema: Schema, role: str, names: Collection[str]) -> str | None:
    for rank in schema.roles[role]:
        matches = [name for name in names if folded(name) in rank.split()]
        if len(matches) > 1:
            raise DataError(
                f"both {matches[0]!r} and {matches[1]!r} could hold the {role}. Choose with ",
                column_option(role),
                ".",
            )
        if matches:
            return matches[0]
    return None


def listing(names: Collection[str]) -> str:
    shown = [repr(name[:40]) for name in list(names)[:_NAMES_SHOWN]]
    if len(names) > _NAMES_SHOWN:
        shown.append("...")
    return f"The columns are: {', '.join(shown) or 'none'}."


def _lacking(options: ReadOptions, role: str, names: Collection[str]) -> MissingColumnError:
    """Why no column plays a role, as far as the names show, and what to do."""
    schema, present = options.schema, {folded(name): name for name in names}
    if any(signs <= present.keys() for signs in _CHAT):
        needs = " and ".join(schema.required[0])
        return MissingColumnError(
            f"it holds chat messages, which are not read. Export rows with the columns {needs}."
        )
    for first, second in _SENTENCE_PAIRS if role == "text" and schema.has_classes else ():
        if first in present and second in present:
            return MissingColumnError(
                "each row has a pair of texts, and a run edits one. To edit the first and keep the "
                "other as it is, give ",
                column_option(role, present[first]),
                " ",
                Option("--keep", present[second]),
                ".",
            )
    likely = [task for task, its in options.schemas.items() if its.telltales & present.keys()]
    other_task = ""
    if likely and likely[0] != options.task:
        other_task = Message("It looks like a file for ", Option("--task", likely[0]), ". ")
    return UnnamedColumnError(
        f"no column holds the {role}. {listing(names)} ",
        other_task,
        "Name the right one with ",
        column_option(role),
        ".",
        _one_column_for_each_class(schema, names) if role == "label" else "",
    )


def _one_column_for_each_class(schema: Schema, names: Collection[str]) -> str:
    others = [name for name in names if name and folded(name) not in (*ID_NAMES, *OUR_COLUMNS)]
    classes = [name for name in others if not names_a_role(schema, name)]
    if len(classes) < 2:
        return ""
    listed = ",".join(classes) if len(classes) <= _MOST_CLASS_COLUMNS else "A,B,C"
    return Message(" If each class has a 0/1 column, give ", column_option("label", listed), ".")
