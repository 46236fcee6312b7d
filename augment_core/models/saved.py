"""A trained model: opening one of ours or one from elsewhere, and saving ours."""

import shutil
import tempfile
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

from augment_core.base import manifest
from augment_core.base.errors import Option, RunError, UsageError
from augment_core.models.checkpoint import NOTE, Checkpoint, inspect
from augment_core.models.hardware import find_hardware
from augment_core.models.heads import KIND_OF_HEAD, head_class, require_extra
from augment_core.models.heads.spec import Head, HeadSpec
from augment_core.models.pretrained import MODEL, identify, is_folder, loading
from augment_core.tasks import TASKS
from augment_core.text.tags import decode

FORMAT_VERSION = 2  # a note of format 1 has no version, and says nothing of the head
TEXT_HASHES = "text_hashes"  # in the note: of the training texts that a person labelled

_loaded: dict[str, Head] = {}


class SavedModel(NamedTuple):
    """A model whose weights are yet to be loaded."""

    name: str
    task: str
    spec: HeadSpec
    identity: str
    precision: str = "auto"

    @property
    def lang(self) -> str:
        return self.spec.lang

    @property
    def labels(self) -> tuple[str, ...]:
        return self.spec.labels

    @property
    def is_multi_label(self) -> bool:
        return self.spec.is_multi_label

    @property
    def window(self) -> int:
        return self.spec.window

    def text_hashes(self) -> frozenset[str]:
        """Older models, and those from elsewhere, have none."""
        with loading(self.name):
            return frozenset(inspect(self.name).note.get(TEXT_HASHES, ()))

    def load(self) -> Head:
        """A process keeps the last one, since each of its shards asks again."""
        if (key := repr(self)) not in _loaded:
            _loaded.clear()
            head = head_class(self.spec.head).load(self.spec, self.name)
            _loaded[key] = head.to(find_hardware(self.precision))
        return _loaded[key]


def open_model(name: str, task: str | None = None, lang: str | None = None) -> SavedModel:
    checkpoint = inspect(name)
    note = checkpoint.note
    if "format_version" not in note:
        own_task = _task_of(checkpoint, task)
        spec = _spec_from_config(checkpoint, own_task)
    elif note["format_version"] != FORMAT_VERSION:
        raise RunError(f"{name} was saved by a newer textmosaic. Upgrade to use it.")
    else:
        with loading(name):
            own_task, spec = note["task"], HeadSpec(**note["head"])
            spec = replace(spec, labels=tuple(spec.labels))
            if own_task not in TASKS or spec.head not in KIND_OF_HEAD:
                raise ValueError(f"its {NOTE} is damaged")
    if task not in (None, own_task):
        raise UsageError(MODEL, f" {name!r} is a model for {own_task}, not for {task}.")
    require_extra(MODEL)
    spec = replace(spec, lang=lang or spec.lang)
    return SavedModel(name, own_task, spec, identify(name).version)


def _task_of(checkpoint: Checkpoint, given: str | None) -> str:
    tasks = [
        name
        for name, task in TASKS.items()
        if KIND_OF_HEAD[task.defaults.paper.plain.head] == checkpoint.kind
    ]
    if not tasks:
        raise UsageError(
            MODEL,
            f" {checkpoint.name!r} has not been trained for a task, so it cannot label. "
            "textmosaic train makes a model that can.",
        )
    if given is None and not checkpoint.note:
        raise UsageError(
            f"textmosaic did not save {checkpoint.name!r}, so say what it is for, as in ",
            Option("--task", tasks[0]),
            ".",
        )
    return tasks[0]


def _spec_from_config(checkpoint: Checkpoint, task: str) -> HeadSpec:
    training = TASKS[task].defaults.converged.plain
    spec = HeadSpec(
        training.head,
        min(TASKS[task].defaults.paper.plain.window, checkpoint.most_tokens or 2**31),
        longest_output=training.longest_output,
        valid_tags=False,  # its tags may be of any scheme
    )
    outputs = checkpoint.outputs
    if checkpoint.kind == "TokenClassification":
        if "O" not in outputs:
            raise RunError(
                MODEL, f" {checkpoint.name!r} has no tag O, so its tags are no entities."
            )
        return replace(spec, labels=tuple(sorted({span[2] for span in decode(outputs)})))
    if checkpoint.kind == "SequenceClassification":
        is_multi = checkpoint.config.get("problem_type") == "multi_label_classification"
        if len(outputs) < 2:
            raise RunError(MODEL, f" {checkpoint.name!r} gives a number, and no class.")
        return replace(spec, labels=tuple(outputs), is_multi_label=is_multi, may_be_empty=is_multi)
    return spec


def check_destination(folder: Path, option: Option, base: str, *, may_replace: bool) -> None:
    """Before any training, so that no mistake costs a user hours. `base` is the model to train."""
    if is_folder(base) and Path(base).resolve().is_relative_to(folder.resolve()):
        raise UsageError(option, " would replace ", MODEL, ". Choose another folder.")
    if (folder / NOTE).is_file():
        if not may_replace:
            raise RunError(
                f"{folder} holds a model. Add ",
                Option("--overwrite", True),
                " to replace it, or choose another folder.",
            )
    elif folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{folder} is in the way. Give ", option, " a new or empty folder.")
    parent = next(path for path in folder.resolve().parents if path.exists())
    try:
        tempfile.TemporaryDirectory(dir=parent).cleanup()
    except OSError as error:
        raise UsageError(
            f"Cannot write in {parent}: {error.strerror}. Give ", option, " another folder."
        ) from error


def save_model(head: Head, task: str, folder: Path, facts: Mapping[str, Any], card: str) -> None:
    """The folder appears whole or not at all. Files that a user put in an earlier one stay."""
    folder = folder.resolve()
    folder.parent.mkdir(parents=True, exist_ok=True)
    # Fixed names, so that the next run clears away what a killed one left.
    new, old = (folder.with_name(f".{folder.name}.{state}") for state in ("partial", "replaced"))
    shutil.rmtree(new, ignore_errors=True)
    try:
        new.mkdir()
        head.save(new)
        (new / manifest.CARD).write_text(card, encoding="utf-8")
        files = sorted(path.name for path in new.iterdir())
        note = {"format_version": FORMAT_VERSION, "task": task, "head": asdict(head.spec)}
        (new / NOTE).write_bytes(manifest.dumps({**note, **facts, "files": files}))
        if folder.exists():
            ours = {NOTE, *files_of(folder)}
            shutil.copytree(
                folder,
                new,
                symlinks=True,
                ignore=lambda within, names: ours if Path(within) == folder else (),
                dirs_exist_ok=True,
            )
            shutil.rmtree(old, ignore_errors=True)
            folder.rename(old)
        new.rename(folder)
        shutil.rmtree(old, ignore_errors=True)
    finally:
        shutil.rmtree(new, ignore_errors=True)


def files_of(folder: Path) -> list[str]:
    """The names of what we wrote in a model's folder."""
    return list(inspect(str(folder)).note.get("files", ())) if (folder / NOTE).exists() else []
