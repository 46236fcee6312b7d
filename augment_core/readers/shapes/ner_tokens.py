"""NER rows with one tag per token, from CoNLL, JSON or Arrow."""

from collections import Counter
from collections.abc import Collection
from typing import Any

from augment_core.errors import DataError, excerpt
from augment_core.readers import values
from augment_core.readers.columns import find_name, resolve
from augment_core.readers.model import (
    BadRecordError,
    Record,
    Report,
    Row,
    Shape,
    Source,
    TokenColumn,
)
from augment_core.readers.options import ReadOptions
from augment_core.readers.shapes import ner_spans
from augment_core.tags import count_evidence, decode, parse_tag, settle_scheme


def shape(
    names: Collection[str], head: list[Row], source: Source, options: ReadOptions, report: Report
) -> Shape:
    if source.layout:
        columns = {"tokens": "tokens", "ner_tags": "ner_tags", "id": "id"}
    elif ner_spans.recognises(names, head, options) or "tokens" not in (
        columns := resolve("ner", names, options.columns)
    ):
        return ner_spans.shape(names, head, options, report)
    file = report.files[-1]
    tag_names = _tag_names(head, columns["ner_tags"], source, options)
    file.class_names = tag_names
    carried = _token_columns(names, head, columns["tokens"], source, options, report)

    def parse(row: dict[str, Any]) -> Record:
        tokens = values.items(values.field(row, columns["tokens"]), columns["tokens"])
        if not tokens:
            raise BadRecordError(f"{columns['tokens']!r} is empty")
        if not all(type(token) is str for token in tokens):
            tokens = [values.string(token, "a token") for token in tokens]
        values.string("".join(tokens), columns["tokens"])
        tags = _tags(_per_token(row, columns["ner_tags"], tokens), tag_names)
        cells = {
            name: _cells(row, column, tokens, report.token_columns[name])
            for name, column in carried.items()
        }
        own_id = values.optional_name(row, columns["id"]) or None
        spans = decode(tags)
        count_evidence(tags, spans, file.evidence)
        return Record(own_id, tokens, spans, cells={"ner_tags": tags, **cells})

    return Shape(
        "" if source.layout else "tokens and tags", parse, columns, tuple(carried.values())
    )


def _tag_names(
    head: list[Row], column: str, source: Source, options: ReadOptions
) -> tuple[str, ...]:
    """The names of the file's tags if they are integers. Their order is never guessed."""
    lists = (row.value.get(column) for row in head)
    firsts = [str(tags[0]) for tags in lists if isinstance(tags, list) and tags]
    if sum(first.lstrip("-")[:1].isdecimal() for first in firsts) <= len(firsts) / 2:
        return ()
    if not (names := options.labels or source.class_labels.get(column)):
        raise DataError(
            f"the tags in {column!r} are integers, and the file does not say what they stand for. "
            "Name them in order, from 0: --labels O,B-PER,I-PER,... or --labels FILE"
        )
    if wrong := [name for name in names if not parse_tag(name)]:
        raise DataError(f"the label {wrong[0]!r} is not a tag such as O or B-PER. Check --labels.")
    return names


def _per_token(row: dict[str, Any], column: str, tokens: list[str]) -> list[Any]:
    cells = values.items(values.field(row, column), column)
    if len(cells) != len(tokens):
        raise BadRecordError(f"uneven row: {len(tokens)} tokens but {len(cells)} in {column!r}")
    return cells


def _tags(cells: list[Any], names: tuple[str, ...]) -> list[str]:
    if names:
        numbers = [values.integer(cell, "a tag") for cell in cells]
        if wrong := [number for number in numbers if not 0 <= number < len(names)]:
            raise BadRecordError(
                f"tag {wrong[0]} has no name among the {len(names)} labels", "check --labels"
            )
        cells = [names[number] for number in numbers]
    for at, cell in enumerate(cells):
        if cell != "O":
            if not isinstance(cell, str) or not parse_tag(values.string(cell, "a tag")):
                raise BadRecordError(f"{excerpt(cell)} is not a tag such as O, B-PER or I-PER")
            cells[at] = cell[0].upper() + cell[1:].rstrip()
    return cells


def _token_columns(
    names: Collection[str],
    head: list[Row],
    tokens: str,
    source: Source,
    options: ReadOptions,
    report: Report,
) -> dict[str, str]:
    """Of the columns to carry, those with a cell per token: the file's name by the output's."""
    wanted = [
        *(source.layout.extras if source.layout and options.keep_layout else ()),
        *options.keep,
    ]
    carried = {}
    for name in wanted:
        column = find_name(names, name)
        pairs = [(row.value.get(column), row.value.get(tokens)) for row in head]
        lists = [
            cells
            for cells, words in pairs
            if isinstance(cells, list) and isinstance(words, list) and 0 < len(cells) == len(words)
        ]
        if column and len(lists) > len(head) / 2 and type(lists[0][0]) in (str, int, float, bool):
            carried[name] = column
            report.token_columns.setdefault(name, _describe(lists))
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
    for cell in cells:
        if cell is not None and type(cell) not in {
            expected.kind,
            int if expected.kind is float else None,
        }:
            raise values.wrong(column, cell, f"a list of {expected.kind.__name__}")
    return cells
