"""The words that word methods may edit."""

from bisect import bisect_left, bisect_right

from augment_core.example import Example, Range
from augment_core.methods.spec import Context
from augment_core.resources.words import EditableWords
from augment_core.words import paired


def free_words(example: Example, context: Context) -> tuple[list[Range], int]:
    """The words that touch no protected range, and how many words there are in all."""
    edges = context[EditableWords].of(example)
    words = paired(edges)
    free: list[Range] = []
    passed = 0
    for start, end, _ in context.protected(example):
        free += words[passed : bisect_right(edges, start) // 2]
        passed = max(passed, (bisect_left(edges, end) + 1) // 2)
    free += words[passed:]
    return free, len(words)
