"""Which column plays which role."""

from collections.abc import Collection, Mapping
from typing import Any

from augment_core.base.errors import DataError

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
        "tokens": ("tokens", "words", "tokenized_text"),
        "ner_tags": (
            "ner_tags",
            "tags ner ner_labels bio_tags",
            "labels label",
            "slots slot_labels word_labels",
        ),
        "text": ("text", "data", "sentence content", "utterance"),
        "spans": (
            "spans",
            "entities",
            "label labels",
            "annotations completions",
            "ents annotation",
        ),
        "id": _ID,
    },
    "summarization": {
        "document": (
            "document dialogue dialog article",
            "text",
            "context content body report transcript conversation input input_text source_text src",
            "source",
            "article_text",
        ),
        "summary": (
            "summary highlights",
            "abstract tldr",
            "target target_text tgt response output",
            "headline",
            "abstract_text",
        ),
        "id": _ID,
    },
    "classification": {
        "text": (
            "text",
            "sentence",
            "content review tweet comment message document body",
            "utterance phrase query question example comment_text review_text tweet_text",
        ),
        "label": (
            "label",
            "labels",
            "class category sentiment intent target",
            "cats accept",
            "topic emotion polarity intent_name class_name label_name category_name",
        ),
        "id": _ID,
    },
}
# The sets of roles that make a file readable for a task.
REQUIRED_ROLES: dict[str, list[tuple[str, ...]]] = {
    "qa": [("question", "context", "answers")],
    "ner": [("tokens", "ner_tags"), ("text", "spans"), ("text", "ner_tags"), ("tokens", "spans")],
    "summarization": [("document", "summary")],
    "classification": [("text", "label")],
}
_TELLTALES = {
    "qa": {"qas", "paragraphs", "question"},
    "ner": {"tokens", "ner_tags", "spans", "entities"},
    "summarization": {"summary", "highlights", "dialogue"},
    "classification": {"label", "sentiment"},
}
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
        return columns.get(role) or usual_column(task, role, free)

    choices = sorted(REQUIRED_ROLES[task], key=lambda roles: -len(set(roles) & set(chosen)))
    found = [{role: settle(role) for role in roles} for roles in choices]
    best = min(found, key=lambda roles: list(roles.values()).count(None))
    for role, name in best.items():
        if name is None:
            raise MissingColumnError(_lacking(task, role, names))
        columns[role] = name
    for role in ROLES[task].keys() & {"title", "id"}:
        columns[role] = settle(role) or role
    return dict(sorted(columns.items()))


def names_a_role(task: str, name: str) -> bool:
    """Whether it is a usual name of one of the task's texts or labels."""
    roles = {role for roles in REQUIRED_ROLES[task] for role in roles}
    return any(folded(name) in rank.split() for role in roles for rank in ROLES[task][role])


def is_intent(row: Any) -> bool:
    """Whether it is a `tag` with its list of `patterns`, as in a chatbot's intents.json."""
    if not isinstance(row, dict) or not isinstance(row.get("patterns"), list):
        return False
    return "tag" in row and not any(names_a_role("classification", str(name)) for name in row)


def usual_column(task: str, role: str, names: Collection[str]) -> str | None:
    for rank in ROLES[task][role]:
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
    shown = [repr(name[:40]) for name in list(names)[:_NAMES_SHOWN]]
    if len(names) > _NAMES_SHOWN:
        shown.append("...")
    return f"The columns are: {', '.join(shown) or 'none'}."


def _lacking(task: str, role: str, names: Collection[str]) -> str:
    """Why no column plays a role, as far as the names show, and what to do."""
    present = {folded(name): name for name in names}
    if any(signs <= present.keys() for signs in _CHAT):
        needs = " and ".join(REQUIRED_ROLES[task][0])
        return f"it holds chat messages, which are not read. Export rows with the columns {needs}."
    for first, second in _SENTENCE_PAIRS if (task, role) == ("classification", "text") else ():
        if first in present and second in present:
            return (
                "each row has a pair of texts, and a run edits one. To edit the first and keep the "
                f"other as it is, give --column text={present[first]} --keep {present[second]}."
            )
    likely = next((other for other, signs in _TELLTALES.items() if signs & present.keys()), task)
    other_task = "" if likely == task else f"It looks like a file for --task {likely}. "
    return (
        f"no column holds the {role}. {listing(names)} {other_task}"
        f"Name the right one with --column {role}=NAME."
    )
