"""The column that --match names, as a number for each example."""

from dataclasses import replace
from typing import Any

import numpy as np

from augment_core.corpus.store import Corpus
from augment_core.errors import DataError


def with_match_keys(corpus: Corpus, column: str, *, is_output: bool) -> Corpus:
    """The column has been read as a kept one, and stays so only if it `is_output`."""
    numbers: dict[str, int] = {}
    keys = [numbers.setdefault(repr(value), len(numbers)) for value in _values(corpus, column)]
    kept = {name: values for name, values in corpus.kept.items() if is_output or name != column}
    return replace(corpus, kept=kept, match_keys=np.array(keys))


def _values(corpus: Corpus, column: str) -> list[Any]:
    positions = range(len(corpus))
    if column in corpus.kept:
        return list(corpus.kept[column].to_pylist())
    if column in corpus.fields:
        return [corpus.fields[column].string(position) for position in positions]
    raise DataError(
        f"--match needs a column with one value for each example, such as its language or its "
        f"label. {column!r} is not one."
    )
