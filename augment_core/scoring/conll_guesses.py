"""NER predictions in columns. As for conlleval, the guess is the last column of tags."""

import re
from collections import Counter
from collections.abc import Callable
from itertools import islice
from pathlib import Path

from augment_core.readers import raise_problems, read_records
from augment_core.readers.model import Record, Report
from augment_core.scoring.gold import Gold
from augment_core.tasks import read_options
from augment_core.text.units import Span

GUESS_NAME = re.compile(r"pred|guess|generated|hypothes", re.IGNORECASE)
_LINES_LOOKED_AT = 2000


def read_guesses(path: Path, lines: list[str], gold: Gold) -> list[list[str]]:
    columns = _tag_columns(lines, gold.tag_test())
    if len(columns) < 2:
        return [record.cells["ner_tags"] for record in _read(path, None)]
    *others, last = columns
    guesses = _read(path, last)
    if _spans(guesses) == [list(item.reference) for item in gold.items]:
        for other in others:
            if _could_be_guesses(_spans(_read(path, other)), _spans(guesses)):
                raise ValueError(
                    f"column {last} holds exactly the gold tags, and column {other} other ones. "
                    "Put the guess in the last column: token, gold, guess"
                )
    return [record.cells["ner_tags"] for record in guesses]


def _tag_columns(lines: list[str], is_tag: Callable[[str], bool]) -> list[str]:
    """The columns of tags, by heading or number, with the guess last."""
    filled = (line for line in lines if line.strip() and not line.startswith(("#", "-DOCSTART-")))
    sample = list(islice(filled, _LINES_LOOKED_AT))
    for separator in ("\t", None, ",", ";"):
        rows = [[cell.strip() for cell in line.split(separator)] for line in sample]
        width = Counter(map(len, rows)).most_common(1)[0][0] if rows else 0
        rows = [cells for cells in rows if len(cells) == width]
        tags_in = Counter(at for cells in rows for at in range(1, width) if is_tag(cells[at]))
        tagged = [at for at in range(1, width) if 2 * tags_in[at] >= len(rows)]
        if not tagged:
            continue
        if any(is_tag(rows[0][at]) for at in tagged):
            return [str(at + 1) for at in tagged]
        headings = [rows[0][at] for at in tagged]
        return sorted(headings, key=lambda heading: bool(GUESS_NAME.search(heading)))
    return []


def _read(path: Path, column: str | None) -> list[Record]:
    report = Report()
    options = read_options("ner", columns={"ner_tags": column} if column else {})
    records = list(read_records([path], options, report))
    raise_problems(report, can_skip=False)
    return records


def _spans(records: list[Record]) -> list[list[Span]]:
    return [list(record.spans) for record in records]


def _could_be_guesses(spans: list[list[Span]], gold: list[list[Span]]) -> bool:
    """A column of chunks differs from the gold too, but has none of its types."""
    types, gold_types = ({span[2] for row in rows for span in row} for rows in (spans, gold))
    return spans != gold and (not types or bool(types & gold_types))
