"""Fitting a linear layer over a frozen encoder's vectors."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import ceil
from typing import Any, NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from augment_core.base.ragged import Indices, Mask
from augment_core.epoch.batches import epoch_of
from augment_core.job.job import Job
from augment_core.learning.calibration import temperature_for
from augment_core.learning.lessons import lessons_of
from augment_core.learning.unlabelled import surer_of_each_class
from augment_core.learning.watching import Stages
from augment_core.models.encoder import Vectors
from augment_core.models.heads.classes import ClassScores, class_table
from augment_core.models.heads.frozen import FrozenHead, logits_of
from augment_core.models.heads.spec import Lesson, Scores
from augment_core.rows.draws import permutation
from augment_core.text.units import Text, as_string

_TRUST = 100  # scikit-learn's C, the inverse of the penalty; vectors of length 1 need a high one
_TRUST_IN_GUESSES = 10
_WEIGHT_OF_A_LABEL = 3  # beside a guess
_MOST_WEIGHT_OF_GUESSES = 5  # in all, beside that of the labels
_NEAR_COPY = 0.9  # the cosine of two vectors
_MOST_COPIES = 3
_NEIGHBOURS = 30  # unlabelled texts, for each labelled one
_ENOUGH_TEXTS = 500  # for a guess to have its whole weight
_ROUNDS = 6
_CERTAIN = 20.0  # the logit of a class that all examples have, or the negative if none has it
_TEXTS_IN_A_STEP = 128
_FOLDS = 5
_ENOUGH_HELD_OUT = 300
_NO_EXAMPLE = -1


class Table(NamedTuple):
    """What the layer is fitted to."""

    vectors: Vectors
    is_of_class: Mask
    weights: Scores

    def where(self, chosen: Mask | Indices) -> "Table":
        return Table(self.vectors[chosen], self.is_of_class[chosen], self.weights[chosen])

    def followed_by(self, more: "Table") -> "Table":
        return Table(
            np.concatenate([self.vectors, more.vectors]),
            np.concatenate([self.is_of_class, more.is_of_class]),
            np.concatenate([self.weights, more.weights]),
        )


def fit_layer(
    head: FrozenHead, job: Job, unlabelled: Sequence[Text], stages: Stages
) -> dict[str, Any]:
    """A row that recurs in several epochs is encoded once, and weighs more."""
    spec, epochs = head.spec, job.settings.epochs
    rows = [row for number in range(epochs) for row in epoch_of(job, number).examples()]
    counts = Counter(
        (lesson.text, lesson.classes, row.sources[0])
        for row, lesson in zip(rows, lessons_of(job, rows), strict=True)
    )
    # A class's name is one more example of it.
    counts.update(
        {(words, (label,), _NO_EXAMPLE): epochs for label, words in spec.meanings.items()}
    )
    lessons = [Lesson(text, classes=classes) for text, classes, _ in counts]
    originals = lessons_of(job, list(job.corpus))
    _encode(head, [*(lesson.text for lesson in (*lessons, *originals)), *unlabelled], stages)
    table = _table(head, lessons)._replace(weights=np.array(list(counts.values())) / epochs)
    head.layer = _layer(table, is_multi_label=spec.is_multi_label)
    sources = np.array([source for _, _, source in counts])
    _calibrate(head, table, sources, _table(head, originals))
    if unlabelled:
        _self_train(head, table, head.vectors(unlabelled))
    return {"steps": 0, "rows": len(rows), "windows": len(rows)}


def _encode(head: FrozenHead, texts: list[Text], stages: Stages) -> None:
    """In steps, so that there is progress to show. Texts of like length waste no padding."""
    by_length = sorted(set(map(as_string, texts)), key=lambda text: (len(text), text))
    firsts = range(0, len(by_length), _TEXTS_IN_A_STEP)
    with stages.stage("", len(firsts)) as after_step:
        for done, number in enumerate(permutation(len(firsts), "steps").tolist(), 1):
            head.vectors(by_length[firsts[number] : firsts[number] + _TEXTS_IN_A_STEP])
            after_step(done)


def _table(head: FrozenHead, lessons: list[Lesson]) -> Table:
    vectors = head.vectors([lesson.text for lesson in lessons])
    return Table(vectors, class_table(lessons, head.spec.labels), np.ones(len(lessons)))


def _layer(table: Table, *, is_multi_label: bool, trust: float = _TRUST) -> Scores:
    vectors, is_of_class, weights = table
    layer = np.zeros((is_of_class.shape[1], vectors.shape[1] + 1), np.float32)
    layer[:, -1] = np.where(is_of_class.all(0), _CERTAIN, -_CERTAIN)
    varying = np.flatnonzero(is_of_class.any(0) & ~is_of_class.all(0))

    def fitted(classes: Any, **options: Any) -> Any:
        model = LogisticRegression(C=trust, max_iter=1000, **options)
        model.fit(vectors, classes, sample_weight=weights)
        return np.column_stack([model.coef_, model.intercept_])

    if is_multi_label:
        for number in varying:
            layer[number] = fitted(is_of_class[:, number], class_weight="balanced")[0]
    elif len(varying) == 2:  # for which scikit-learn gives one row
        layer[varying] = fitted(is_of_class.argmax(1)) * [[-0.5], [0.5]]
    elif len(varying):
        layer[varying] = fitted(is_of_class.argmax(1))
    return layer


def _self_train(head: FrozenHead, labelled: Table, vectors: Vectors) -> None:
    """Rounds of labelling the texts, keeping the surer of each class, and fitting again."""
    spec = head.spec

    def scores(of: Vectors) -> list[ClassScores]:
        assert head.layer is not None
        return list(map(ClassScores, logits_of(of, head.layer)))

    # The first layer is calibrated, and the last is right about as often. That is judged on the
    # surer half of the texts, since the other may belong to no class at all.
    first = np.array([head.decide(own, spec.temperature).confidence for own in scores(vectors)])
    is_surer = first >= np.median(first)
    near = _neighbours(labelled.vectors, vectors)
    weights = _weights_of_guesses(vectors)[near]
    labelled = labelled._replace(weights=labelled.weights * _WEIGHT_OF_A_LABEL)
    for _ in range(_ROUNDS):
        found = [head.decide(own, 1) for own in scores(vectors[near])]
        lessons = [Lesson("", classes=one.classes) for one in found]
        guessed = Table(vectors[near], class_table(lessons, spec.labels), weights)
        kept = guessed.where(surer_of_each_class(found))
        excess = kept.weights.sum() / (_MOST_WEIGHT_OF_GUESSES * labelled.weights.sum())
        kept = kept._replace(weights=kept.weights / max(1, excess))
        both = labelled.followed_by(kept)
        if not spec.is_multi_label:
            both = _toward_the_shares_of(labelled, both)
        head.layer = _layer(both, is_multi_label=spec.is_multi_label, trust=_TRUST_IN_GUESSES)
    temperature = temperature_for(head, scores(vectors[is_surer]), first[is_surer].sum())
    head.spec = replace(spec, temperature=temperature)


def _neighbours(labelled: Vectors, vectors: Vectors) -> Indices:
    """The texts nearest to each example. Others may be off-topic, and would take over a class."""
    count = min(_NEIGHBOURS, len(vectors))
    nearest = [np.argpartition(-part, count - 1)[:, :count] for part in _cosines(labelled, vectors)]
    return np.unique(np.concatenate(nearest))


def _cosines(some: Vectors, others: Vectors) -> Iterator[Scores]:
    """A few rows at a time, which bounds the memory."""
    for part in np.array_split(some, ceil(len(some) / _TEXTS_IN_A_STEP)):
        yield part @ others.T


def _weights_of_guesses(vectors: Vectors) -> Scores:
    """A hundred variants of one text must not outvote the other texts.

    Wrong guesses cancel out only among many, so those of a small set weigh less.
    """
    copies = np.concatenate([(part > _NEAR_COPY).sum(1) for part in _cosines(vectors, vectors)])
    weights: Scores = _MOST_COPIES / np.maximum(copies, _MOST_COPIES)
    return weights * min(1, len(vectors) / _ENOUGH_TEXTS)


def _toward_the_shares_of(labelled: Table, table: Table) -> Table:
    """Weights that take the classes' shares halfway back to those of the labelled examples.

    Otherwise a class that gets too many guesses would get more with each round. No guess is
    changed, so the texts may be as uneven as they like.
    """
    wanted, found = (one.weights @ one.is_of_class for one in (labelled, table))
    factors = np.sqrt(wanted / wanted.sum() * found.sum() / np.maximum(found, 1e-9))
    return table._replace(weights=table.weights * (table.is_of_class @ factors))


def _calibrate(head: FrozenHead, table: Table, sources: Indices, originals: Table) -> None:
    """By cross-validation, which takes a moment here. Each fold has its share of every class."""
    spec, count = head.spec, len(originals.vectors)
    shuffled = permutation(count, "folds")
    by_class = shuffled[np.argsort(originals.is_of_class.argmax(1)[shuffled], kind="stable")]
    scores: list[ClassScores] = []
    right = 0
    for fold in range(min(_FOLDS, count)):
        held_out = by_class[fold::_FOLDS]
        rest = table.where(~np.isin(sources, held_out))
        layer = _layer(rest, is_multi_label=spec.is_multi_label)
        for position, logits in zip(
            held_out, logits_of(originals.vectors[held_out], layer), strict=True
        ):
            scores.append(ClassScores(logits))
            is_chosen = np.isin(spec.labels, head.decide(scores[-1], 1).classes)
            right += bool((is_chosen == originals.is_of_class[position]).all())
        if len(scores) >= _ENOUGH_HELD_OUT:
            break
    head.spec = replace(spec, temperature=temperature_for(head, scores, right))
