"""From inputs to a corpus: read them, and stop at bad records."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from augment_core.corpus.matching import with_match_keys
from augment_core.corpus.mixed import store_as_one_kind
from augment_core.corpus.store import Corpus
from augment_core.job.chunking import in_chunks
from augment_core.readers import note_renamed_ids, read_records, refuse_bad_input
from augment_core.readers.model import MODEL_LABELLED, Report
from augment_core.readers.options import ReadOptions
from augment_core.settings import Settings
from augment_core.tasks import TASKS


def read_corpus(inputs: Iterable[Any], options: ReadOptions, report: Report) -> Corpus:
    """All the sound records. What is wrong with the others is in the report."""
    task = TASKS[options.task]
    corpus = store_as_one_kind(read_records(inputs, options, report), task.fields, report)
    note_renamed_ids(report)
    return task.settle(corpus, report) if len(corpus) else corpus


def load_corpus(
    inputs: Iterable[Any], settings: Settings, report: Report, **reading: Any
) -> Corpus:
    """The examples to work on. Bad records stop it, unless the settings skip them.

    `reading` holds what `ReadOptions` has besides the settings, such as `keep_layout`.
    """
    options, match = replace(settings.reading, **reading), settings.match
    if match and match.lower() in options.schema.roles:
        match = match.lower()  # such as the label, whatever the file calls it
    elif match and match not in options.keep:
        options = replace(options, keep=(*options.keep, match), keep_flags={match: "--match"})
    corpus = read_corpus(inputs, options, report)
    refuse_bad_input(report, options, len(corpus))
    if match:
        is_output = match in (*settings.keep, *options.schema.roles, MODEL_LABELLED)
        corpus = with_match_keys(corpus, match, is_output=is_output)
    return in_chunks(corpus, settings, report) if settings.chunk else corpus
