"""A trial's folder: the sets it scores on, and each finished run under the hash of its content."""

import hashlib
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import orjson

from augment_core.base import manifest
from augment_core.base.errors import Option, RunError, UsageError
from augment_core.base.files import write_atomically
from augment_core.job.job import Job

SETTINGS, SUMMARY, CHART, RUNS = "trial.json", "summary.json", "gain.png", "runs"
RESULT = "result.json"
FORMAT_VERSION = 3
_RESULTS = (SUMMARY, CHART, "eval.jsonl", "test.jsonl")
_OURS = (SETTINGS, RUNS, *_RESULTS)
_OUTPUT, _OVERWRITE = Option("-o"), Option("--overwrite", True)


def claim(
    folder: Path, settings: dict[str, Any], sets: Mapping[str, bytes], *, overwrite: bool
) -> None:
    """Anything may be added to a folder, as long as all its predictions are for the same sets."""
    if not (folder / SETTINGS).exists():
        if taken := [name for name in _OURS if (folder / name).exists()]:
            raise RunError(f"{folder / taken[0]} is in the way. Choose another ", _OUTPUT, ".")
    elif overwrite:
        shutil.rmtree(folder / RUNS, ignore_errors=True)
        for name in _RESULTS:
            (folder / name).unlink(missing_ok=True)
    else:
        _check_it_can_grow(folder, sets)
    # An earlier format stays, since it says which defaults and keys the folder's runs have.
    if overwrite or version_of(folder) not in (1, 2):
        save(folder / SETTINGS, {"format_version": FORMAT_VERSION, **settings})
    for name, content in sets.items():
        if not (folder / f"{name}.jsonl").exists():
            write_atomically(folder / f"{name}.jsonl", [content], folder)


def _check_it_can_grow(folder: Path, sets: Mapping[str, bytes]) -> None:
    if version_of(folder) not in range(1, FORMAT_VERSION + 1):
        raise RunError(
            f"{folder} is not a trial that this release of textmosaic can read. "
            "Upgrade, or choose another ",
            _OUTPUT,
            ".",
        )
    for name, content in sets.items():
        path = folder / f"{name}.jsonl"
        if path.exists() and path.read_bytes() != content:
            raise RunError(
                f"{folder} holds a trial that was scored on other examples ({path.name} differs). "
                "Add ",
                _OVERWRITE,
                " to start afresh, or choose another ",
                _OUTPUT,
                ".",
            )


def refuse_to_discard(folder: Path, inputs: Iterable[Any]) -> None:
    for given in (Path(one) for one in inputs if isinstance(one, str | os.PathLike)):
        if any(given.resolve().is_relative_to(folder.resolve() / name) for name in _OURS):
            raise UsageError(
                _OVERWRITE, f" would discard {given}, an input. Choose another ", _OUTPUT, "."
            )


def version_of(folder: Path) -> int | None:
    return load(folder / SETTINGS).get("format_version") if (folder / SETTINGS).is_file() else None


def run_folder(folder: Path, recipe: str, key: str, job: Job) -> Path:
    """Named for the recipe's methods; the key tells everything else apart."""
    methods = "+".join(re.findall(r"(?:^|\+)([\w-]+)", recipe.lower()))
    return folder / RUNS / f"{methods}-{key}" / f"n{len(job.corpus)}-seed{job.settings.seed}"


def results_in(folder: Path) -> Iterator[dict[str, Any]]:
    return map(load, sorted(folder.glob(f"{RUNS}/*/*/{RESULT}")))


def digest(value: Any) -> str:
    return hashlib.sha256(orjson.dumps(value, str, orjson.OPT_SORT_KEYS)).hexdigest()


def save(path: Path, value: dict[str, Any]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, [manifest.dumps(value)], path.parent)


def load(path: Path) -> dict[str, Any]:
    try:
        return dict(orjson.loads(path.read_bytes()))
    except (ValueError, TypeError) as error:
        raise RunError(f"{path} is damaged. Remove it, or add ", _OVERWRITE, ".") from error
