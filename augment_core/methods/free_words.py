"""The words that word methods may edit."""

from bisect import bisect_left, bisect_right

from augment_core.methods.spec import Context
from augment_core.resources.text_table import TextTable
from augment_core.resources.words import EditableWords
from augment_core.rows.example import Example
from augment_core.text.units import Range
from augment_core.text.words import paired


def free_words(
    example: Example, context: Context, table: type[TextTable] = EditableWords
) -> list[Range]:
    """Those of the table's words that touch no protected range."""
    edges = context[table].of(example)
    free: list[int] = []
    passed = 0  # edges
    for start, end, _ in context.protected(example):
        free += edges[passed : bisect_right(edges, start) // 2 * 2]
        passed = max(passed, (bisect_left(edges, end) + 1) // 2 * 2)
    return paired(free + edges[passed:])
