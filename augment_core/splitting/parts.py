"""A split: its sizes, its parts, and what the user should hear about them."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from augment_core.base.errors import DataError, Option, UsageError, excerpt, first_few, plural
from augment_core.corpus.store import Corpus
from augment_core.job.job import Job, make_job
from augment_core.job.recipe import load_recipe
from augment_core.readers.model import Report
from augment_core.settings import Settings
from augment_core.splitting.groups import SOURCES, Group, find_groups, find_plain_groups
from augment_core.splitting.reading import load_with_all_columns
from augment_core.splitting.sides import choose_sides
from augment_core.tasks import TASKS

DEV_SIZE = "20%"
_LABELS_NAMED = 8
_DEV_AND_TEST = (Option("--dev"), " and ", Option("--test"))

Size = int | float  # a count of examples, or a share of them


class Split(NamedTuple):
    corpus: Corpus
    settings: Settings
    report: Report
    groups: int
    positions: dict[str, list[int]]  # by part: train, and then dev and test if they were asked for
    labels: dict[str, Counter[str]]  # by part: the count of each class or entity type

    def job_of(self, part: str) -> Job:
        return copying_job(self.corpus.select(np.array(self.positions[part])), self.settings)


def copying_job(corpus: Corpus, settings: Settings) -> Job:
    """A job whose rows are the corpus's examples as they stand."""
    copying = replace(settings, method="none", shuffle=False)
    return make_job(corpus, copying, load_recipe(copying))


def held_out_sizes(dev: object, test: object) -> dict[str, Size]:
    sizes = {name: _size(name, given) for name, given in (("dev", dev), ("test", test))}
    if not any(sizes.values()):
        raise UsageError(*_DEV_AND_TEST, " are both 0, so there is nothing to split off.")
    if sum(size for size in sizes.values() if isinstance(size, float)) >= 1:
        raise UsageError(*_DEV_AND_TEST, " leave nothing to train on. Keep their sum below 100%.")
    return {name: size for name, size in sizes.items() if size}


def _size(name: str, given: object) -> Size:
    text = "0" if given is None else str(given).strip()
    if re.fullmatch(r"[0-9]{1,12}", text):
        return int(text)
    if re.fullmatch(r"[0-9]*\.?[0-9]+ ?%", text):
        return float(text[:-1]) / 100
    if re.fullmatch(r"0?\.[0-9]+", text):
        return float(text)
    raise UsageError(
        Option(f"--{name}"),
        f" takes a count such as 100, or a share such as 20%, not {excerpt(text)}.",
    )


def make_split(
    inputs: Iterable[Any],
    settings: Settings,
    held_out: dict[str, Size],
    columns: Sequence[str],
    *,
    keep_layout: bool = False,
) -> Split:
    """Rows that share a value in any of the `columns` stay together."""
    corpus, report = load_with_all_columns(inputs, settings, columns, keep_layout=keep_layout)
    task, wanted = TASKS[settings.task], _counts(held_out, len(corpus))
    groups = find_groups(corpus, task, columns, report)
    tied = _what_is_tied(columns, is_augmented=SOURCES in corpus.kept)
    if len(groups) < len(wanted):
        raise DataError(
            f"The input cannot make {len(wanted)} sets. {tied}, "
            f"and that leaves {plural(len(groups), 'group')}."
            + (" Split first, and then augment the train set." if SOURCES in corpus.kept else "")
        )
    # A seed keeps the sets that it has always given, unless they leak.
    sizes = list(wanted.values())
    chosen = choose_sides(find_plain_groups(corpus, task, columns), sizes, settings.seed)
    if _cuts_a_group(chosen, groups):
        chosen = choose_sides(groups, sizes, settings.seed)
    sides = dict(zip(wanted, chosen, strict=True))
    positions = {part: side.positions for part, side in sides.items()}
    labels = {part: side.labels for part, side in sides.items()}
    _note_sizes(positions, wanted, groups, tied, report)
    _note_missing_labels(labels, report)
    kept = {name: values for name, values in corpus.kept.items() if name != SOURCES}
    return Split(replace(corpus, kept=kept), settings, report, len(groups), positions, labels)


def _cuts_a_group(sides: list[Group], groups: list[Group]) -> bool:
    side_of = {at: number for number, side in enumerate(sides) for at in side.positions}
    return any(len({side_of[at] for at in group.positions}) > 1 for group in groups)


def _counts(held_out: dict[str, Size], examples: int) -> dict[str, int]:
    counts = {
        name: size if isinstance(size, int) else max(1, int(examples * size + 0.5))
        for name, size in held_out.items()
    }
    if sum(counts.values()) >= examples:
        asked = " and ".join(f"{count:,} for {name}" for name, count in counts.items())
        raise DataError(
            f"The input has {plural(examples, 'example')}, so {asked} would leave none to train on."
        )
    return {"train": examples - sum(counts.values()), **counts}


def _what_is_tied(columns: Sequence[str], *, is_augmented: bool) -> str:
    shared = ["text", *(["source"] if is_augmented else []), *map(repr, columns)]
    return f"Rows with the same {' or '.join(shared)} stay together"


def _note_sizes(
    positions: dict[str, list[int]],
    wanted: dict[str, int],
    groups: list[Group],
    tied: str,
    report: Report,
) -> None:
    for part, side in positions.items():
        if part != "train" and abs(len(side) - wanted[part]) > wanted[part] / 10:
            largest = max(len(group.positions) for group in groups)
            report.notify(
                f"The {part} set has {plural(len(side), 'example')}, not {wanted[part]:,}. "
                f"{tied}, in groups of up to {largest:,}."
            )


def _note_missing_labels(labels: dict[str, Counter[str]], report: Report) -> None:
    every_label = {label for counts in labels.values() for label in counts}
    for part, counts in labels.items():
        if missing := sorted(every_label - set(counts)):
            named = first_few(list(map(excerpt, missing)), most=_LABELS_NAMED)
            report.notify(f"The {part} set has no example of {named}: there are too few to share.")
