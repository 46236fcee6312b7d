"""The column that --match names, as a number for each example."""

from dataclasses import replace
from typing import Any

import numpy as np

from augment_core.base.errors import DataError, Option
from augment_core.corpus.store import Corpus


def with_match_keys(corpus: Corpus, column: str, *, is_output: bool) -> Corpus:
    """The column has been read as a kept one, and stays so only if it `is_output`."""
    numbers: dict[str, int] = {}
    keys = [numbers.setdefault(_spelt(value), len(numbers)) for value in _values(corpus, column)]
    is_output = is_output or column in corpus.class_form.columns
    kept = {name: values for name, values in corpus.kept.items() if is_output or name != column}
    return replace(corpus, kept=kept, match_keys=np.array(keys))


def _spelt(value: Any) -> str:
    """Blank cells all match each other."""
    return "" if value is None else str(value).strip()


def _values(corpus: Corpus, column: str) -> list[Any]:
    positions = range(len(corpus))
    if column in corpus.kept:
        return list(corpus.kept[column].to_pylist())
    if column in corpus.fields:
        return [corpus.fields[column].string(position) for position in positions]
    raise DataError(
        Option("--match"),
        f" cannot go by {column!r}. It needs a value that whole examples share, such as "
        "their language or their label.",
    )
