"""A job: a corpus and a recipe, with everything prepared that its rows need."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from augment_core import budget as lengths
from augment_core.budget import Budget
from augment_core.corpus.blobs import Blobs, BlobWriter
from augment_core.corpus.store import Corpus
from augment_core.errors import plural
from augment_core.language import stop_words
from augment_core.loading import load_corpus
from augment_core.methods import synonyms
from augment_core.methods.inventory import Inventory
from augment_core.methods.spec import Kit
from augment_core.partners import Partners
from augment_core.readers.model import Report
from augment_core.recipe import Step, parse_recipe
from augment_core.resources.annotate import find_breaks, find_words
from augment_core.resources.answers import AnswerIndex, index_answers
from augment_core.resources.foreign import foreign_texts, guess_language
from augment_core.resources.splitter import load_splitter
from augment_core.sampling import take_sample
from augment_core.settings import Settings
from augment_core.tasks import TASKS, Task


class Recipe(NamedTuple):
    """What the settings ask for, checked and loaded before any input is read."""

    steps: tuple[Step, ...]
    tokenizer: Any
    mask: str
    synonyms: dict[str, synonyms.Synonyms]

    def needs(self, need: str) -> bool:
        return any(need in step.method.needs for step in self.steps)

    @property
    def is_baseline(self) -> bool:
        return all(step.method.effect is None for step in self.steps)


@dataclass(frozen=True)
class Job:
    settings: Settings
    recipe: Recipe
    corpus: Corpus
    kit: Kit
    budget: Budget | None
    row_ids: Blobs  # each example's id, then each one's second copy's, and so on
    answers: AnswerIndex | None  # for a QA recipe that starts by joining

    @property
    def task(self) -> Task:
        return self.kit.task

    @property
    def files_read(self) -> list[Path]:
        """The files and folders that the job reads besides its inputs, such as a synonym table."""
        names = [*self.settings.files, *self.recipe.synonyms]
        return [Path(name) for name in names if name and os.path.exists(name)]  # noqa: PTH110

    def describe(self) -> dict[str, Any]:
        """The resolved settings. Files appear by name and hash, never by path."""
        settings, recipe = self.settings, self.recipe
        described = {**settings.values(), "method": "+".join(map(str, recipe.steps))}
        for key in ("tokenizer", "spacy_model"):
            if described[key] and Path(described[key]).exists():
                described[key] = Path(described[key]).resolve().name
        if recipe.tokenizer is not None:
            described["tokenizer_sha256"] = lengths.tokenizer_digest(recipe.tokenizer)
        if digests := [table.digest for table in recipe.synonyms.values() if table.digest]:
            described["synonyms_sha256"] = digests
        return described


def prepare(
    inputs: Iterable[Any],
    settings: Settings,
    report: Report,
    workers: int | None = 1,
    *,
    keep_layout: bool = False,
    traced: bool = False,
) -> Job:
    recipe = load_recipe(settings, report.notify)
    corpus = take_sample(
        load_corpus(inputs, settings, report, keep_layout=keep_layout), settings, report
    )
    job = make_job(corpus, settings, recipe, workers, traced=traced)
    _note_language(job, report.notify)
    return job


def _note_language(job: Job, notify: Callable[[str], None]) -> None:
    if job.settings.lang != "en":
        return
    if "" in job.kit.synonyms and (count := sum(job.kit.synonyms[""].foreign)):
        notify(
            f"The built-in synonyms are English, so they are not used in "
            f"{plural(count, 'example')} in another language. Give synonyms=FILE, and name the "
            "language with --lang."
        )
    splits = job.recipe.needs("sentences") and not job.settings.spacy_model
    if (splits or job.recipe.needs("tokens")) and not (
        guess := guess_language(job.corpus)
    ).is_english:
        flag = f"--lang {guess.code}" if guess.code else "--lang"
        notify(f"The text does not look English. Give {flag} for its own sentences and stop words.")


def load_recipe(settings: Settings, notify: Callable[[str], None]) -> Recipe:
    steps = parse_recipe(settings.method, TASKS[settings.task], notify)
    tokenizer = lengths.load_tokenizer(settings.tokenizer) if settings.tokenizer else None
    mask = tokenizer and lengths.mask_token(tokenizer)
    if tokenizer and not mask and any(step.options.get("token") == "" for step in steps):
        notify("The tokenizer has no mask token, so masking writes [MASK]. Set one with token=.")
    for token in filter(None, (step.options.get("token") for step in steps)):
        if tokenizer and not lengths.is_one_token(tokenizer, token):
            own = f" Its own is {mask}; leave token= out to use it." if mask else ""
            notify(
                f"The tokenizer has no token {token}, so a model will not see it as a mask.{own}"
            )
    tables = {}
    for name in (step.options["synonyms"] for step in steps if "synonyms" in step.options):
        if name or settings.lang == "en":
            tables[name] = synonyms.from_file(name) if name else synonyms.built_in()
        else:
            notify("The built-in synonyms are English, so none are used. Give synonyms=FILE.")
            tables[name] = synonyms.Synonyms({})
    recipe = Recipe(steps, tokenizer, mask or "[MASK]", tables)
    if recipe.needs("sentences"):
        load_splitter(settings.lang, settings.spacy_model)
    return recipe


def make_job(
    corpus: Corpus,
    settings: Settings,
    recipe: Recipe,
    workers: int | None = 1,
    *,
    traced: bool = False,
) -> Job:
    if recipe.needs("sentences"):
        corpus = replace(corpus, breaks=find_breaks(corpus, settings, workers))
    if recipe.needs("words") or settings.max_length:
        corpus = replace(corpus, words=find_words(corpus, workers))
    corpus = replace(corpus, traced=traced or bool(corpus.tagging.token_columns))

    inventory = Inventory(corpus)
    if recipe.needs("mentions"):
        inventory.list_mentions()
    if recipe.needs("tokens"):
        inventory.list_tokens(stop_words(settings.lang))
    budget = None
    if settings.max_length:
        budget = Budget(settings.max_length, recipe.tokenizer, corpus.fields.get("question"))
    tables = dict(recipe.synonyms)
    if "" in tables and settings.lang == "en":
        foreign = foreign_texts(corpus)
        tables[""] = replace(tables[""], foreign=[foreign[number] for number in corpus.text_of])
    kit = Kit(TASKS[settings.task], Partners(corpus, budget), recipe.mask, tables, inventory)
    copies = (
        2 ** sum(step.method.kind == "repeat" for step in recipe.steps) + settings.keep_original
    )
    joins_answers = settings.task == "qa" and recipe.steps[0].method.kind == "join"
    answers = index_answers(corpus, workers) if joins_answers else None
    return Job(settings, recipe, corpus, kit, budget, _row_ids(corpus.ids, copies), answers)


def _row_ids(ids: Blobs, copies: int) -> Blobs:
    if copies == 1:
        return ids
    names = [ids.string(position) for position in range(len(ids))]
    taken, writer = set(names), BlobWriter()
    for copy in range(1, copies + 1):
        for name in names:
            number, unique = copy, name
            while copy > 1 and (unique := f"{name}#{number}") in taken:
                number += 1
            taken.add(unique)
            writer.add(unique.encode())
    return writer.finish()
