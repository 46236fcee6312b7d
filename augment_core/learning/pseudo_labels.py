"""The labels that a teacher gives to unlabelled texts."""

from collections.abc import Sequence
from typing import Any

from augment_core.job.job import Job
from augment_core.learning.lessons import lessons_of
from augment_core.learning.watching import Stages
from augment_core.models.heads.spec import Head, Prediction
from augment_core.models.heads.tagging import TaggingHead
from augment_core.text.units import Text

_TEXTS_IN_A_STEP = 64
_TOO_FEW = 2 / 3  # of the labelled examples' entities per word, which is only a rough guide
# Off the score of O. A teacher that misses little stays as accurate with it, so no harm is done
# where the unlabelled texts really have fewer entities.
_PENALTY = 6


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
    temperature = teacher.spec.temperature
    found = [teacher.decide(own, temperature) for own in scores]
    if not isinstance(teacher, TaggingHead):
        return found
    expected = _entities_per_word(teacher, job) * sum(len(own.by_word) for own in scores)
    if sum(len(one.spans) for one in found) >= _TOO_FEW * expected:
        return found
    # With few examples of each type, a teacher can miss most entities, and its student more.
    # One that found a tenth of WNUT-17's went from 16.8 to 31.7 dev F1 with the penalty.
    penalty = [_PENALTY * (tag == "O") for tag in teacher.tags]
    lowered = (own._replace(by_word=own.by_word - penalty) for own in scores)
    return [teacher.decide(own, temperature) for own in lowered]


def _entities_per_word(teacher: TaggingHead, job: Job) -> float:
    examples = list(map(teacher.by_words, lessons_of(job, list(job.corpus))))
    return sum(len(one.spans) for one in examples) / sum(len(one.text) for one in examples)
