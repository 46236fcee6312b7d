"""`--save-model`: the best recipe's model, saved as `train` saves one."""

from functools import partial
from pathlib import Path
from typing import Any

from augment_core.base.errors import Option, UsageError
from augment_core.learning.evaluation import Evaluation, evaluate
from augment_core.learning.learn import Learnt, learn
from augment_core.learning.saving import save_learnt
from augment_core.learning.watching import Stages
from augment_core.models import saved
from augment_core.models.checkpoint import NOTE
from augment_core.trial import store
from augment_core.trial.cache import Runs
from augment_core.trial.key import key_of
from augment_core.trial.request import Trial
from augment_core.trial.worker import Run, RunSpec, Saver

_OPTION = Option("--save-model")


def check_destination(trial: Trial, model: str, folder: Path) -> None:
    if trial.folder.resolve().is_relative_to(folder.resolve()):
        raise UsageError(_OPTION, f" needs a folder of its own, such as {folder / 'model'}.")
    saved.check_destination(folder, _OPTION, model, may_replace=True)


def saver(trial: Trial) -> Saver | None:
    """With folds, no run has seen all the examples, so none is worth saving."""
    return partial(_save, trial.save_model) if trial.save_model and not trial.folds else None


def save_best(runs: Runs, result: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Runs keep no weights, since each would take half a gigabyte. So this one is trained again."""
    scored_on = tuple(runs.trial.held_out)
    run = runs.prepare(RunSpec(result["recipe"], result["sample"], result["seed"], scored_on))
    if not _holds(folder, run):
        runs.watcher.tell(f"Training {run.label} again, to save it.")
        learnt = learn(run.learner, run.job, run.unlabelled, Stages(runs.watcher, run.label))
        _save(
            folder, run, learnt, {name: evaluate(learnt.head, run.sets[name]) for name in scored_on}
        )
    note = store.load(folder / NOTE)
    return {name: note[name] for name in ("recipe", "examples", "seed", "scores")}


def _holds(folder: Path, run: Run) -> bool:
    note = store.load(folder / NOTE) if (folder / NOTE).exists() else {}
    # Where an earlier release did the run, the name of its folder has the key that it had then.
    keys = (key_of(run.content), run.folder.parent.name.rpartition("-")[2])
    return note.get("key") in keys and all((folder / name).exists() for name in note["files"])


def _save(folder: Path, run: Run, learnt: Learnt, evaluations: dict[str, Evaluation]) -> None:
    facts = {"recipe": run.spec.recipe, "key": key_of(run.content)}
    save_learnt(folder, learnt, run.learner, run.job, evaluations, facts)
