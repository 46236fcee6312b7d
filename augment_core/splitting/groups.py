"""The groups of examples that must stay on one side of a split.

A tie gives each example some keys. Examples that share a key are linked, and links chain.
"""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from augment_core.base.errors import DataError, Option, plural
from augment_core.corpus.store import Corpus
from augment_core.readers.columns import folded
from augment_core.readers.containers.conll import DOCUMENT_MARK
from augment_core.readers.model import OUR_COLUMNS, Report
from augment_core.readers.values import as_list
from augment_core.tasks import Task
from augment_core.text.sameness import compared_form
from augment_core.text.units import Text

DOCUMENT = "document"  # to group by this needs no column where a CoNLL file marks its documents
SOURCES = "source_ids"
_DOCUMENT_MARKS = (DOCUMENT_MARK, "# newdoc")
_COPY_NUMBER = re.compile(r"(#\d+)+$")
_CHUNK_ID = re.compile(r"(?P<document>.+):(?P<number>\d+)'*")

Tie = Sequence[Iterable[Hashable]]  # by position


class Group(NamedTuple):
    positions: list[int]
    labels: Counter[str]  # its examples of each class, or its entities of each type


def find_groups(
    corpus: Corpus, task: Task, columns: Sequence[str] = (), report: Report | None = None
) -> list[Group]:
    """Examples are tied by their text, by their sources, and by their value in each column.

    `report` is that of reading the corpus, and gets the notices.
    """
    report = report or Report()
    ties = [
        _by_text(corpus, compared_form),
        *(_by_column(corpus, task, name, report) for name in columns),
    ]
    if SOURCES in corpus.kept:
        ties.append(_by_source(corpus, task, report))
    roots = _linked(len(corpus), ties)
    _suggest_ties(corpus, roots, report)
    return _groups(corpus, task, roots)


def find_plain_groups(corpus: Corpus, task: Task, columns: Sequence[str]) -> list[Group]:
    """Tied only by texts with the same words and by equal values in the last column.

    Released seeds give the sets that these groups make, so their ties must never change.
    """
    ties = [_by_text(corpus, _words_in_lower_case)]
    for column in columns[-1:]:
        if column in corpus.kept or column in corpus.fields:
            cells = ("" if cell is None else str(cell) for cell in _stored_cells(corpus, column))
            ties.append([{cell.strip()} - {""} for cell in cells])
    return _groups(corpus, task, _linked(len(corpus), ties))


def _words_in_lower_case(text: Text) -> str:
    return " ".join(text.split() if isinstance(text, str) else text).casefold()


def _groups(corpus: Corpus, task: Task, roots: list[int]) -> list[Group]:
    groups: dict[int, Group] = {}
    for position, root in enumerate(roots):
        group = groups.setdefault(root, Group([], Counter()))
        group.positions.append(position)
        group.labels.update(_label_counts(corpus, task, position))
    return list(groups.values())


def _linked(count: int, ties: Iterable[Tie]) -> list[int]:
    """For each position, the one that stands for its group."""
    parents = list(range(count))

    def root(position: int) -> int:
        while parents[position] != position:
            parents[position] = parents[parents[position]]
            position = parents[position]
        return position

    for tie in ties:
        first_with_key: dict[Hashable, int] = {}
        for position, keys in enumerate(tie):
            for key in keys:
                parents[root(position)] = root(first_with_key.setdefault(key, position))
    return list(map(root, range(count)))


def _label_counts(corpus: Corpus, task: Task, position: int) -> dict[str, int]:
    """A class counts once, and an entity type once for each of its spans."""
    labels = task.labels_of(corpus, position)
    spans = [label for _, _, label in corpus.spans_of(position)] if labels else []
    return {label: max(1, spans.count(label)) for label in labels}


def _by_text(corpus: Corpus, form_of: Callable[[Text], str]) -> Tie:
    numbers: dict[str, int] = {}
    forms = (form_of(corpus.text(number)) for number in range(len(corpus.texts)))
    keys = [(numbers.setdefault(form, len(numbers)),) for form in forms]
    return [keys[number] for number in corpus.text_of]


def _by_column(corpus: Corpus, task: Task, column: str, report: Report) -> Tie:
    """An empty cell ties its row to no other, and a list ties it by each item."""
    if column == DOCUMENT and column not in corpus.kept and (documents := _documents(corpus)):
        return [(number,) for number in documents]
    lists = map(as_list, _cells(corpus, task, column, report))
    return [{compared_form(str(one)) for one in own if one is not None} - {""} for own in lists]


def _cells(corpus: Corpus, task: Task, column: str, report: Report) -> list[Any]:
    roles = report.files[0].columns if report.files else {}
    if column in (*task.schema.roles, *OUR_COLUMNS) and folded(roles.get(column, "")) != column:
        # The output has its own column of this name, so the input's was renamed.
        column = f"input_{column}" if f"input_{column}" in corpus.kept else column
    if column == "id":
        return _given_ids(corpus, report)
    if column in corpus.kept or column in corpus.fields:
        return _stored_cells(corpus, column)
    if column in (task.schema.text_role, "tokens"):
        return []  # equal texts are tied already
    if column in corpus.tagging.token_columns:  # such as a document's id beside each token
        return [(corpus.cells(at).get(column) or [None])[0] for at in range(len(corpus))]
    if column == DOCUMENT:
        raise DataError(Option("--group", column), " needs such a column, or -DOCSTART- lines.")
    raise DataError(Option("--group", column), " needs a column with one value for each row.")


def _stored_cells(corpus: Corpus, column: str) -> list[Any]:
    if column in corpus.kept:
        return list(corpus.kept[column].to_pylist())
    return [corpus.fields[column].string(position) for position in range(len(corpus))]


def _given_ids(corpus: Corpus, report: Report) -> list[str]:
    ids = map(corpus.ids.string, range(len(corpus)))
    return [report.given_ids.get(name, name) for name in ids]


def _documents(corpus: Corpus) -> list[int]:
    """Each sentence's document, by the marks among a CoNLL file's comments. Empty with no marks."""
    comments = corpus.kept["comments"].to_pylist() if "comments" in corpus.kept else []
    opens = [any(mark in str(comment) for mark in _DOCUMENT_MARKS) for comment in comments]
    return list(accumulate(map(int, opens))) if any(opens) else []


def _by_source(corpus: Corpus, task: Task, report: Report) -> Tie:
    """Rows that `augment` wrote are tied to each other, and to their sources if those are here."""
    listed = [list(map(str, own or ())) for own in corpus.kept[SOURCES].to_pylist()]
    names = {name for own in listed for name in own}
    origins = _documents_of_chunks(names) if task.can_be_chunked else {}
    for name in names:  # the source may itself be a variant, with an id such as 7#2
        stem = _COPY_NUMBER.sub("", name)
        stem = stem if stem in names else name
        origins[name] = origins.get(stem, stem)
    known = {name: name for name in origins.values()} | origins
    tie = [
        {known[name] for name in own or [given] if name in known}
        for own, given in zip(listed, _given_ids(corpus, report), strict=True)
    ]
    holders = Counter(key for keys in tie for key in keys)
    if tied := sum(any(holders[key] > 1 for key in keys) for keys in tie):
        report.notify(
            f"Kept {plural(tied, 'row')} with the others from the same source. They were augmented "
            "or cut into chunks: split first, and then augment only the train set."
        )
    return tie


def _documents_of_chunks(ids: set[str]) -> dict[str, str]:
    """Chunks have ids such as 7:1 and 7:2. Ids such as train:0 and train:1 are the user's own."""
    chunks = [match for match in map(_CHUNK_ID.fullmatch, ids) if match]
    documents = {chunk[0]: chunk["document"] for chunk in chunks}
    is_one_series = len({documents.get(name, name) for name in ids}) == 1
    return {} if is_one_series or any(chunk["number"] == "0" for chunk in chunks) else documents


def _suggest_ties(corpus: Corpus, roots: list[int], report: Report) -> None:
    def is_scattered(keys: Sequence[Hashable]) -> bool:
        return len(set(zip(keys, roots, strict=False))) > len(set(keys))

    if report.given_ids and is_scattered(_given_ids(corpus, report)):
        report.notify(
            "Some rows share an id. If they belong together, give ", Option("--group", "id"), "."
        )
    titles = _stored_cells(corpus, "title") if "title" in corpus.fields else []
    # A row with no title is an article of its own.
    articles = [title or position for position, title in enumerate(titles)]
    for column, wholes, parts, whole in (
        (DOCUMENT, _documents(corpus), "sentences", "document"),
        ("title", articles, "paragraphs", "article"),
    ):
        if len(set(wholes)) > 1 and is_scattered(wholes):
            report.notify(
                f"The {parts} of one {whole} may land in different sets. To keep {whole}s whole, "
                "give ",
                Option("--group", column),
                ".",
            )
