"""Fine-tuning, as the transformers Trainer does it by default.

That is AdamW without weight decay, a rate that falls linearly, and gradients clipped at 1. A
schedule may also give the new head a higher rate.
"""

from collections.abc import Callable
from contextlib import nullcontext
from statistics import fmean
from typing import Any

import torch
import transformers

from augment_core.learning.embeddings import only_used_embeddings
from augment_core.learning.lessons import Course
from augment_core.learning.padding import add_gradient, is_bert_on_cpu
from augment_core.models.heads.tuned import TunedHead
from augment_core.tasks.defaults import Training


def weight_sum(model: Any) -> float:
    return float(sum(weights.detach().double().sum() for weights in model.parameters()))


def fit(
    head: TunedHead, course: Course, training: Training, after_step: Callable[[int], None]
) -> dict[str, Any]:
    """Train the head in place, and return facts about that. `after_step` gets the steps done."""
    model, losses = head.model, []
    facts: dict[str, Any] = {"rows": 0, "windows": 0, "initial_weight_sum": weight_sum(model)}
    with _trainable_embeddings(head, course):
        optimizer = _optimizer(model, training)
        rate = transformers.get_linear_schedule_with_warmup(
            optimizer, round(training.warmup * course.steps), course.steps
        )
        for lessons in course.batches():
            batch = {name: own.to(model.device) for name, own in head.features(lessons).items()}
            with head.hardware.autocast():
                losses.append(add_gradient(model.train(), batch, head.loss))
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
            optimizer.zero_grad()
            rate.step()
            facts["rows"] += len(lessons)
            facts["windows"] += len(batch["input_ids"])
            after_step(len(losses))
    losses = list(map(float, losses))
    return {
        "steps": len(losses),
        **facts,
        "loss": fmean(losses),
        "first_loss": losses[0],
        "last_loss": fmean(losses[-course.steps_per_epoch :]),
    }


def _optimizer(model: Any, training: Training) -> Any:
    body = list(model.base_model.parameters())
    in_body = set(map(id, body))
    head = [weights for weights in model.parameters() if id(weights) not in in_body]
    groups = [
        {"params": body, "lr": training.learning_rate},
        {"params": head, "lr": training.learning_rate * training.head_rate_factor},
    ]
    return torch.optim.AdamW(groups, weight_decay=0.0, fused=True)


def _trainable_embeddings(head: TunedHead, course: Course) -> Any:
    if not is_bert_on_cpu(head.model):  # other models may tie the table to their output
        return nullcontext()
    token_ids = set()
    for lessons in course.batches():
        token_ids.update(head.features(lessons)["input_ids"].unique().tolist())
    return only_used_embeddings(head.model, token_ids)
