"""A job: a corpus and a recipe, with everything prepared that its rows need."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from augment_core.base.errors import Option
from augment_core.base.progress import UNWATCHED, Notify, Progress, unheard
from augment_core.base.ragged import Indices
from augment_core.corpus.row_ids import RowIds
from augment_core.corpus.store import Corpus
from augment_core.job.loading import load_corpus
from augment_core.job.recipe import Recipe, Step, load_recipe
from augment_core.job.repeating import check_repeat
from augment_core.job.sampling import take_sample
from augment_core.methods.spec import Context
from augment_core.readers.model import Report
from augment_core.readers.values import as_list
from augment_core.resources.budget import Budget
from augment_core.resources.inventory import Mentions, Tokens
from augment_core.resources.originals import Originals
from augment_core.resources.partners import Partners
from augment_core.resources.protection import Protection
from augment_core.resources.sentences import Sentences
from augment_core.resources.spec import Resource, Supplies
from augment_core.resources.tokenizer import Tokenizer
from augment_core.resources.words import Words
from augment_core.rows.example import LONGEST_ROW
from augment_core.rows.render import too_long
from augment_core.settings import Settings
from augment_core.tasks import Task


@dataclass(frozen=True, kw_only=True)
class ReadyStep(Step):
    """A step with what was prepared for it."""

    context: Context
    passes_breaks: bool  # whether a later step needs sentences
    copies: Indices | None  # for a repeat: how many rows each example becomes


@dataclass(frozen=True)
class Job:
    settings: Settings
    recipe: Recipe
    corpus: Corpus
    steps: tuple[ReadyStep, ...]
    context: Context  # what the stages themselves need, whatever the methods
    resources: tuple[Resource, ...]  # all that were built
    row_ids: RowIds

    @property
    def task(self) -> Task:
        return self.context.task

    @property
    def originals(self) -> Originals:
        return self.context[Originals]

    @property
    def budget(self) -> Budget | None:
        return self.context[Budget] if self.settings.max_length else None

    @property
    def files_read(self) -> list[Path]:
        """The files and folders that the job reads besides its inputs, such as a synonym table."""
        names = [*self.settings.files, *(name for step in self.steps for name in step.inputs)]
        return [Path(name) for name in names if os.path.exists(name)]

    def likely_sizes(self, positions: Indices) -> Indices:
        """About how many bytes of text the rows of these examples will have."""
        corpus = self.corpus
        own = corpus.texts.sizes(np.asarray(corpus.text_of)[positions])
        partners = self.recipe.most_tiles(len(corpus)) - 1
        return own + min(partners * (corpus.texts.size // len(corpus.texts)), 2**40)

    def describe(self) -> dict[str, Any]:
        """The resolved settings. Files appear by name and hash, never by path."""
        described = {**self.settings.recorded_values(), "method": str(self.recipe)}
        if sources := [
            step.method.source_sha256 for step in self.steps if step.method.source_sha256
        ]:
            described["plugins_sha256"] = sources
        fingerprints: dict[str, Any] = {}
        for resource in self.resources:
            for key, value in resource.fingerprint().items():
                if key in fingerprints:
                    value = as_list(fingerprints[key]) + as_list(value)
                fingerprints[key] = value
        return described | fingerprints


def prepare(
    inputs: Iterable[Any],
    settings: Settings,
    report: Report,
    workers: int | None = 1,
    *,
    keep_layout: bool = False,
    traced: bool = False,
    progress: Progress | None = None,
) -> Job:
    """Read the inputs and make their job. `traced` is for a preview."""
    recipe = load_recipe(settings, report.notify)
    corpus = load_corpus(inputs, settings, report, keep_layout=keep_layout)
    corpus = take_sample(corpus, settings, report)
    job = make_job(
        corpus, settings, recipe, workers, notify=report.notify, progress=progress, traced=traced
    )
    check_repeat(settings.recorded, job.describe(), report)
    return job


def make_job(
    corpus: Corpus,
    settings: Settings,
    recipe: Recipe,
    workers: int | None = 1,
    *,
    notify: Notify = unheard,
    progress: Progress | None = None,
    traced: bool = False,
) -> Job:
    if not settings.max_length:
        _refuse_runaway_rows(corpus, recipe)
    needed = {kind for step in recipe.steps for kind in step.method.needs}
    supplies = Supplies(corpus, settings, needed, notify, progress or UNWATCHED, workers, traced)

    engine_needs: list[type[Resource]] = [Tokenizer, Originals]
    if settings.max_length:
        engine_needs += [Budget, Words]
    if any(step.method.kind == "join" for step in recipe.steps):
        engine_needs.append(Partners)
    context = _context(supplies, engine_needs, {})
    steps = tuple(_ready(recipe, number, supplies) for number in range(len(recipe.steps)))

    if not settings.match and any(
        isinstance(one, Partners | Mentions | Tokens) for one in supplies.built.values()
    ):
        _note_differing_columns(supplies)

    most_rows = np.ones(len(corpus), np.intp)
    for step in steps:
        if step.copies is not None:
            most_rows *= step.copies
    if settings.keep_original:
        most_rows += 1
    row_ids = RowIds(corpus.ids, most_rows)
    return Job(settings, recipe, corpus, steps, context, tuple(supplies.built.values()), row_ids)


def _refuse_runaway_rows(corpus: Corpus, recipe: Recipe) -> None:
    """The renderer would refuse them too, but only after the work of making them."""
    length = corpus.lengths.mean() * recipe.likely_growth(len(corpus))
    if length > LONGEST_ROW:
        raise too_long(f"The recipe would make rows about {length:,.0f} long,")


def _note_differing_columns(supplies: Supplies) -> None:
    for name in supplies.settings.keep:
        column = supplies.corpus.kept.get(name)
        if column is not None and any(value != column[0] for value in column):
            supplies.notify(
                f"Rows take text from partners with another {name!r}, and keep their own value. ",
                Option("--match", name),
                " takes partners with the same.",
            )


def _ready(recipe: Recipe, number: int, supplies: Supplies) -> ReadyStep:
    step, later_steps = recipe.steps[number], recipe.steps[number + 1 :]
    method = step.method
    context = _context(supplies, method.needs, step.options)
    return ReadyStep(
        method,
        step.options,
        step.until,
        context=context,
        passes_breaks=any(Sentences in later.method.needs for later in later_steps),
        copies=method.function(context, **step.own_options) if method.kind == "repeat" else None,
    )


def _context(
    supplies: Supplies, needs: Iterable[type[Resource]], options: Mapping[str, Any]
) -> Context:
    kinds: list[type[Resource]] = [Protection, *needs]
    resources = {kind: supplies.get(kind, options) for kind in kinds}
    return Context(supplies.task, supplies.corpus, resources)
