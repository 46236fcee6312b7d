"""The sets that runs are scored on, and what a user should know about them before training."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from augment_core.base.errors import DataError, plural
from augment_core.corpus.store import Corpus
from augment_core.readers.model import Report
from augment_core.readers.options import ReadOptions
from augment_core.rows.draws import permutation
from augment_core.scoring.gold import Gold, load_gold
from augment_core.text.units import Text, as_string
from augment_core.trial.request import Trial

_USUAL_SPLITS = {"eval": "dev", "test": "test"}


def load_set(name: str, trial: Trial, corpus: Corpus, report: Report) -> Gold:
    given = trial.held_out[name]
    gold = load_gold([given.path], _reading(name, trial), Report(notices=report.notices))
    if isinstance(gold.items[0].text, str) == corpus.tokenized:
        raise DataError(
            f"{given.path} and the training data must both have tokens, or both character spans."
        )
    if given.sample:
        chosen = np.sort(permutation(len(gold.items), "eval sample")[: given.sample])
        gold = gold._replace(items=[gold.items[index] for index in chosen])
    if not gold.class_names:  # then its numbers mean what those of the training data do
        gold = gold._replace(class_names=corpus.class_labels.get("label", ()))
    if shared := _count_shared(gold, corpus):
        report.notify(
            f"{given.path} shares {shared:,} of its {plural(len(gold.items), 'scored text')} with "
            "the training data. A text that is also trained on scores too high."
        )
    return gold


def _reading(name: str, trial: Trial) -> ReadOptions:
    given = trial.held_out[name]
    options = replace(trial.settings.reading, split=given.split, split_flag=f"--{name}-split")
    trained_on = {Path(path).resolve() for path in trial.inputs}
    if Path(given.path).resolve() in trained_on:  # then its train split is the training data
        return replace(options, default_split=_USUAL_SPLITS[name])
    return options


def texts_of(corpus: Corpus) -> list[Text]:
    return [corpus[position].text for position in range(len(corpus))]


def _count_shared(gold: Gold, corpus: Corpus) -> int:
    trained_on = set(map(_compared_form, texts_of(corpus)))
    return sum(1 for item in gold.items if _compared_form(item.text) in trained_on)


def _compared_form(text: Text) -> str:
    """Copies of a text often differ in letter case and spacing."""
    return "".join(as_string(text).casefold().split())
