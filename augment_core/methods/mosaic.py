"""Mosaic: cropping and joining, and the paper's two baselines."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence

from augment_core.draws import Draws
from augment_core.example import Example, Range
from augment_core.methods.spec import Kit
from augment_core.plan import Kept, Plan, whole
from augment_core.tasks import Task
from augment_core.words import edges_of


def none(example: Example, draws: Draws, kit: Kit) -> None:
    """Leave every example as it is."""


def double(example: Example, draws: Draws, kit: Kit) -> None:
    """Write every example twice per epoch."""


def crop(example: Example, draws: Draws, kit: Kit) -> Plan:
    """Keep a random region that holds the answer, or all entities."""
    return [mosaic(example, draws, kit)]


def concat(example: Example, draws: Draws, kit: Kit) -> Kept:
    """Join each example with random partners."""
    return whole(example)


def mosaic(example: Example, draws: Draws, kit: Kit) -> Kept:
    """Crop each example, then join it with random partners."""
    edges = edges_of(example)
    if not edges or (kit.task.protect == "all" and not example.spans):
        return whole(example)
    count = len(edges) // 2
    first, last = protected_words(example, edges, kit.task) or (draws.below(count),) * 2
    return _words(example, edges, draws.below(first + 1), last + draws.below(count - last))


def protected_words(example: Example, edges: Sequence[int], task: Task) -> Range | None:
    """The first and last word that a crop must keep."""
    if not (spans := task.protected(example)):
        return None
    end = spans[0][1] if len(spans) == 1 else max(span[1] for span in spans)
    return _words_around(edges, spans[0][0], end)


def crop_closer(
    tiles: Sequence[Kept], task: Task, draws: Draws, fits: Callable[[list[Kept]], bool]
) -> list[Kept] | None:
    """The tiles with their margins cut back by one common share, just far enough to fit."""
    shrinkers = [_shrinker(tile, task, draws) for tile in tiles]
    best = [shrink(0) for shrink in shrinkers]
    if not fits(best):
        return None
    low, high = 0.0, 1.0
    longest = max(end - start for _, start, end in tiles)
    for _ in range(longest.bit_length()):
        share = (low + high) / 2
        attempt = [shrink(share) for shrink in shrinkers]
        if attempt == best or fits(attempt):
            best, low = attempt, share
        else:
            high = share
    return best


def smallest_crop(example: Example, task: Task) -> Kept:
    """What `crop_closer` must keep of an example; any one word, if it protects nothing."""
    return _shrinker(whole(example), task, Draws(0))(0)


def _shrinker(tile: Kept, task: Task, draws: Draws) -> Callable[[float], Kept]:
    example, start, end = tile
    edges = edges_of(example)
    if not edges:
        return lambda share: tile
    outer_first, outer_last = _words_around(edges, start, end)
    core = protected_words(example, edges, task)
    first, last = core or (outer_first + draws.below(outer_last - outer_first + 1),) * 2
    before, after = max(0, first - outer_first), max(0, outer_last - last)
    return lambda share: _words(
        example, edges, first - round(before * share), last + round(after * share)
    )


def _words_around(edges: Sequence[int], start: int, end: int) -> Range:
    """The last word that starts by `start`, and the first that ends at `end` or later."""
    first = (bisect_right(edges, start) - 1) // 2
    return max(first, 0), min(bisect_left(edges, end) // 2, len(edges) // 2 - 1)


def _words(example: Example, edges: Sequence[int], first: int, last: int) -> Kept:
    # The first and last words own the whitespace beyond them, so an uncut side is untouched.
    end = len(example.text) if 2 * last + 2 == len(edges) else edges[2 * last + 1]
    return example, edges[2 * first] if first else 0, end
