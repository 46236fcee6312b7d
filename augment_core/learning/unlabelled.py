"""The unlabelled texts that a model also learns from: a sample, without repeats."""

import hashlib
import heapq
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from augment_core.base.errors import DataError, Option, UsageError, plural
from augment_core.base.ragged import Indices
from augment_core.learning.learner import Learner, Start
from augment_core.models.heads.spec import Prediction
from augment_core.readers import raise_problems
from augment_core.readers.model import Report
from augment_core.readers.options import DOCUMENTS, LINES, ReadOptions
from augment_core.readers.unlabelled import read_texts
from augment_core.resources.splitter import load_splitter
from augment_core.settings import Settings
from augment_core.tasks import TASKS, Task
from augment_core.text.near_copies import are_near_copies, distinct_words
from augment_core.text.sameness import compared_form
from augment_core.text.units import Text, as_string

_SURER_SHARE = 0.8
_FEWEST_FOR_A_TAGGER = 500  # on one CoNLL-2003 seed, 500 texts added 4.4 F1, and 3,000 added 5.3
_FLOOD_SHARE = 0.01  # of the texts; smaller groups of near-copies occur in any corpus
_SEARCHED_FOR_FLOODS = 500
_OPTION = Option("--unlabelled")
_LONG = 400  # characters; where each sentence can stand alone, a longer text is cut into them
_LONGEST_KEPT = 4000  # characters, which is more than a model reads of one text


def check_task(task: Task) -> None:
    if task.defaults.student is None:
        able = " and ".join(name for name, one in TASKS.items() if one.defaults.student)
        raise UsageError(_OPTION, f" is for {able}, and not for {task.name}. Leave it out.")


def sample_texts(
    inputs: Sequence[Any], start: Start, report: Report, *, scored: Iterable[Text] = ()
) -> list[Text]:
    """Those with the lowest hashes, so that memory is bounded and repeats do not count."""
    if not inputs:
        return []
    settings, task = start.settings, TASKS[start.settings.task]
    assert task.defaults.student
    size = start.asked.unlabelled_sample or task.defaults.student.texts
    scored = list(scored)
    barred = {_hash(part) for text in scored for part in (text, *_parts(text, task, settings))}
    own, counts = Report(notices=report.notices), Counter[str]()
    kept: dict[int, Text] = {}
    highest_first: list[int] = []
    for record in read_texts(inputs, _reading(settings), own):
        for text in _parts(record.text, task, settings):
            key = _hash(text)
            kind = "scored" if key in barred else "usable"
            counts[kind] += 1
            if kind == "usable" and key not in kept:
                kept[key] = text[:_LONGEST_KEPT]
                heapq.heappush(highest_first, -key)
                if len(kept) > size:
                    del kept[-heapq.heappop(highest_first)]
                    counts["passed over"] += 1
    if settings.on_error == "fail":
        raise_problems(own, has_labels=False)
    _tell(counts, len(kept), len(own.problems) + len(own.unusable), report)
    return [kept[key] for key in sorted(kept)]


def fit_for(learner: Learner, texts: list[Text], report: Report) -> list[Text]:
    """Those of the sampled texts that the learner can use without harm."""
    if learner.training.has_steps:  # a frozen classifier weighs near-copies by their vectors
        texts = _without_floods(texts, report)
    # A plain tagger starts far below a teacher that asks, and needs many texts to catch up.
    if learner.training.asks_for_labels and 0 < len(texts) < _FEWEST_FOR_A_TAGGER:
        report.notify(
            _OPTION,
            f" is not used: it has {plural(len(texts), 'text')}, and self-training this model "
            f"takes at least {_FEWEST_FOR_A_TAGGER}.",
        )
        return []
    return texts


def _without_floods(texts: list[Text], report: Report) -> list[Text]:
    """A flood of near-copies would take up a student's steps, so its first text stands for it."""
    words = list(map(distinct_words, texts))
    kept = dict.fromkeys(range(len(texts)))
    # The texts are in random order, so a flood all but surely shows among the first.
    for first in range(min(len(texts), _SEARCHED_FOR_FLOODS)):
        if first in kept:
            copies = [at for at in kept if at > first and are_near_copies(words[first], words[at])]
            if len(copies) >= _FLOOD_SHARE * len(texts):
                for at in copies:
                    del kept[at]
    if left_out := len(texts) - len(kept):
        report.notify(f"Left out {plural(left_out, 'near-repeat')} among the unlabelled texts.")
    return [texts[at] for at in kept]


def surer_of_each_class(found: Sequence[Prediction]) -> Indices:
    """The rows to learn from. A share of each class, so that the hard ones do not die out."""
    by_class: dict[tuple[str, ...], list[int]] = {}
    for row in sorted(range(len(found)), key=lambda row: -found[row].confidence):
        by_class.setdefault(found[row].classes, []).append(row)
    # Rounded down: a class's only text cannot be surer than others, and is often a mistake.
    kept = [row for rows in by_class.values() for row in rows[: int(len(rows) * _SURER_SHARE)]]
    return np.array(sorted(kept), np.intp)


def _reading(settings: Settings) -> ReadOptions:
    """Most reading flags describe the labelled file alone."""
    options = settings.reading
    kind = options.input_format if options.input_format in (LINES, DOCUMENTS) else None
    columns = {role: name for role, name in options.columns.items() if role == "text"}
    return replace(options, input_format=kind, columns=columns, keep=(), labels=(), split=None)


def _parts(text: Text, task: Task, settings: Settings) -> Iterator[Text]:
    if not task.can_be_chunked or len(as_string(text)) <= _LONG:
        yield text
        return
    breaks = load_splitter(settings.lang, settings.spacy_model).breaks(text)
    for start, end in pairwise([0, *breaks, len(text)]):
        yield text[start:end].strip() if isinstance(text, str) else text[start:end]


def _hash(text: Text) -> int:
    return int.from_bytes(hashlib.blake2b(compared_form(text).encode(), digest_size=8).digest())


def _tell(counts: Counter[str], kept: int, left_out: int, report: Report) -> None:
    if counts["scored"]:
        count = plural(counts["scored"], "unlabelled text")
        report.notify(f"Left out {count}, since the scored examples have the same.")
    if left_out:
        report.notify(f"Left out {plural(left_out, 'empty or unreadable unlabelled text')}.")
    if not kept:
        raise DataError(_OPTION, " has no text to learn from.")
    if counts["passed over"]:
        report.notify(
            f"Learning from a sample of {kept:,} of the {counts['usable']:,} unlabelled texts. ",
            Option("--unlabelled-sample"),
            " sets its size.",
        )
    elif repeats := counts["usable"] - kept:
        report.notify(f"Left out {plural(repeats, 'repeat')} among the unlabelled texts.")
