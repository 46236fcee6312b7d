"""Self-training: a teacher labels clean text, and a student learns those labels through noise."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from math import ceil
from typing import Any

from augment_core.corpus.store import store
from augment_core.job.job import Job, make_job
from augment_core.job.recipe import load_recipe
from augment_core.learning.calibration import temperature_for
from augment_core.learning.fit import fit
from augment_core.learning.learner import Learner
from augment_core.learning.lessons import Course, course_of
from augment_core.learning.pseudo_labels import pseudo_labels
from augment_core.learning.unlabelled import surer_of_each_class
from augment_core.learning.watching import Stages
from augment_core.models.heads.spec import Head, Lesson, Prediction
from augment_core.models.heads.tagging import TaggingHead
from augment_core.models.heads.tuned import TunedHead
from augment_core.readers.model import Record
from augment_core.rows.draws import Draws, permutation, row_seeds
from augment_core.settings import Settings
from augment_core.text.units import Text

_LABELLED_SHARE = 1 / 4  # of a student's batch
# Mean dev F1 over three NER sets and three seeds: the teacher 56.9, a student without noise 61.7,
# with masks 61.8, and with both kinds of noise 62.4.
_ENTITY_NOISE = "mention-replace:alpha=0.3"
_MASKED_SHARE = 0.15
_TEXTS_TO_CALIBRATE_ON = 256


def teach(
    teacher: Head, learner: Learner, job: Job, texts: Sequence[Text], stages: Stages
) -> tuple[Head, dict[str, Any]]:
    """The student, and facts about its training. `job` has the labelled examples."""
    assert learner.student
    found = pseudo_labels(teacher, job, texts, stages)
    teacher.model = None  # its memory is the student's now
    training, seed = learner.student, job.settings.seed
    student = learner.trained_by(training).start(seed)
    assert isinstance(student, TunedHead)
    steps = learner.steps_of_student(len(job.corpus))
    real = max(1, round(training.batch_size * _LABELLED_SHARE))
    more = max(1, training.batch_size - real)
    own = course_of(_with_steps(job, steps, real), real)
    if isinstance(student, TaggingHead):
        lessons = [Lesson(text, one.spans) for text, one in zip(texts, found, strict=True)]
        taught = _through_noise([student.by_words(one) for one in lessons], job, steps, more)
    else:
        taught = _surer_classes(texts, found, seed, steps, more)

    def batches() -> Iterator[list[Lesson]]:
        draws = Draws(int(row_seeds(1, seed, "masks")[0]))
        for first, second in islice(zip(own.batches(), taught.batches(), strict=False), steps):
            yield [_masked(student, lesson, draws) for lesson in (*first, *second)]

    with stages.stage("the student", steps) as after_step:
        facts = fit(student, Course(steps, own.steps_per_epoch, batches), training, after_step)
    # It is right about as often as its teacher, whose confidence is calibrated.
    scores = student.scores(texts[:_TEXTS_TO_CALIBRATE_ON])
    right = sum(one.confidence for one in found[: len(scores)])
    student.spec = replace(student.spec, temperature=temperature_for(student, scores, right))
    return student, facts


def _with_steps(job: Job, steps: int, batch_size: int) -> Job:
    epochs = ceil(steps / ceil(len(job.corpus) / batch_size))
    return replace(job, settings=replace(job.settings, epochs=epochs))


def _through_noise(lessons: list[Lesson], like: Job, steps: int, batch_size: int) -> Course:
    records = (Record(str(at), one.text, one.spans) for at, one in enumerate(lessons) if one.text)
    settings = Settings(task=like.task.name, method=_ENTITY_NOISE, seed=like.settings.seed)
    job = make_job(store(records, ()), settings, load_recipe(settings))
    return course_of(_with_steps(job, steps, batch_size), batch_size)


def _surer_classes(
    texts: Sequence[Text], found: list[Prediction], seed: int, steps: int, batch_size: int
) -> Course:
    kept = surer_of_each_class(found)

    def batches() -> Iterator[list[Lesson]]:
        for step in range(steps):
            drawn = kept[permutation(len(kept), seed, "student", step)[:batch_size]].tolist()
            yield [Lesson(texts[at], classes=found[at].classes) for at in drawn]

    return Course(steps, steps, batches)


def _masked(student: TunedHead, lesson: Lesson, draws: Draws) -> Lesson:
    """A hidden word must be told from its context, even within an entity."""
    mask = student.tokenizer.mask_token
    if not isinstance(student, TaggingHead) or not mask:
        return lesson
    lesson = student.by_words(lesson)
    return lesson._replace(text=[mask if draws.chance(_MASKED_SHARE) else w for w in lesson.text])
