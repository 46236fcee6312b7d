"""Guessed tags beside gold ones. As for conlleval, the guess is the last column of tags."""

import re
from collections import Counter
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import Any

from augment_core.base.errors import DataError
from augment_core.readers.containers.conll import DOCUMENT_MARK
from augment_core.readers.model import Report
from augment_core.scoring.gold import Gold, load_gold, rows_of
from augment_core.tasks import read_options
from augment_core.tasks.metrics.entities import tag_test
from augment_core.text.units import Span

GUESS_NAME = re.compile(r"pred|guess|generated|hypothes", re.IGNORECASE)
_LINES_LOOKED_AT = 2000


def rows_in_tag_columns(path: Path, lines: list[str], gold: Gold) -> list[dict[str, Any]]:
    """The rows of tokens and guessed tags, or none unless the file has several columns of tags."""
    columns = _tag_columns(lines, tag_test(gold))
    if len(columns) < 2:
        return []

    def read(column: str) -> Gold:
        return load_gold([path], read_options(gold.task, columns={"ner_tags": column}), Report())

    *others, last = columns
    guesses = read(last)
    if (spans := _spans(guesses)) == _spans(gold):
        for other in others:
            if _could_be_guesses(_spans(read(other)), spans):
                raise DataError(
                    f"{path}: column {last} holds exactly the gold tags, and column {other} other "
                    "ones. Put the guess in the last column: token, gold, guess."
                )
    return [{"tokens": row["tokens"], "prediction": row["ner_tags"]} for row in rows_of(guesses)]


def _tag_columns(lines: list[str], is_tag: Callable[[str], bool]) -> list[str]:
    """The columns of tags, by heading or number, with the guess last."""
    filled = (line for line in lines if line.strip() and not line.startswith(("#", DOCUMENT_MARK)))
    sample = list(islice(filled, _LINES_LOOKED_AT))
    for separator in ("\t", None, ",", ";"):
        rows = [[cell.strip() for cell in line.split(separator)] for line in sample]
        width = Counter(map(len, rows)).most_common(1)[0][0] if rows else 0
        rows = [cells for cells in rows if len(cells) == width]
        tags_in = Counter(at for cells in rows for at in range(1, width) if is_tag(cells[at]))
        tagged = [at for at in range(1, width) if 2 * tags_in[at] >= len(rows)]
        if not tagged or 2 * len(rows) < len(sample):  # rows of whole sentences differ in width
            continue
        if any(is_tag(rows[0][at]) for at in tagged):
            return [str(at + 1) for at in tagged]
        headings = [rows[0][at] for at in tagged]
        return sorted(headings, key=lambda heading: bool(GUESS_NAME.search(heading)))
    return []


def _spans(labelled: Gold) -> list[list[Span]]:
    """Each sentence's, sorted, so that the order of the sentences does not count."""
    return sorted(list(item.reference) for item in labelled.items)


def _could_be_guesses(spans: list[list[Span]], gold: list[list[Span]]) -> bool:
    """A column of chunks differs from the gold too, but has none of its types."""
    types, gold_types = ({span[2] for row in rows for span in row} for rows in (spans, gold))
    return spans != gold and (not types or bool(types & gold_types))
