"""Working out which column of a CoNLL file holds what."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from augment_core.base.errors import DataError, Option
from augment_core.base.progress import Notify
from augment_core.readers.columns import column_option, folded
from augment_core.readers.containers import foreign
from augment_core.readers.containers.conll_separators import Split, splits_to_try
from augment_core.readers.model import OUR_COLUMNS, Layout
from augment_core.readers.options import ReadOptions
from augment_core.text.tags import lack_prefixes, outside_tag, parse_tag

_CHUNK_TYPES = {"NP", "VP", "PP", "ADVP", "ADJP", "SBAR", "PRT", "CONJP", "INTJ", "LST", "UCP"}
_HEADINGS = {
    "tokens": re.compile(r"(token|word|form|text)s?"),
    "ner_tags": re.compile(r"(ner?|bio|entity|(ner_|bio_)?(tag|label))s?"),
}
_GROUP_HEADING = re.compile(
    r"sent(ence)?_?(id|idx|no|#)?|(sent(ence)?|doc(ument)?|article|file|para(graph)?)_?"
    r"(id|idx|index|no|num|number|name|#)"
)
_RESERVED = ("id", "comments", *OUR_COLUMNS)


class NoTagsError(DataError):
    pass


class Table(NamedTuple):
    layout: Layout
    split: Split
    header_line: int  # 0 where there is none
    groups: tuple[int, ...]  # the columns that say which sentence or document a token is in
    is_io: bool  # whether the tags are bare types
    outside: str  # the tag of a token outside entities


def is_tag(cell: str, options: ReadOptions) -> bool:
    return parse_tag(cell) is not None or (bool(options.labels) and cell.isdecimal())


def find_table(
    sample: list[tuple[int, str]],
    options: ReadOptions,
    notify: Notify,
    *,
    has_blank_lines: bool,
) -> Table:
    """Settle the layout from a sample of numbered lines that are neither blank nor comments."""
    lines = [line for _, line in sample]
    conllu = foreign.conllu_refusal(lines)
    for separator, split in splits_to_try(lines, options):
        rows = [(number, split(line)) for number, line in sample]
        width = _width([cells for _, cells in rows])
        rows = [(number, cells[:width]) for number, cells in rows if len(cells) >= width]
        header_line, header = next(
            (row for row in rows[:5] if _is_header(row[1], options)), (0, [])
        )
        columns = list(zip(*(cells for number, cells in rows if number > header_line), strict=True))
        tagged = _tagged_columns(columns, options)
        if width > 1 and columns and (tagged or "ner_tags" in options.columns):
            groups = [
                at for at, name in enumerate(header) if _GROUP_HEADING.fullmatch(folded(name))
            ]
            layout = _assign(columns, header, tagged, groups, options, notify)
            if not has_blank_lines:
                groups += _unnamed_groups(columns, layout)
            tags = columns[layout.columns.index("ner_tags")]
            if any("=" in tag or "|" in tag for tag in tags if not parse_tag(tag)) and conllu:
                break
            is_io, outside = lack_prefixes(tags), outside_tag(tags)
            if is_io and not header and tags[0] != outside and tags.count(tags[0]) == 1:
                notify(f"read line {rows[0][0]} as an entity. If it is a header, delete it.")
            groups = [at for at in groups if layout.columns[at] not in _HEADINGS]
            layout = layout._replace(separator=separator if separator == " " else "\t")
            return Table(layout, split, header_line, tuple(groups), is_io, outside)
    if refusal := conllu or foreign.suffix_refusal(lines):
        raise NoTagsError(refusal)
    raise NoTagsError(
        f"no column holds tags such as O, B-PER or I-PER; line {sample[0][0]} is "
        f"{sample[0][1][:60]!r}. For integer tags, give ",
        Option("--labels"),
        ". If it is no NER file, check ",
        Option("--task"),
        ".",
    )


def _unnamed_groups(columns: list[tuple[str, ...]], layout: Layout) -> list[int]:
    """The columns before the tokens that look like the ids of sentences or documents."""
    before = range(layout.columns.index("tokens"))
    return [
        at
        for at in before
        if _names_sentences(columns[at]) and any(map(str.isdigit, columns[at][0]))
    ]


def _width(rows: list[list[str]]) -> int:
    width = Counter(map(len, rows)).most_common(1)[0][0]
    while width > 1 and not any(cells[width - 1].strip() for cells in rows if len(cells) >= width):
        width -= 1
    return width


def _is_header(cells: list[str], options: ReadOptions) -> bool:
    names = [folded(cell) for cell in cells]
    return not any(is_tag(cell, options) for cell in cells) and all(
        any(map(usual.fullmatch, names))
        or (role in options.columns and folded(options.columns[role]) in names)
        for role, usual in _HEADINGS.items()
    )


def _tagged_columns(columns: list[tuple[str, ...]], options: ReadOptions) -> list[int]:
    def holds_tags(cells: Sequence[str], outside: str) -> bool:
        if cells.count(outside) >= len(cells) / 5 and lack_prefixes(cells):
            return True
        return sum(cell == outside or is_tag(cell, options) for cell in cells) >= len(cells) / 2

    # Other columns hold 0 and OTHER too, so those count only where no column has usual tags.
    usual = [at for at, cells in enumerate(columns) if holds_tags(cells, "O")]
    return usual or [
        at for at, cells in enumerate(columns) if holds_tags(cells, outside_tag(cells))
    ]


def _assign(
    columns: list[tuple[str, ...]],
    header: list[str],
    tagged: list[int],
    groups: list[int],
    options: ReadOptions,
    notify: Notify,
) -> Layout:
    chosen = {role: _chosen(role, header, len(columns), options) for role in _HEADINGS}
    free = [at for at in range(len(columns)) if at not in (*chosen.values(), *groups)]
    index = next((at for at in free if len(columns) > 2 and _counts_tokens(columns[at])), None)
    tag = chosen["ner_tags"]
    if tag is None:
        tag = _tag_column(columns, [at for at in tagged if at in free and at != index], notify)
    token = chosen["tokens"]
    if token is None:
        rest = [at for at in free if at not in (index, tag)]
        token = _token_column(columns, [at for at in rest if at not in tagged] or rest)
    if token == tag:
        raise DataError(Option("--column"), " gives the tokens and the tags the same column.")

    names = [f"column_{at + 1}" for at in range(len(columns))]
    for at, name in enumerate(header):
        if name and header.count(name) == 1 and name not in (*_HEADINGS, *_RESERVED):
            names[at] = name
    names[token], names[tag] = "tokens", "ner_tags"
    counter = None if index is None else (names[index], int(columns[index][0]))
    return Layout(columns=tuple(names), counter=counter)


def _chosen(role: str, header: list[str], width: int, options: ReadOptions) -> int | None:
    names = [folded(name) for name in header]
    if (wanted := options.columns.get(role)) is None:
        named = [at for at, name in enumerate(names) if _HEADINGS[role].fullmatch(name)]
        return named[0] if len(named) == 1 else None
    if folded(wanted) in names:
        return names.index(folded(wanted))
    if wanted.isdecimal() and 1 <= int(wanted) <= width:
        return int(wanted) - 1
    raise DataError(
        column_option(role, wanted), f" names no column. Give a number from 1 to {width}."
    )


def _counts_tokens(cells: Sequence[str]) -> bool:
    first = cells[0]
    if len(cells) > 3 and _names_sentences(cells):
        return False
    steps = sum(
        cell == first or (before.isdecimal() and cell == str(int(before[:9]) + 1))
        for before, cell in zip(("", *cells), cells, strict=False)
    )
    return first in ("0", "1") and steps >= len(cells) * 0.9 and str(int(first) + 1) in cells


def _tag_column(columns: list[tuple[str, ...]], candidates: list[int], notify: Notify) -> int:
    if not candidates:
        raise DataError(
            "no other column holds tags. Name it with ", column_option("ner_tags", "NUMBER"), "."
        )
    if len(candidates) == len(columns) == 2:
        return 1  # a handful of tokens that are spelt like tags, such as "I"
    types = {
        at: {tag.label for tag in map(parse_tag, set(columns[at])) if tag} for at in candidates
    }
    not_chunks = [
        at for at in candidates if not types[at] & {"NP", "VP"} or types[at] - _CHUNK_TYPES - {""}
    ]
    candidates = not_chunks or candidates
    inside = {at: {row for row, tag in enumerate(columns[at]) if tag != "O"} for at in candidates}
    outer, *others = sorted(candidates, key=lambda at: -len(inside[at]))
    if all(_is_nested_layer(inside[at], inside[outer]) for at in others):
        if any(inside[at] for at in others):
            notify(
                f"column {outer + 1} holds the tags, and column {others[0] + 1} a nested layer. "
                "To use that one, give ",
                column_option("ner_tags", str(others[0] + 1)),
                ".",
            )
        return outer
    raise _ambiguous("ner_tags", candidates, columns)


def _is_nested_layer(rows: set[int], outer_rows: set[int]) -> bool:
    """Whether a column's entities are few, and nearly all within another's, as in GermEval."""
    return len(rows) <= len(outer_rows) / 2 and len(rows - outer_rows) <= len(rows) / 20


def _token_column(columns: list[tuple[str, ...]], candidates: list[int]) -> int:
    if not candidates:
        raise DataError(
            "no column is left for the tokens. Name it with ",
            column_option("tokens", "NUMBER"),
            ".",
        )
    worded = [at for at in candidates if not all(map(str.isdecimal, columns[at]))] or candidates
    first, *others = [at for at in worded if not _names_sentences(columns[at])] or worded
    # Tokens come first by custom. Doubt that only when another column is far more varied.
    if rivals := [at for at in others if len(set(columns[at])) > 1.25 * len(set(columns[first]))]:
        raise _ambiguous("tokens", [first, *rivals], columns)
    return first


def _names_sentences(cells: Sequence[str]) -> bool:
    """Whether the column mostly repeats its last cell, as a sentence or document id does."""
    return sum(before == cell for before, cell in pairwise(cells)) > len(cells) / 2


def _ambiguous(role: str, candidates: list[int], columns: list[tuple[str, ...]]) -> DataError:
    shown = " and ".join(
        f"column {at + 1} ({', '.join(map(repr, list(dict.fromkeys(columns[at]))[:3]))})"
        for at in candidates
    )
    return DataError(
        f"it is ambiguous which column holds the {role}: {shown} all could. Choose with ",
        column_option(role, "NUMBER"),
        ".",
    )
