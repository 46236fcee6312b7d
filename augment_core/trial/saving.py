"""`--save-model`: the best recipe's model, in a folder that transformers loads."""

import tempfile
from pathlib import Path
from typing import Any

from augment_core.base.errors import UsageError
from augment_core.trial import store
from augment_core.trial.key import key_of
from augment_core.trial.one_run import RunSpec, Session, train
from augment_core.trial.request import Trial
from augment_core.trial.runs import Runs

_NOTE = "textmosaic-run.json"  # says which run the model is, and that a trial may replace it


def check_destination(trial: Trial, folder: Path) -> None:
    """Before any training, so that no mistake costs a user hours."""
    if folder.resolve() == Path(trial.training.model).resolve():
        raise UsageError("--save-model would replace --model. Choose another folder.")
    if trial.folder.resolve().is_relative_to(folder.resolve()):
        raise UsageError(f"--save-model needs a folder of its own, such as {folder / 'model'}.")
    is_ours = (folder / _NOTE).is_file()
    if folder.exists() and not is_ours and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{folder} is in the way. Give --save-model a new or empty folder.")
    if not next(path for path in folder.resolve().parents if path.exists()).is_dir():
        raise UsageError(f"--save-model {folder} lies under a file. Choose another folder.")


def save_model(runs: Runs, result: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Runs keep no weights, since each would take half a gigabyte. So this one is trained again."""
    spec = RunSpec(result["recipe"], result["sample"], result["seed"], tuple(runs.sets))
    run = runs.prepare(spec)
    note = {name: result[name] for name in ("recipe", "examples", "seed", "scores")}
    earlier = store.load(folder / _NOTE) if (folder / _NOTE).exists() else {}
    earlier_files = [folder / Path(name).name for name in earlier.get("files", ())]
    if earlier.get("key") == key_of(run.content) and all(map(Path.exists, earlier_files)):
        return note

    runs.watcher.tell(f"Training {run.label} again, to save it.")
    model, _ = train(Session([run], runs.learner, runs.sets, runs.hardware, runs.watcher), 0)
    folder.mkdir(parents=True, exist_ok=True)
    store.save(folder / _NOTE, {"files": [path.name for path in earlier_files]})  # not whole yet
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        model.save_pretrained(scratch)
        runs.learner.tokenizer.save_pretrained(scratch)
        for path in earlier_files:
            path.unlink(missing_ok=True)
        files = [path.replace(folder / path.name).name for path in sorted(Path(scratch).iterdir())]
    store.save(folder / _NOTE, {**note, "key": key_of(run.content), "files": files})
    return note
