"""One run of training, whichever head it has."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from augment_core.base.errors import Option, plural
from augment_core.job.job import Job
from augment_core.learning.estimate import work_of_a_row, work_of_predicting, work_of_training
from augment_core.learning.fit import fit
from augment_core.learning.learner import Learner
from augment_core.learning.lessons import course_of
from augment_core.learning.student import teach
from augment_core.learning.watching import Stages
from augment_core.models.heads.frozen import FrozenHead
from augment_core.models.heads.spec import Head
from augment_core.models.heads.tuned import TunedHead
from augment_core.readers.model import Report
from augment_core.text.units import Text


class Learnt(NamedTuple):
    head: Head
    facts: dict[str, Any]


def learn(
    learner: Learner,
    job: Job,
    unlabelled: Sequence[Text],
    stages: Stages,
    at_halfway: Callable[[Head], None] = lambda head: None,
) -> Learnt:
    head = learner.start(job.settings.seed)
    if isinstance(head, FrozenHead):
        from augment_core.learning.linear import fit_layer  # scikit-learn takes a second to load

        facts = fit_layer(head, job, unlabelled, stages)
    else:
        assert isinstance(head, TunedHead)
        course = course_of(job, learner.training.batch_size)
        with stages.stage("the teacher" if unlabelled else "", course.steps) as show:

            def after_step(done: int) -> None:
                show(done)
                if done == course.steps // 2:
                    at_halfway(head)

            facts = fit(head, course, learner.training, after_step)
        if unlabelled:
            head, facts = teach(head, learner, job, unlabelled, stages)
    return Learnt(head, {**facts, "unlabelled": len(unlabelled), **learner.hardware._asdict()})


def note_cuts(head: Head, source: str, texts: Sequence[Text], report: Report) -> None:
    if cut := sum(head.are_cut(texts)):
        report.notify(
            f"{source}: {cut:,} of {plural(len(texts), 'text')} will be cut to the window of "
            f"{head.spec.window:,} tokens. ",
            Option("--window"),
            " sets it.",
        )


def work_of_learning(learner: Learner, job: Job, unlabelled: Sequence[Text]) -> tuple[float, float]:
    """The work of the first stage, and of all."""
    if not learner.training.has_steps:
        work = work_of_predicting([*unlabelled, *(example.text for example in job.corpus)])
        return work, work
    work = work_of_training(job) * learner.passes
    if not unlabelled or not learner.student:
        return work, work
    labelling = work_of_predicting(unlabelled) * learner.passes
    rows = learner.steps_of_student(len(job.corpus)) * learner.student.batch_size
    return work, work + labelling + rows * work_of_a_row(job)
