"""What the user should hear about the rows that a job made."""

from collections import Counter

from augment_core.job.job import Job
from augment_core.resources.sentences import Sentences
from augment_core.resources.synonyms import Synonyms


def row_warnings(job: Job, counts: Counter[str]) -> list[str]:
    """`counts` are those of the batches of all the job's epochs."""
    originals = len(job.corpus) * job.settings.epochs if job.settings.keep_original else 0
    made = counts["rows"] - originals
    if not job.recipe.is_baseline and counts["unchanged"] - originals > 0.7 * made > 0:
        return [f"Most rows are unchanged: {_why_unchanged(job, counts)}."]
    return []


def _why_unchanged(job: Job, counts: Counter[str]) -> str:
    corpus, steps = job.corpus, job.recipe.steps
    if all(step.options["p"] * step.options.get("alpha", 1) < 0.1 for step in steps):
        return "the recipe's rates are low"
    if all(step.until is not None and 2 * step.until < job.settings.epochs for step in steps):
        return "until= ends the recipe early"
    if job.recipe.uses_model:
        return "few of the model's proposals passed the checks, or there was little to replace"
    if counts["too_long"] * 2 > counts["rows"]:
        return "they are longer than --max-length allows"
    built = {type(resource): resource for resource in job.resources}
    sentences = built.get(Sentences)
    if isinstance(sentences, Sentences) and sentences.by_text.sizes.mean() < 0.5:
        return (
            "most texts are a single sentence, and sentence methods need more. "
            "Try mosaic or eda; for text in another language, set --lang"
        )
    if any(step.method.effect == "borrows" for step in steps) and (job.budget or len(corpus) == 1):
        return "no partner fits --max-length" if job.budget else "a lone example has no partner"
    if job.settings.match and any(step.method.effect == "borrows" for step in steps):
        return f"few examples share their value of {job.settings.match!r}"
    if Synonyms in built:
        return "few words have synonyms, or the rates are low"
    return "the rates are low, or the labels protect nearly all that these methods could change"
