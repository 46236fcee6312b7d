"""A trial's folder: its settings, the sets it scores on, and each finished run."""

import hashlib
import re
import shutil
from pathlib import Path
from typing import Any

import orjson

from augment_core import manifest
from augment_core.errors import RunError
from augment_core.files import write_atomically
from augment_core.scoring.gold import Gold, Item
from augment_core.tags import Scheme, encode
from augment_core.writers.jsonl import lines

SETTINGS = "trial.json"
RESULT = "result.json"
FORMAT_VERSION = 1
_OURS = (SETTINGS, "summary.json", "gain.png", "eval.jsonl", "test.jsonl")


def claim(folder: Path, settings: dict[str, Any], *, overwrite: bool) -> None:
    """Recipes, seeds and sample sizes may be added to a trial. Nothing else may change."""
    wanted = orjson.loads(orjson.dumps({"format_version": FORMAT_VERSION, **settings}))
    if not (folder / SETTINGS).exists():
        if taken := [name for name in (*_OURS, "runs") if (folder / name).exists()]:
            raise RunError(f"{folder / taken[0]} is in the way. Choose another -o.")
    elif overwrite:
        shutil.rmtree(folder / "runs", ignore_errors=True)
        for name in _OURS[1:]:
            (folder / name).unlink(missing_ok=True)
    elif (found := load(folder / SETTINGS)) != wanted:
        key = next(key for key in (*wanted, *found) if found.get(key) != wanted.get(key))
        raise RunError(
            f"{folder} holds a trial with other settings or data ({key} differs). "
            "Add --overwrite to start afresh, or choose another -o."
        )
    save(folder / SETTINGS, wanted)


def run_folder(folder: Path, recipe: str, resolved: str, examples: int, seed: int) -> Path:
    """Named for the recipe's methods; the hash tells their options apart."""
    methods = "+".join(re.findall(r"(?:^|\+)([\w-]+)", recipe.lower()))
    digest = hashlib.sha256(resolved.encode()).hexdigest()[:6]
    return folder / "runs" / f"{methods}-{digest}" / f"n{examples}-seed{seed}"


def save(path: Path, value: dict[str, Any]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, [manifest.dumps(value)], path.parent)


def load(path: Path) -> dict[str, Any]:
    try:
        return dict(orjson.loads(path.read_bytes()))
    except (ValueError, TypeError) as error:
        raise RunError(f"{path} is damaged. Remove it, or add --overwrite.") from error


def save_gold(path: Path, gold: Gold) -> None:
    """The examples that were scored, in a file that `score` and `ensemble` read."""
    write_atomically(
        path,
        [lines({**_labelled(gold.task, item), "id": item.id} for item in gold.items)],
        path.parent,
    )


def _labelled(task: str, item: Item) -> dict[str, Any]:
    if task == "qa":
        return {"question": item.question, "context": item.text, "answers": item.reference}
    if task == "summarization":
        return {"document": item.text, "summary": item.reference}
    if isinstance(item.text, str):
        return {"text": item.text, "spans": item.reference}
    return {"tokens": item.text, "ner_tags": encode(len(item.text), item.reference, Scheme())}
