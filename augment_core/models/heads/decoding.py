"""From each word's scores for each tag, to entities with their confidence."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from augment_core.base.ragged import Indices
from augment_core.models.heads.spec import Prediction, Scores, log_softmax
from augment_core.text.tags import Scheme, decode, encode
from augment_core.text.units import Range


class TagScores(NamedTuple):
    by_word: Scores
    ranges: list[Range] | None  # where the words are, unless the text came as tokens


def tags_for(types: Sequence[str]) -> list[str]:
    """O, and then each type's B and I."""
    return ["O", *(tag for name in types for tag in encode(2, [(0, 2, name)], Scheme()))]


def best_entities(
    scores: TagScores, tags: tuple[str, ...], temperature: float, *, only_valid: bool
) -> Prediction:
    by_word, ranges = scores
    path = _best_valid_path(by_word, tags) if only_valid else by_word.argmax(1)
    chances = np.exp(log_softmax(by_word / temperature)[np.arange(len(path)), path])
    spans = decode([tags[number] for number in path.tolist()])
    sureness = [float(chances[start:end].min()) for start, end, _ in spans]
    if ranges is not None:
        spans = [(ranges[start][0], ranges[end - 1][1], label) for start, end, label in spans]
    confidence = float(chances.prod(dtype=float))
    return Prediction(None, confidence, confidence, spans, sureness)


@cache
def _steps(tags: tuple[str, ...]) -> Scores:
    """What it costs that a tag (column) follows a tag (row): I-X follows only B-X and I-X."""
    allowed = [
        [not tag.startswith("I") or (last != "O" and last[1:] == tag[1:]) for tag in tags]
        for last in tags
    ]
    return np.where(allowed, 0.0, -np.inf)


def _best_valid_path(by_word: Scores, tags: tuple[str, ...]) -> Indices:
    steps, outside = _steps(tags), tags.index("O")
    path: Indices = by_word.argmax(1)
    if not steps[np.append(outside, path)[:-1], path].any():
        return path
    # Viterbi's algorithm, for the few texts whose best tags do not fit together.
    totals, came_from = steps[outside] + by_word[0], []
    for own in by_word[1:]:
        options = totals[:, None] + steps
        came_from.append(options.argmax(0))
        totals = options.max(0) + own
    backwards = [totals.argmax()]
    for best_before in reversed(came_from):
        backwards.append(best_before[backwards[-1]])
    return np.array(backwards[::-1])
