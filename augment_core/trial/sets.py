"""What runs are trained on and scored on: the sets that the user gives, or folds of the input."""

import os
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from augment_core.base.errors import DataError, Option, plural
from augment_core.base.files import readable_again
from augment_core.base.ragged import Indices
from augment_core.corpus.store import Corpus
from augment_core.job.loading import load_corpus
from augment_core.learning.evaluation import load_held_out
from augment_core.readers.model import Report
from augment_core.scoring.gold import Gold, load_gold
from augment_core.settings import Settings
from augment_core.splitting.groups import SOURCES, Group, find_groups
from augment_core.splitting.reading import load_with_all_columns
from augment_core.splitting.sides import choose_sides
from augment_core.tasks import TASKS
from augment_core.trial.request import Trial


class Data(NamedTuple):
    corpus: Corpus
    sets: dict[str, Gold]  # with folds, the eval set is the whole corpus
    groups: list[Group]  # for folds: the examples that must stay together
    report: Report

    def fold_numbers(self, folds: int, seed: int) -> Indices:
        sizes = list(map(len, np.array_split(range(len(self.corpus)), folds)))
        numbers = np.zeros(len(self.corpus), np.intp)
        for number, side in enumerate(choose_sides(self.groups, sizes, seed)):
            numbers[side.positions] = number
        return numbers


def load_data(trial: Trial, settings: Settings) -> Data:
    sets, groups = {}, []
    if trial.folds:
        with readable_again(trial.inputs) as inputs:
            corpus, report = load_with_all_columns(
                inputs, settings, trial.groups, keep_layout=False
            )
            sets["eval"] = load_gold(inputs, settings.reading, Report(notices=report.notices))
        groups = find_groups(corpus, TASKS[settings.task], trial.groups, report)
        if len(groups) < trial.folds:
            raise DataError(
                Option("--folds", trial.folds),
                " needs as many groups of examples that share no text, and the input has "
                f"{plural(len(groups), 'such group')}.",
            )
        kept = {name: values for name, values in corpus.kept.items() if name != SOURCES}
        corpus = replace(corpus, kept=kept)
    else:
        report = Report()
        corpus = load_corpus(trial.inputs, settings, report)
    for name, given in trial.held_out.items():
        sets[name] = load_held_out(name, given, trial.inputs, settings, corpus, report)
    return Data(corpus, sets, groups, report)


def name_of(name: str, trial: Trial) -> str:
    [given, *_] = trial.held_out[name].inputs if name in trial.held_out else trial.inputs
    return str(given) if isinstance(given, str | os.PathLike) else f"The {name} set"
