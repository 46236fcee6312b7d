"""Fine-tuning a model on a job's epochs, as the transformers Trainer does by default.

That is AdamW without weight decay, a rate that falls linearly, and gradients clipped at 1. A
schedule may also give the new head a higher rate.
"""

from collections.abc import Callable, Iterator
from contextlib import nullcontext
from statistics import fmean
from typing import Any

import torch
import transformers

from augment_core.epoch.batches import epoch_of
from augment_core.job.job import Job
from augment_core.rows.example import Example
from augment_core.scoring.gold import Item
from augment_core.trial.embeddings import only_used_embeddings
from augment_core.trial.hardware import Hardware
from augment_core.trial.learner import Learner
from augment_core.trial.padding import add_gradient, is_bert_on_cpu
from augment_core.trial.training import Training


def starting_model(learner: Learner, seed: int) -> Any:
    transformers.set_seed(seed % 2**32)  # before the new head is drawn, so all recipes start alike
    return learner.new_model()


def weight_sum(model: Any) -> float:
    return sum(float(weights.detach().double().sum()) for weights in model.parameters())


def fit(
    learner: Learner, model: Any, job: Job, hardware: Hardware, after_step: Callable[[int], None]
) -> dict[str, Any]:
    """Train the model in place, and return facts about that. `after_step` gets the steps done."""
    facts: dict[str, Any] = {"rows": 0, "windows": 0, "initial_weight_sum": weight_sum(model)}
    training = learner.training
    per_epoch = training.steps_per_epoch(len(job.corpus))
    steps = per_epoch * job.settings.epochs
    model.to(hardware.device)
    losses = []
    with _trainable_embeddings(learner, model, job):
        optimizer = _optimizer(model, training)
        rate = transformers.get_linear_schedule_with_warmup(
            optimizer, round(training.warmup * steps), steps
        )
        for rows in _rows_by_step(job, training.batch_size):
            features = learner.features(rows, job.corpus)
            batch = {name: values.to(model.device) for name, values in features.items()}
            with hardware.autocast():
                losses.append(add_gradient(model.train(), batch))
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
            optimizer.zero_grad()
            rate.step()
            facts["rows"] += len(rows)
            facts["windows"] += len(batch["input_ids"])
            after_step(len(losses))
    return {
        "steps": len(losses),
        **facts,
        "loss": fmean(losses),
        "first_loss": losses[0],
        "last_loss": fmean(losses[-per_epoch:]),
        "device": hardware.device,
        "precision": hardware.precision,
    }


def predict(learner: Learner, model: Any, items: list[Item], hardware: Hardware) -> dict[str, Any]:
    with torch.no_grad(), hardware.autocast():
        return learner.predict(model.eval(), items)


def _optimizer(model: Any, training: Training) -> Any:
    body = list(model.base_model.parameters())
    in_body = set(map(id, body))
    head = [weights for weights in model.parameters() if id(weights) not in in_body]
    groups = [
        {"params": body, "lr": training.learning_rate},
        {"params": head, "lr": training.learning_rate * training.head_rate_factor},
    ]
    return torch.optim.AdamW(groups, weight_decay=0.0, fused=True)


def _trainable_embeddings(learner: Learner, model: Any, job: Job) -> Any:
    if not is_bert_on_cpu(model):  # other models may tie the table to their output
        return nullcontext()
    token_ids = set()
    for rows in _rows_by_step(job, learner.training.batch_size):
        token_ids.update(learner.features(rows, job.corpus)["input_ids"].unique().tolist())
    return only_used_embeddings(model, token_ids)


def _rows_by_step(job: Job, batch_size: int) -> Iterator[list[Example]]:
    """A recipe that adds rows, such as double, gets larger batches and not more of them."""
    examples = len(job.corpus)
    for number in range(job.settings.epochs):
        epoch = epoch_of(job, number)
        for first in range(0, examples, batch_size):
            start = first * len(epoch) // examples
            stop = min(examples, first + batch_size) * len(epoch) // examples
            yield list(epoch.examples(start, stop))
