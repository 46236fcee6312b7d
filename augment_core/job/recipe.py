"""Recipes: `name:key=value,key=value` steps joined by `+`."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from math import prod
from pathlib import Path
from typing import Any

from augment_core.base.errors import UsageError, choose
from augment_core.base.progress import unheard
from augment_core.methods.plugins import available_methods
from augment_core.methods.spec import Method
from augment_core.settings import Settings
from augment_core.tasks import TASKS, Task

MOST_STEPS = 8


@dataclass(frozen=True)
class Step:
    method: Method
    options: Mapping[str, Any]  # every option, defaults included
    until: int | None = None  # the first epoch in which the step does nothing

    @property
    def own_options(self) -> dict[str, Any]:
        """Those that the method's function takes."""
        return {name: self.options[name] for name in self.method.own_defaults}

    @property
    def inputs(self) -> list[str]:
        """The files that the options name."""
        options = self.options.items()
        return [value for name, value in options if value and self.method.option(name).is_input]

    def __str__(self) -> str:
        """The step as a manifest has it: defaults spelt out, and files without their folders.

        An empty option is left out, so one that is added later changes no earlier signature.
        """
        spelt = []
        for name, value in {**self.options, "until": self.until}.items():
            option = self.method.option(name)
            if value not in ("", None) and option.decides_rows:
                is_path = option.is_input and os.path.exists(value)
                spelt.append(f"{name}={Path(value).name if is_path else value}")
        return f"{self.method.name}:{','.join(spelt)}"


@dataclass(frozen=True)
class Recipe:
    steps: tuple[Step, ...]

    def __str__(self) -> str:
        return "+".join(map(str, self.steps))

    @property
    def is_baseline(self) -> bool:
        return all(step.method.effect is None for step in self.steps)

    @property
    def uses_model(self) -> bool:
        return any(step.method.uses_model for step in self.steps)

    def most_tiles(self, examples: int) -> int:
        """How many texts its joins can put into one row, in a corpus of that many examples."""
        joins = (step for step in self.steps if step.method.kind == "join")
        return prod(min(step.options["tiles"], examples) for step in joins)

    def likely_growth(self, examples: int) -> float:
        """About how many times longer than its example a row will be. It errs on the low side."""
        growth = 1.0
        for step in self.steps:
            if step.method.kind == "join":
                texts = 1 + step.options["p"] * (min(step.options["tiles"], examples) - 1)
                growth *= texts / 2 if step.method.crops else texts  # a crop keeps about half
        return growth


def load_recipe(settings: Settings, notify: Callable[[str], None] = unheard) -> Recipe:
    task = TASKS[settings.task]
    if settings.match:  # Partners checks that the matched examples share their label
        task = replace(task, takes_other_text=True)
    return Recipe(parse_recipe(settings.method, task, notify, settings.plugins))


def parse_recipe(
    recipe: str, task: Task, notify: Callable[[str], None], plugins: Sequence[str] = ()
) -> tuple[Step, ...]:
    methods = available_methods(plugins)
    texts = recipe.split("+")
    if len(texts) > MOST_STEPS:
        raise UsageError(f"A recipe has at most {MOST_STEPS} steps; this one has {len(texts)}.")
    try:
        steps = [_parse_step(text, methods, task, notify) for text in texts]
    except UsageError:
        _refuse_cut_path(recipe)
        raise
    return tuple(_input_readers_first(steps, notify))


def _refuse_cut_path(recipe: str) -> None:
    """A file whose path holds one of the recipe's own signs is the real cause of its fault."""
    for value in re.findall(r"=([^=]{1,1000})", recipe):
        ends = [sign.start() for sign in re.finditer(r"[+,]|$", value)]
        for path in (value[:end].strip() for end in ends[1:]):
            if os.path.exists(path):
                raise UsageError(
                    f"A recipe cannot name {path!r}, since + and commas part its steps and "
                    "options. Rename the file, or give a relative path without them."
                ) from None


def _input_readers_first(steps: list[Step], notify: Callable[[str], None]) -> list[Step]:
    early: list[Step] = []
    late: list[Step] = []  # from the first step that changes the text
    for step in steps:
        method = step.method
        if method.reads_input and late:
            first = late[0].method.name
            notify(f"{method.name} works on the input's own text, so it runs before {first}.")
        if method.reads_input or not (late or method.effect):
            early.append(step)
        else:
            late.append(step)
    return early + late


def _parse_step(
    text: str, methods: Mapping[str, Method], task: Task, notify: Callable[[str], None]
) -> Step:
    name, _, settings = text.partition(":")
    method = methods[choose("method", name.replace("_", "-"), methods)]
    if reason := method.refusal(task):
        served = ", ".join(other.name for other in methods.values() if not other.refusal(task))
        raise UsageError(f"{method.name} does not serve {task.name}: ", reason, f". Try: {served}.")
    if method.crops and task.keeps_whole_text:
        notify(f"For {task.name}, mosaic is concat: a crop could lose what the summary says.")
        method = methods["concat"]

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
    option = method.option(key)
    try:
        if option.valid(value := option.parse(text)):
            return value
    except ValueError:
        pass
    raise UsageError(f"In {method.name}:{key}=VALUE, give {option.expected}, not {text!r}.")
