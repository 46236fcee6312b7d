"""Which column plays which role."""

from collections.abc import Collection, Mapping

from augment_core.errors import DataError

# A role's usual names, best first. Names within one string are equally good, so a file
# with two of them is ambiguous.
Roles = Mapping[str, tuple[str, ...]]

_ID = ("id", "qid", "_id", "question_id", "uid", "guid", "fname", "idx")
ROLES: dict[str, Roles] = {
    "qa": {
        "question": ("question", "query"),
        "context": ("context", "passage paragraph document text"),
        "answers": ("detected_answers", "answers", "answer", "answer_text"),
        "title": ("title",),
        "id": ("qid", *_ID),
    },
    "ner": {
        "tokens": ("tokens", "words"),
        "ner_tags": ("ner_tags", "tags ner ner_labels bio_tags", "labels label"),
        "text": ("text", "data", "sentence content"),
        "spans": ("spans", "entities", "label labels", "annotations completions"),
        "id": _ID,
    },
    "summarization": {
        "document": (
            "document dialogue dialog article",
            "text",
            "context content body report transcript conversation input input_text source_text src",
            "source",
        ),
        "summary": (
            "summary highlights",
            "abstract tldr",
            "target target_text tgt response output",
            "headline",
        ),
        "id": _ID,
    },
    "classification": {
        "text": ("text", "sentence", "content review tweet comment message document body"),
        "label": ("label", "labels", "class category sentiment intent target"),
        "id": _ID,
    },
}
# The sets of roles that make a file readable for a task.
_REQUIRED: dict[str, list[tuple[str, ...]]] = {
    "qa": [("question", "context", "answers")],
    "ner": [("tokens", "ner_tags"), ("text", "spans")],
    "summarization": [("document", "summary")],
    "classification": [("text", "label")],
}
_TELLTALES = {
    "qa": {"qas", "paragraphs", "question"},
    "ner": {"tokens", "ner_tags", "spans", "entities"},
    "summarization": {"summary", "highlights", "dialogue"},
    "classification": {"label", "sentiment"},
}


class MissingColumnError(DataError):
    pass


def folded(name: str) -> str:
    return name.strip().lower().replace(" ", "_")


def find_name(names: Collection[str], wanted: str) -> str | None:
    """The column spelt `wanted`, exactly or else in any letter case."""
    if wanted in names:
        return wanted
    return next((name for name in names if folded(name) == folded(wanted)), None)


def resolve(task: str, names: Collection[str], chosen: Mapping[str, str]) -> dict[str, str]:
    """The column for each role. An optional role that no column plays keeps its own name."""
    columns = {}
    for role, wanted in chosen.items():
        if (name := find_name(names, wanted)) is None:
            raise MissingColumnError(f"--column {role}={wanted} names no column. {listing(names)}")
        columns[role] = name

    def settle(role: str) -> str | None:
        free = [name for name in names if name not in columns.values()]
        return columns.get(role) or _usual(role, ROLES[task][role], free)

    choices = sorted(_REQUIRED[task], key=lambda roles: not set(roles) & set(chosen))
    found = [{role: settle(role) for role in roles} for roles in choices]
    best = min(found, key=lambda roles: list(roles.values()).count(None))
    for role, name in best.items():
        if name is None:
            raise MissingColumnError(
                f"no column holds the {role}. {listing(names)} {_other_task(task, names)}"
                f"Name the right one with --column {role}=NAME."
            )
        columns[role] = name
    for role in ROLES[task].keys() & {"title", "id"}:
        columns[role] = settle(role) or role
    return dict(sorted(columns.items()))


def _usual(role: str, ranks: tuple[str, ...], names: Collection[str]) -> str | None:
    for rank in ranks:
        matches = [name for name in names if folded(name) in rank.split()]
        if len(matches) > 1:
            raise DataError(
                f"both {matches[0]!r} and {matches[1]!r} could hold the {role}. "
                f"Choose with --column {role}=NAME."
            )
        if matches:
            return matches[0]
    return None


def listing(names: Collection[str]) -> str:
    shown = ", ".join(repr(name[:40]) for name in list(names)[:15])
    return f"The columns are: {shown or 'none'}{', ...' * (len(names) > 15)}."


def _other_task(task: str, names: Collection[str]) -> str:
    present = set(map(folded, names))
    likely = next((other for other, signs in _TELLTALES.items() if signs & present), task)
    return "" if likely == task else f"It looks like a file for --task {likely}. "
