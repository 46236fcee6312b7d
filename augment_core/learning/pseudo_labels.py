"""The labels that a teacher gives to unlabelled texts."""

from collections.abc import Sequence
from math import sqrt
from typing import Any

from augment_core.job.job import Job
from augment_core.learning.lessons import lessons_of
from augment_core.learning.watching import Stages
from augment_core.models.heads.decoding import TagScores
from augment_core.models.heads.spec import Head, Prediction
from augment_core.models.heads.tagging import TaggingHead
from augment_core.text.units import Text

_TEXTS_IN_A_STEP = 64
# Up to here, a teacher that misses little stays as accurate. So no harm is done if the
# unlabelled texts really have fewer entities than the labelled ones.
_MOST_PENALTY = 6


def pseudo_labels(
    teacher: Head, job: Job, texts: Sequence[Text], stages: Stages
) -> list[Prediction]:
    """`job` has the labelled examples."""
    firsts = range(0, len(texts), _TEXTS_IN_A_STEP)
    scores: list[Any] = []
    with stages.stage("the teacher's pseudo-labels", len(firsts)) as after_step:
        for done, first in enumerate(firsts, 1):
            scores += teacher.scores(texts[first : first + _TEXTS_IN_A_STEP])
            after_step(done)
    if isinstance(teacher, TaggingHead):
        return _with_enough_entities(teacher, job, scores)
    return [teacher.decide(own, teacher.spec.temperature) for own in scores]


def _with_enough_entities(
    teacher: TaggingHead, job: Job, scores: list[TagScores]
) -> list[Prediction]:
    """A teacher with few examples of each type can miss most entities, and its student yet more.

    So the score of O is lowered until entities are about as frequent as in the labelled examples.
    """
    examples = list(map(teacher.by_words, lessons_of(job, list(job.corpus))))
    entities = sum(len(one.spans) for one in examples)
    # Less one standard error, since so few examples give only a rough rate.
    rate = (entities - sqrt(entities)) / max(1, sum(len(one.text) for one in examples))
    enough = rate * sum(len(own.by_word) for own in scores)
    is_outside = [tag == "O" for tag in teacher.tags]
    for _ in range(_MOST_PENALTY + 1):
        found = [teacher.decide(own, teacher.spec.temperature) for own in scores]
        if sum(len(one.spans) for one in found) >= enough:
            break
        scores = [own._replace(by_word=own.by_word - is_outside) for own in scores]
    return found
