"""Inputs of which some have tokens and others character spans, stored as one corpus."""

from collections.abc import Iterable, Iterator
from itertools import chain, groupby

from augment_core.corpus.store import Corpus, store
from augment_core.readers.model import Record, Report
from augment_core.text.units import as_characters


def store_as_one_kind(records: Iterable[Record], fields: tuple[str, ...], report: Report) -> Corpus:
    """Tokens give way, since characters can hold any span, and tags cannot overlap."""
    runs = groupby(records, lambda record: isinstance(record.text, str))
    parts = [store(run, fields) for _, run in runs]
    if len(parts) <= 1:
        return parts[0] if parts else store((), fields)
    report.notify(
        "Some inputs have tokens, and others character spans. The tokens were joined with spaces, "
        "so all rows have a text and spans."
    )
    report.left_out.update(dict.fromkeys(report.token_columns))
    return store(chain.from_iterable(_with_characters(part, report) for part in parts), fields)


def _with_characters(corpus: Corpus, report: Report) -> Iterator[Record]:
    kept = {name: values.to_pylist() for name, values in corpus.kept.items()}
    if corpus.tokenized and any(kept.pop("comments", ())):  # CoNLL's, which describe its lines
        report.left_out["comments"] = None
    for position in range(len(corpus)):
        record = corpus.record(position)
        text, spans = as_characters(record.text, record.spans)
        cells = {name: values[position] for name, values in kept.items()}
        yield Record(record.id, text, spans, record.fields, cells)
