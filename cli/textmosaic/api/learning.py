"""`train` and `trial` in Python."""

import os
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from augment_core.base.declare import declared
from augment_core.base.errors import require
from augment_core.methods import plugins
from augment_core.readers.model import Report
from augment_core.settings import Settings
from textmosaic.api.calls import Recipe, naming_keywords, warn, with_config
from textmosaic.api.data import Data, PathLike, as_inputs
from textmosaic.api.labelling import as_texts
from textmosaic.display.watcher import Watcher
from textmosaic.flags.keywords import make_settings

if TYPE_CHECKING:
    from augment_core.learning.evaluation import HeldOut
    from augment_core.learning.schedules import Asked
    from augment_core.trial.request import Trial

# A recipe's rows depend on these too, but training sets them itself or has no use for them.
NOT_FOR_TRAINING = ("method", "epochs", "tokenizer", "keep_original", "shuffle", "keep")


@dataclass(frozen=True)
class Model(os.PathLike[str]):
    """A saved model. It serves wherever the path of its folder does."""

    folder: Path
    facts: Mapping[str, Any]  # what `train --json` prints
    _keeps_alive: object = field(default=None, repr=False)

    def __fspath__(self) -> str:
        return str(self.folder)


def train(
    data: Data,
    *,
    task: str | None = None,
    output: PathLike | None = None,
    method: Recipe | None = None,
    unlabelled: Data | None = None,
    eval: Data | None = None,
    **options: Any,
) -> Model:
    """Train on all of the data. With no `output`, the folder lasts as long as the result."""
    from augment_core.learning import train as training

    own = {"output": output, "unlabelled": unlabelled, "eval": eval, "method": method}
    own |= dict.fromkeys(("overwrite", "eval_sample", "eval_split"))
    with naming_keywords():
        values = _values("train", {**own, "task": task, **options}, own)
        scratch = None if "output" in values else tempfile.TemporaryDirectory(prefix="textmosaic-")
        folder = Path(scratch.name, "model") if scratch else Path(values["output"])
        recipe = {"method": _named(values.get("method", "none"))}
        request = training.Request(
            as_inputs(data),
            make_settings(_settings_in(values, own) | recipe),
            _asked(values),
            folder,
            bool(values.get("overwrite")),
            _texts(values.get("unlabelled")),
            _held_out("eval", values),
        )
        return Model(folder, training.train(request, Report(), Watcher(warn)), scratch)


def trial(
    data: Data,
    *,
    task: str | None = None,
    eval: Data | None = None,
    test: Data | None = None,
    compare: Recipe | Sequence[Recipe] | None = None,
    unlabelled: Data | None = None,
    **options: Any,
) -> dict[str, Any]:
    """Train with and without each recipe, and return what `trial --json` prints."""
    from augment_core.trial.request import Trial, seeds_from

    own = {"eval": eval, "test": test, "compare": compare, "unlabelled": unlabelled}
    own |= dict.fromkeys(("eval_sample", "eval_split", "test_sample", "test_split", "folds"))
    own |= dict.fromkeys(("group", "sample", "seed", "seeds", "workers"))
    own |= dict.fromkeys(("output", "overwrite", "save_model"))
    with naming_keywords():
        values = _values("trial", {**own, "task": task, **options}, own)
        plan = Trial(
            as_inputs(data),
            {name: given for name in ("eval", "test") if (given := _held_out(name, values))},
            make_settings(_settings_in(values, own)),
            _asked(values),
            list(map(_named, _listed(values.get("compare")))),
            list(map(str, _listed(values.get("sample")))) or [None],
            seeds_from(values.get("seed", 42), values.get("seeds"), values.get("folds")),
            Path(values.get("output", "trial-out")),
            bool(values.get("overwrite")),
            values.get("workers"),
            Path(values["save_model"]) if "save_model" in values else None,
            _texts(values.get("unlabelled")),
            values.get("folds"),
            _listed(values.get("group")),
        )
        return summary_of(plan, Watcher(warn))


def summary_of(plan: "Trial", watcher: Watcher) -> dict[str, Any]:
    for module in ("torch", "transformers", "psutil", "matplotlib", "scipy"):
        require(module, "train", "trial")
    from augment_core.trial.grid import run_trial
    from textmosaic.display.trial import closing_commands

    summary = run_trial(plan, watcher)
    return summary | closing_commands(plan, summary)


def _values(command: str, keywords: Mapping[str, Any], own: Mapping[str, Any]) -> dict[str, Any]:
    from augment_core.learning.schedules import Asked

    settings = [name for name in declared(Settings) if name not in NOT_FOR_TRAINING]
    allowed = [*own, *settings, *(one.name for one in fields(Asked))]
    return with_config(command, keywords, allowed, required=("task",))


def _settings_in(values: Mapping[str, Any], own: Mapping[str, Any]) -> dict[str, Any]:
    names = {one.name for one in fields(Settings)} - {*NOT_FOR_TRAINING, *own}
    return {name: value for name, value in values.items() if name in names}


def _asked(values: Mapping[str, Any]) -> "Asked":
    from augment_core.learning.schedules import Asked

    given = {one.name: values[one.name] for one in fields(Asked) if one.name in values}
    if "model" in given:
        given["model"] = os.fspath(given["model"])
    return Asked(**given)


def _held_out(name: str, values: Mapping[str, Any]) -> "HeldOut | None":
    from augment_core.learning.evaluation import HeldOut

    if name not in values:
        return None
    inputs = as_inputs(values[name])
    return HeldOut(inputs, values.get(f"{name}_sample"), values.get(f"{name}_split"))


def _texts(data: Any) -> list[Any]:
    report = Report()
    inputs = [] if data is None else as_texts(data, report)
    warn(report.notices)
    return inputs


def _listed(value: Any) -> list[Any]:
    return [] if value is None else list(value) if isinstance(value, list | tuple) else [value]


def _named(recipe: Recipe) -> str:
    return plugins.register(recipe) if callable(recipe) else recipe
