"""Reading an input with every column that can be carried, since a split replaces its input."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from augment_core.base.errors import DataError
from augment_core.base.files import readable_again
from augment_core.corpus.store import Corpus
from augment_core.job.loading import load_corpus
from augment_core.readers.columns import find_name
from augment_core.readers.model import Report
from augment_core.settings import Settings
from augment_core.splitting.groups import DOCUMENT, SOURCES


def load_with_all_columns(
    inputs: Iterable[Any], settings: Settings, groups: Sequence[str], *, keep_layout: bool = False
) -> tuple[Corpus, Report]:
    """The first reading finds the columns, and a second one carries them.

    The corpus also has the `source_ids` of rows that `augment` wrote, which `find_groups` needs.
    """
    reading = {
        "keep_layout": keep_layout or DOCUMENT in groups,
        "keep_sources": True,
        "keep_flags": dict.fromkeys(groups, "--group"),
    }
    needed = [name for name in groups if name not in (DOCUMENT, SOURCES)]
    with readable_again(inputs) as sources:

        def load(*columns: str) -> tuple[Corpus, Report]:
            report, keeping = Report(), replace(settings, keep=(*settings.keep, *needed, *columns))
            return load_corpus(sources, keeping, report, **reading), report

        corpus, report = load()
        if DOCUMENT in groups and find_name(report.left_out, DOCUMENT):
            needed.append(DOCUMENT)
            corpus, report = load()

        def load_if_whole(*columns: str) -> tuple[Corpus, Report] | None:
            """None if one of the columns cannot be carried, or would cost a record."""
            try:
                loaded = load(*columns)
            except DataError:
                return None
            return loaded if len(loaded[0]) == len(corpus) else None

        others = [name for name in report.left_out if name not in report.pointers]
        if others and (whole := load_if_whole(*others)):
            return whole
        sound = [name for name in others if load_if_whole(name)]
        return load(*sound) if sound else (corpus, report)
