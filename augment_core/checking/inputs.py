"""Checking an input, and describing what it holds."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from augment_core.base.errors import DataError, first_few, plural
from augment_core.checking.findings import bad_records, fault
from augment_core.corpus.store import Corpus
from augment_core.job.loading import read_corpus
from augment_core.readers.model import Report
from augment_core.readers.options import ReadOptions
from augment_core.tasks import TASKS, Task
from augment_core.tasks.suspicious import alike_labels, glued_labels
from augment_core.text.tags import encode
from augment_core.text.words import count_words


def check_input(inputs: Iterable[Any], options: ReadOptions) -> dict[str, Any]:
    report = Report(keeps_places=True)
    statistics: dict[str, Any] = {}
    fatal = []
    try:
        corpus = read_corpus(inputs, options, report)
        if len(corpus):
            statistics = _statistics(corpus, TASKS[options.task], report)
        elif not report.problems:
            fatal.append(fault("No usable records."))
    except DataError as error:
        fatal.append(fault(str(error)))
    return {
        "files": [
            {
                "name": file.name,
                "format": file.format,
                "records": file.records,
                "columns": file.columns,
            }
            for file in report.files
        ],
        "records": sum(file.records for file in report.files),
        **statistics,
        "repaired": report.repaired,
        "unusable": dict(Counter(problem.reason for problem in report.unusable)),
        "notices": report.notices,
        "problems": [*bad_records(report), *fatal],
    }


def _statistics(corpus: Corpus, task: Task, report: Report) -> dict[str, Any]:
    words = [count_words(corpus.text(number)) for number in range(len(corpus.texts))]
    lengths = {"text": [words[number] for number in corpus.text_of]}
    positions = range(len(corpus))
    for name in corpus.fields.keys() - {"title"}:
        lengths[name] = [count_words(corpus.fields[name].string(at)) for at in positions]
    counted_of = task.counted_of or task.labels_of
    labels: Counter[str] = Counter()
    first_at: dict[str, int] = {}
    for position in positions:
        for label in counted_of(corpus, position):
            labels[label] += 1
            first_at.setdefault(label, position)
    found = {"examples": len(corpus), "distinct_texts": len(corpus.texts), **task.figures(corpus)}
    _note_rarer_spellings(corpus, labels, first_at, report)
    if corpus.tokenized:
        _note_irregular_tags(corpus, report)
    spreads = {name: _spread(values) for name, values in lengths.items()}
    counts = {"labels": dict(labels.most_common()), "glued_labels": glued_labels(labels)[1]}
    return {**found, **counts, "words": spreads}


def _note_rarer_spellings(
    corpus: Corpus, labels: Counter[str], first_at: dict[str, int], report: Report
) -> None:
    """Of labels that look alike, say where each first occurs, unless it outnumbers the others."""
    listed = []
    for group in alike_labels([label for label, _ in labels.most_common()]):
        is_tie = labels[group[0]] == labels[group[1]]
        for label in group if is_tie else group[1:]:
            at = first_at[label]
            spans = corpus.spans_of(at) if corpus.tokenized else ()
            token = next((start for start, _, own in spans if own == label), None)
            listed.append(f"{label!r} at {report.places[at].of(token)}")
    if listed:
        report.notify(f"Look for {first_few(listed, '; ')}.")


def _note_irregular_tags(corpus: Corpus, report: Report) -> None:
    scheme = corpus.tagging.scheme
    if not corpus.tagging.as_written:
        return
    listed = []
    for at in range(len(corpus)):
        written = corpus.cells(at)["ner_tags"]
        if written != (meant := encode(len(written), corpus.spans_of(at), scheme)):
            words, place = corpus.record(at).text, report.places[at]
            listed += [
                f"{tag!r} on {words[token]!r}, at {place.of(token)} (read as {meant[token]!r})"
                for token, tag in enumerate(written)
                if tag != meant[token]
            ]
    if listed:
        found = plural(len(listed), f"irregular {scheme.name} tag")
        report.notify(f"Found {found}: {first_few(listed, '; ')}.")


def _spread(values: Sequence[int]) -> dict[str, int]:
    ordered = sorted(values)
    shares = {"min": 0, "p25": 0.25, "median": 0.5, "p75": 0.75, "p95": 0.95, "max": 1}
    return {name: ordered[round(share * (len(ordered) - 1))] for name, share in shares.items()}
