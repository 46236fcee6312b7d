"""The flags that `train` and `trial` share."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import fields
from functools import wraps
from typing import Annotated, Any

from augment_core.base.errors import Option, UsageError
from augment_core.learning.schedules import Asked
from augment_core.tasks import TASKS
from textmosaic.flags.options import option

_PANEL = "Training (the defaults follow the task and the model)"

Unlabelled = Annotated[
    list[str] | None,
    option("Also learn from these texts: a file or a folder.", metavar="INPUT"),
]


def default_by_task(name: str) -> str:
    """As the help states it: "mosaic for qa, ner; eda for classification"."""
    tasks_of: dict[str, list[str]] = {}
    for task in TASKS.values():
        tasks_of.setdefault(getattr(task.defaults.converged, name), []).append(task.name)
    return "; ".join(f"{value} for {', '.join(tasks)}" for value, tasks in tasks_of.items())


def _flag(kind: Any, text: str, metavar: str = "N") -> Any:
    return Annotated[kind | None, option(text, metavar=metavar, panel=_PANEL)]


_FLAGS = {
    "model": _flag(
        str, f"The checkpoint to start from. Default: {default_by_task('model')}.", "NAME"
    ),
    "describe": _flag(
        list[str], "Say in plain words what a class or an entity type means.", "LABEL=WORDS"
    ),
    "head": _flag(str, "For ner, asking or tagging. For classes, frozen or classifying.", "NAME"),
    "schedule": _flag(str, "converged (the default), or paper for the papers' training.", "NAME"),
    "epochs": _flag(int, "Passes over the training data."),
    "min_steps": _flag(int, "Add epochs until there are this many steps."),
    "batch_size": _flag(int, "Examples in one step."),
    "learning_rate": _flag(float, "The learning rate at its highest.", "RATE"),
    "window": _flag(int, "The most tokens that the model reads at once."),
    "longest_output": _flag(int, "The most tokens in an answer or a summary."),
    "precision": _flag(str, "bf16 or fp32. By default, whichever is faster.", "NAME"),
    "unlabelled_sample": _flag(int, "Learn from at most this many unlabelled texts."),
}
assert set(_FLAGS) == {one.name for one in fields(Asked)}


def takes_training(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the training flags. It gets their values as `asked`."""

    @wraps(command)
    def with_training(**arguments: Any) -> None:
        given = {name: value for name in _FLAGS if (value := arguments.pop(name)) is not None}
        given["describe"] = _by_label(given.get("describe", ()))
        command(asked=Asked(**given), **arguments)

    own = inspect.signature(command).parameters
    keyword = inspect.Parameter.KEYWORD_ONLY
    parameters = [one.replace(kind=keyword) for name, one in own.items() if name != "asked"]
    parameters += [
        inspect.Parameter(name, keyword, default=None, annotation=kind)
        for name, kind in _FLAGS.items()
    ]
    vars(with_training)["__signature__"] = inspect.Signature(parameters)
    return with_training


def _by_label(texts: Iterable[str]) -> dict[str, str]:
    described: dict[str, str] = {}
    for text in texts:
        label, _, words = (part.strip() for part in text.partition("="))
        if not words:
            raise UsageError(Option("--describe"), f" takes LABEL=WORDS, and not {text!r}.")
        if described.setdefault(label, words) != words:
            raise UsageError(Option("--describe"), f" is given twice for {label!r}.")
    return described
