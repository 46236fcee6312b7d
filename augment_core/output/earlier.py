"""The run that a folder already holds, and whether it is the one that is asked for now."""

import io
from dataclasses import MISSING
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from augment_core.base import manifest
from augment_core.base.declare import declared, default_of
from augment_core.output.shards import Export
from augment_core.output.signature import SIGNED, as_stored
from augment_core.output.source import Shard
from augment_core.settings import Settings


class Earlier(NamedTuple):
    signature: dict[str, Any]  # empty if the record of it is damaged
    files: list[str]  # that it wrote or meant to write, but for the manifest
    manifest: dict[str, Any] | None = None  # if it finished


def find_earlier(folder: Path, run_file: Path) -> Earlier | None:
    try:
        if finished := manifest.read(folder):
            signature = {key: finished.get(key) for key in SIGNED}
            return Earlier(signature, manifest.files_of(finished), finished)
    except manifest.DamagedManifestError:
        return _of_unknown_settings(folder)
    if not run_file.exists():
        return None
    try:
        run = orjson.loads(run_file.read_bytes())
        return Earlier(dict(run["signature"]), list(filter(manifest.is_our_file, run["files"])))
    except (ValueError, KeyError, TypeError):
        return _of_unknown_settings(folder)


def _of_unknown_settings(folder: Path) -> Earlier:
    shards = filter(manifest.is_our_file, manifest.shards_present(folder))
    return Earlier({}, [*shards, manifest.CARD, manifest.SKIPPED])


def difference(earlier: dict[str, Any], now: dict[str, Any]) -> str | None:
    """How the command or its input differs between two signatures. Versions do not count."""
    if not earlier:
        return None
    # A release that lacked a setting worked as its default does.
    settings = _default_settings() | earlier["settings"]
    for key, value in now["settings"].items():
        if (before := settings.get(key, value)) != value:
            return f"other settings ({key} was {before!r}, and is now {value!r})"
    if _hashes(earlier) != _hashes(now):
        return "other input"
    return None


def _default_settings() -> dict[str, Any]:
    defaults = {name: default_of(one) for name, one in declared(Settings).items()}
    return as_stored({name: value for name, value in defaults.items() if value is not MISSING})


def _hashes(signature: dict[str, Any]) -> list[tuple[str, str]]:
    return [(file["name"], file["sha256"]) for file in signature["inputs"]]


def has_the_same_rows(folder: Path, export: Export, shards: dict[str, Shard]) -> bool:
    """With no signature to go by: whether this run makes the largest shard there, byte for byte."""
    present = manifest.shards_present(folder)
    if not shards.keys() >= set(filter(manifest.is_our_file, present)):
        return False
    paths = [path for path in present if path in shards]
    if not paths:
        return True
    largest = max(paths, key=lambda path: (folder / path).stat().st_size)
    remade = io.BytesIO()
    export.write(shards[largest], remade)
    # The power cut that damages a manifest may also cut a shard short, or end it in zeros.
    return remade.getvalue().startswith((folder / largest).read_bytes().rstrip(b"\0"))
