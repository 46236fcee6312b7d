"""NER rows with one tag per token, from CoNLL, JSON or Arrow."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from augment_core.base.errors import DataError, Message, Option, excerpt
from augment_core.readers import cells as cell_values
from augment_core.readers import values
from augment_core.readers.model import BadRecordError, Record, Shape, TokenColumn
from augment_core.readers.shapes import kept
from augment_core.readers.shapes.reading import Reading
from augment_core.text.tags import (
    NO_PREFIX,
    Scheme,
    count_evidence,
    decode,
    is_joined,
    is_type,
    lack_prefixes,
    outside_tag,
    parse_tag,
    settle_scheme,
)


def shape(reading: Reading, columns: dict[str, str]) -> Shape:
    report, file = reading.report, reading.report.files[-1]
    column = columns["ner_tags"]
    names = _tag_names(reading, column)
    telling = names or _telling_tags(reading, column)
    is_io, outside = lack_prefixes(telling), outside_tag(telling)
    file.class_names = names = _tidy_names(names, is_io, outside)
    carried = _token_columns(reading, columns)

    def parse(row: dict[str, Any]) -> Record:
        tokens = tokens_of(row, columns["tokens"])
        tags = _tags(_per_token(row, column, tokens), names, is_io, outside)
        cells = {
            name: _cells(row, source, tokens, report.token_columns[name])
            for name, source in carried.items()
        }
        own_id = values.optional_name(row, columns["id"]) or None
        spans = decode(tags, Scheme("IO") if is_io else None)
        if not is_io:
            count_evidence(tags, spans, file.evidence)
        elif spans:
            file.evidence[NO_PREFIX] += len(spans)
        return Record(own_id, tokens, spans, cells={"ner_tags": tags, **cells})

    if outside != "O":
        report.note(f"no tag is O, so {outside} was read as O, the tag outside entities.")
    if is_io:
        report.notify(
            "The tags have no B- or I- (the IO scheme), so two entities of one type that touch "
            "read as one. That also holds where a join or a deletion brings two together."
        )
    name = "" if reading.source.layout else "tokens and tags"
    return Shape(name, parse, columns, tuple(carried.values()))


def tokens_of(row: dict[str, Any], column: str) -> list[str]:
    given = values.field(row, column)
    tokens = given.split() if isinstance(given, str) else values.items(given, column)
    if not tokens:
        raise BadRecordError(f"{column!r} is empty")
    if not all(type(token) is str for token in tokens):
        tokens = [values.string(token, "a token") for token in tokens]
    values.string("".join(tokens), column)
    return tokens


def _listed(cell: Any) -> Any:
    """A cell's tags as a list, if they stand in one string."""
    return (cell_values.tag_run(cell) or cell.split()) if isinstance(cell, str) else cell


def _tags_in(rows: Iterable[dict[str, Any]], column: str) -> Iterable[list[str]]:
    lists = (_listed(row.get(column)) for row in rows)
    return (list(map(str, tags)) for tags in lists if isinstance(tags, list | tuple) and tags)


def _telling_tags(reading: Reading, column: str) -> list[str]:
    """The tags of the first rows, and on to the first entity if they have none."""
    found = [tag for tags in _tags_in(reading.head, column) for tag in tags]
    if outside_tag(found) != "O":  # only the whole file can show that it has no O
        return [tag for tags in _tags_in(reading.whole(), column) for tag in tags]
    if set(found) <= {"O"}:
        found += next(
            (tags for tags in _tags_in(reading.whole(), column) if set(tags) != {"O"}), []
        )
    return found


def _tag_names(reading: Reading, column: str) -> tuple[str, ...]:
    """The names of the file's tags if they are integers. Their order is never guessed."""
    rows = list(_tags_in(reading.head, column))
    # A 0 among named tags is the outside tag, so one number does not make a row's tags integers.
    tagged = [tags for tags in rows if set(tags) != {"0"}] or rows
    numbered = sum(all(tag.lstrip("-")[:1].isdecimal() for tag in tags) for tags in tagged)
    if numbered <= len(tagged) / 2:
        return ()
    if not (names := reading.options.labels or reading.source.class_labels.get(column)):
        raise DataError(
            f"the tags in {column!r} are integers, and the file does not say what they stand for. "
            "Name them in order, from 0: ",
            Option("--labels", "O,B-PER,I-PER,..."),
            " or ",
            Option("--labels", "FILE"),
        )
    return names


def _tidy_names(names: tuple[str, ...], is_io: bool, outside: str) -> tuple[str, ...]:
    try:
        return tuple(_tags(list(names), (), is_io, outside))
    except BadRecordError as error:
        raise DataError(f"the label {error.reason}. Check ", Option("--labels"), ".") from None


def _per_token(row: dict[str, Any], column: str, tokens: list[str]) -> list[Any]:
    cells = values.items(_listed(values.field(row, column)), column)
    if len(cells) != len(tokens):
        raise BadRecordError(f"uneven row: {len(tokens)} tokens but {len(cells)} in {column!r}")
    return cells


def _tags(cells: list[Any], names: tuple[str, ...], is_io: bool, outside: str) -> list[str]:
    if names:
        numbers = [values.integer(cell, "a tag") for cell in cells]
        if wrong := [number for number in numbers if not 0 <= number < len(names)]:
            raise BadRecordError(
                f"tag {wrong[0]} has no name among the {len(names)} labels",
                Message("check ", Option("--labels")),
            )
        return [names[number] for number in numbers]
    return ["O" if cell == outside else _tag(cell, is_io) for cell in cells]


def _tag(cell: Any, is_io: bool) -> str:
    tag = values.string(cell, "a tag").rstrip() if isinstance(cell, str) else ""
    if is_io and tag.upper() != "O":
        if not is_type(tag):
            raise BadRecordError(f"{excerpt(cell)} is not O or a bare type, as the other tags are")
        return tag
    if not parse_tag(tag):
        raise BadRecordError(f"{excerpt(cell)} is not a tag such as O, B-PER or I-PER")
    if is_joined(tag):
        raise BadRecordError(f"{excerpt(cell)} is several tags joined, and a token can have one")
    return tag[0].upper() + tag[1:]


def _token_columns(reading: Reading, columns: dict[str, str]) -> dict[str, str]:
    """Of the columns to carry, those with a cell per token: the file's name by the output's."""
    layout = reading.source.layout
    wanted = (
        {name: name for name in layout.extras} if layout and reading.options.keep_layout else {}
    )
    carried = {}
    for name, column in (wanted | kept.wanted(reading, columns)).items():
        pairs = [(row.get(column), row.get(columns["tokens"])) for row in reading.head]
        lists = [
            cells
            for cells, words in pairs
            if isinstance(cells, list) and isinstance(words, list) and 0 < len(cells) == len(words)
        ]
        if len(lists) > len(pairs) / 2 and type(lists[0][0]) in (str, int, float, bool):
            carried[name] = column
            reading.report.token_columns.setdefault(name, _describe(lists))
    return carried


def _describe(lists: list[list[Any]]) -> TokenColumn:
    cells = [cell for row in lists for cell in row]
    if not all(isinstance(cell, str) and parse_tag(cell) for cell in cells):
        return TokenColumn(float if float in map(type, cells) else type(cells[0]), None)
    evidence: Counter[str] = Counter()
    for tags in lists:
        count_evidence(tags, decode(tags), evidence)
    return TokenColumn(str, settle_scheme(evidence))


def _cells(row: dict[str, Any], column: str, tokens: list[str], expected: TokenColumn) -> list[Any]:
    cells = _per_token(row, column, tokens)
    if expected.kind is str:
        return [values.string(cell, column) for cell in cells]
    allowed = (int, float) if expected.kind is float else (expected.kind,)
    for cell in cells:
        if cell is not None and type(cell) not in allowed:
            raise values.wrong(column, cell, f"a list of {expected.kind.__name__}")
    return [values.kept(cell, column) for cell in cells]
