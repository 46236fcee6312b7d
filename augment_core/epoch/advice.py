"""What the user should hear about the rows that a job made."""

from collections import Counter

import numpy as np

from augment_core.base.errors import Message, Option, plural
from augment_core.epoch.fitting import may_crop
from augment_core.job.job import Job
from augment_core.resources.sentences import Sentences
from augment_core.resources.synonyms import Synonyms
from augment_core.resources.written.candidates import Candidates

_MAX_LENGTH = Option("--max-length")
_MOST = 0.7  # of the rows


def row_warnings(job: Job, counts: Counter[str]) -> list[str]:
    """`counts` are those of the batches of all the job's epochs."""
    warnings = _about_long_rows(job, counts)
    originals = len(job.corpus) * job.settings.epochs if job.settings.keep_original else 0
    made = counts["rows"] - originals
    if not job.recipe.is_baseline and counts["unchanged"] - originals > _MOST * made > 0:
        warnings.insert(0, Message("Most rows are unchanged: ", _why_unchanged(job, counts), "."))
    methods = [step.method for step in job.recipe.steps if step.method.effect == "borrows"]
    if methods and not any(one.crops for one in methods) and counts["trimmed"] > _MOST * made:
        warnings.append(
            Message(
                "Most rows had to be cropped to fit ",
                _MAX_LENGTH,
                ", which leaves no room for a partner. Try mosaic, which crops before it joins.",
            )
        )
    return warnings


def _about_long_rows(job: Job, counts: Counter[str]) -> list[str]:
    warnings: list[str] = []
    rows, originals = plural(counts["rows"], "row"), counts["long_originals"]
    if made := counts["too_long"] - originals:
        fate = ", and stand unchanged."
        if not may_crop(job):
            fate = " without a crop, which this recipe never makes. They stand unchanged."
        warnings.append(Message(f"{made:,} of {rows} cannot fit ", _MAX_LENGTH, fate))
    if originals:
        warnings.append(
            Message(
                f"{originals:,} of {rows} are originals that exceed ",
                _MAX_LENGTH,
                ", since ",
                Option("--keep-original"),
                " writes them whole. The limit applies to the augmented rows.",
            )
        )
    return warnings


def _why_unchanged(job: Job, counts: Counter[str]) -> str:
    """The likeliest cause."""
    corpus, steps, match = job.corpus, job.recipe.steps, job.settings.match
    if all(step.options["p"] * step.options.get("alpha", 1) < 0.1 for step in steps):
        return "the recipe's rates are low"
    if all(step.until is not None and 2 * step.until < job.settings.epochs for step in steps):
        return "until= ends the recipe early"
    written = [one for one in job.resources if isinstance(one, Candidates)]
    if any(2 * one.without_candidate > len(corpus) for one in written):
        return "most examples got no reply from the model that passed the checks"
    if counts["too_long"] * 2 > counts["rows"]:
        return Message("they are longer than ", _MAX_LENGTH, " allows")
    if all(step.method.effect == "edits entities" for step in steps):
        with_entity = int(np.count_nonzero(corpus.spans.sizes))
        if 2 * with_entity < len(corpus):
            return f"only {with_entity:,} of {len(corpus):,} examples hold an entity"
        return "the rates are low, or few entities have another to take their place"
    built = {type(resource): resource for resource in job.resources}
    sentences = built.get(Sentences)
    if isinstance(sentences, Sentences) and sentences.by_text.sizes.mean() < 0.5:
        return Message(
            "most texts are a single sentence, and sentence methods need more. "
            "Try mosaic or eda; for text in another language, set ",
            Option("--lang"),
        )
    if any(step.method.effect == "borrows" for step in steps):
        if job.budget:
            return Message("no partner fits ", _MAX_LENGTH)
        if len(corpus) == 1:
            return "a lone example has no partner"
        if match:
            return f"few examples share their value of {match!r}"
    if Synonyms in built:
        return "few words have synonyms, or the rates are low"
    return "the rates are low, or the labels protect nearly all that these methods could change"
