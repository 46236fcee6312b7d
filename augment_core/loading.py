"""From inputs to a corpus: read them, and settle how labels go back out."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import pyarrow as pa

from augment_core.corpus.store import Corpus, Tagging, store
from augment_core.errors import DataError, plural
from augment_core.readers import raise_problems, read_records
from augment_core.readers.model import Report
from augment_core.readers.options import ReadOptions
from augment_core.settings import Settings
from augment_core.tags import Scheme, encode, settle_scheme
from augment_core.tasks import TASKS


def read_corpus(inputs: Iterable[Any], options: ReadOptions, report: Report) -> Corpus:
    """All the sound records. What is wrong with the others is in the report."""
    corpus = store(read_records(inputs, options, report), TASKS[options.task].fields)
    if report.renamed:
        report.notify(f"Made {plural(report.renamed, 'repeated id')} unique with #2, #3 and so on.")
    if corpus.tokenized:
        tagging = _tagging(corpus, report)
        labels = {"ner_tags": tagging.names} if tagging.names else {}
        return replace(corpus, tagging=tagging, class_labels=labels)
    if options.task == "classification" and len(corpus):
        return _with_classes(corpus, report)
    return corpus


def load_corpus(
    inputs: Iterable[Any], settings: Settings, report: Report, *, keep_layout: bool = False
) -> Corpus:
    """The examples to work on. Bad records stop it, unless the settings skip them."""
    corpus = read_corpus(inputs, replace(settings.reading, keep_layout=keep_layout), report)
    if settings.on_error == "fail" or not len(corpus):
        raise_problems(report, can_skip=bool(len(corpus)))
    if not len(corpus):
        names = ", ".join(file.name for file in report.files)
        because = f": {report.unusable[0].reason}" if report.unusable else ""
        raise DataError(f"No usable records in {names}{because}.")
    return corpus


def _tagging(corpus: Corpus, report: Report) -> Tagging:
    files = [file for file in report.files if file.records]
    scheme = settle_scheme(sum((file.evidence for file in files), Counter()))
    as_written = all(settle_scheme(file.evidence) == scheme for file in files if file.evidence)
    if not as_written:
        report.notify(f"The files use different tag schemes. The output is in {scheme.name}.")
    names = tuple(name[0].upper() + name[1:] for name in files[0].class_names)
    if names and (missing := sorted(_possible_tags(corpus, scheme) - set(names))):
        report.notify(
            f"Added to the end of the labels, since rows may need them: {', '.join(missing)}."
        )
        names += tuple(missing)

    layouts = [file.layout for file in files]
    layout = layouts[0]
    if layout and any(other is None or other.separator != " " for other in layouts):
        layout = layout._replace(separator="\t")
    return Tagging(scheme, names, as_written, report.token_columns, layout)


def _possible_tags(corpus: Corpus, scheme: Scheme) -> set[str]:
    tags = {"O"}
    kinds: set[tuple[int, str]] = set()
    for position in range(len(corpus)):
        tags.update(corpus.cells(position)["ner_tags"])
        kinds.update(
            (min(end - start, 3), label) for start, end, label in corpus.spans_of(position)
        )
    for length, label in kinds:  # twice in a row, since IOB1 then needs a B-
        tags.update(encode(2 * length, [(0, length, label), (length, 2 * length, label)], scheme))
    return tags


def _with_classes(corpus: Corpus, report: Report) -> Corpus:
    files = [file for file in report.files if file.records]
    if len({file.class_names for file in files}) > 1:
        raise DataError("The files number their labels differently. Augment each on its own.")
    labels = corpus.kept["label"]
    # A table cannot say that its labels are numbers. They are, if nothing is lost by it.
    if all(file.format in ("CSV", "TSV") for file in files) and labels.type == pa.string():
        values = labels.unique().to_pylist()
        if all(
            len(v) < 10 and v.removeprefix("-").isdecimal() and str(int(v)) == v for v in values
        ):
            labels = labels.cast(pa.int64())
    names = {"label": files[0].class_names} if files[0].class_names else {}
    return replace(corpus, kept={**corpus.kept, "label": labels}, class_labels=names)
