"""Recipes: `name:key=value,key=value` steps joined by `+`."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from augment_core.errors import UsageError, choose
from augment_core.methods import METHODS
from augment_core.methods.spec import Method
from augment_core.tasks import Task

MOST_STEPS = 8


class Option(NamedTuple):
    parse: Callable[[str], Any]
    valid: Callable[[Any], bool]
    expected: str


_RATE = Option(float, lambda rate: 0 <= rate <= 1, "a number from 0 to 1")
OPTIONS = {
    "alpha": _RATE,
    "p": _RATE,
    "n": Option(int, lambda count: 0 <= count <= 100, "a whole number from 0 to 100"),
    "tiles": Option(int, lambda count: 2 <= count <= 32, "a whole number from 2 to 32"),
    "until": Option(int, lambda epoch: epoch >= 0, "the number of an epoch, from 0"),
    "partners": Option(str.lower, lambda rule: rule in ("careful", "any"), "careful or any"),
    "token": Option(str, lambda token: token.isprintable() and token, "a mask token"),
    "synonyms": Option(str, bool, "the name of a file"),
}


class Step(NamedTuple):
    method: Method
    options: Mapping[str, Any]  # every option, defaults included
    until: int | None = None  # the first epoch in which the step does nothing
    passes_breaks: bool = False  # whether a later step needs sentences

    def __str__(self) -> str:
        """The step with its defaults spelt out, and a file's name without its folder."""
        values = {
            key: Path(value).name if key == "synonyms" else value
            for key, value in self.options.items()
            if value != ""
        }
        if self.until is not None:
            values["until"] = self.until
        return f"{self.method.name}:{','.join(f'{key}={value}' for key, value in values.items())}"


def parse_recipe(recipe: str, task: Task, notify: Callable[[str], None]) -> tuple[Step, ...]:
    texts = recipe.split("+")
    if len(texts) > MOST_STEPS:
        raise UsageError(f"A recipe has at most {MOST_STEPS} steps; this one has {len(texts)}.")
    steps = [_parse_step(text, task, notify) for text in texts]
    needs = ["sentences" in step.method.needs for step in steps]
    return tuple(step._replace(passes_breaks=any(needs[at + 1 :])) for at, step in enumerate(steps))


def _parse_step(text: str, task: Task, notify: Callable[[str], None]) -> Step:
    name, _, settings = text.partition(":")
    method = METHODS[choose("method", name.replace("_", "-"), METHODS)]
    if reason := method.refusal(task):
        served = ", ".join(other.name for other in METHODS.values() if not other.refusal(task))
        raise UsageError(f"{method.name} does not serve {task.name}: {reason}. Try: {served}.")
    if method.name == "mosaic" and task.keeps_whole_text:
        notify(f"For {task.name}, mosaic is concat: a crop could lose what the summary says.")
        method = METHODS["concat"]

    given: dict[str, Any] = {}
    for setting in filter(str.strip, settings.split(",")):
        key, _, value = setting.partition("=")
        key = choose(f"{method.name} option", key, [*method.defaults, "until"])
        if key in given:
            raise UsageError(f"{method.name} is given {key} twice.")
        given[key] = _parse_value(method, key, value.strip())
    until = given.pop("until", None)
    return Step(method, {**method.defaults, **given}, until)


def _parse_value(method: Method, key: str, text: str) -> Any:
    option = OPTIONS[key]
    try:
        if option.valid(value := option.parse(text)):
            return value
    except ValueError:
        pass
    raise UsageError(f"In {method.name}:{key}=VALUE, give {option.expected}, not {text!r}.")
