"""Settling how NER tags go back out: their scheme, their numbers and their CoNLL layout."""

from collections import Counter
from dataclasses import replace

from augment_core.corpus.store import Corpus, Tagging
from augment_core.readers.model import Report
from augment_core.text.tags import Scheme, encode, settle_scheme


def with_tagging(corpus: Corpus, report: Report) -> Corpus:
    if not corpus.tokenized:
        return corpus
    tagging = _tagging(corpus, report)
    labels = {"ner_tags": tagging.names} if tagging.names else {}
    return replace(corpus, tagging=tagging, class_labels=labels)


def _tagging(corpus: Corpus, report: Report) -> Tagging:
    files = [file for file in report.files if file.records]
    scheme = settle_scheme(sum((file.evidence for file in files), Counter()))
    as_written = all(settle_scheme(file.evidence) == scheme for file in files if file.evidence)
    if not as_written:
        report.notify(f"The files use different tag schemes. The output is in {scheme.name}.")
    names = files[0].class_names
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
