"""manifest.json: what made a folder, and what it holds."""

import hashlib
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import orjson

from augment_core.base import json_text
from augment_core.base.errors import DataError

NAME = "manifest.json"
CARD = "README.md"
SKIPPED = "skipped.jsonl"
STATE_FOLDER = ".textmosaic"  # exists only while a run is unfinished
FORMAT_VERSION = 1
# A manifest is input too: it must not steer reading or deleting outside its folder.
_OUR_FILE = re.compile(r"epoch-\d+/shard-\d+\.[a-z]+|README\.md|skipped\.jsonl")
_KEYS = {
    "versions": dict,
    "settings": dict,
    "inputs": list,
    "counts": dict,
    "class_labels": dict,
    "columns": dict,
    "shards": list,
    "files": list,
}
_INPUT_KEYS = {"name": str, "sha256": str}
_SHARD_KEYS = {"path": str, "sha256": str, "bytes": int, "rows": int, "epoch": int}


class DamagedManifestError(DataError):
    pass


def read(folder: Path) -> dict[str, Any] | None:
    """The folder's manifest, or None if it has none of ours."""
    try:
        content = (folder / NAME).read_bytes()
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return None
    if not _is_ours(content, folder):
        return None
    try:
        manifest: dict[str, Any] = orjson.loads(content)
        is_newer = manifest["format_version"] > FORMAT_VERSION
        if not is_newer:
            _check_all(manifest)
    except (ValueError, KeyError, TypeError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise DamagedManifestError(
            f"{folder / NAME} is damaged: {cause if content.strip() else 'it is empty'}. "
            "Run the command that wrote the folder again to mend it."
        ) from error
    if is_newer:
        raise DataError(f"{folder} was written by a newer textmosaic. Upgrade to read it.")
    return manifest


def _is_ours(content: bytes, folder: Path) -> bool:
    """It names us, or it lies beside our shards and is not the sound file of another tool."""
    if re.search(rb'"tool":\s*"textmosaic"', content):
        return True
    if not any(map(is_our_file, shards_present(folder))):
        return False
    try:
        parsed = orjson.loads(content)
    except ValueError:
        return True
    return not parsed or (isinstance(parsed, dict) and "format_version" in parsed)


def _check_all(manifest: dict[str, Any]) -> None:
    _check(manifest, _KEYS)
    _check(manifest["settings"], {"task": str, "format": str})
    for file in manifest["inputs"]:
        _check(file, _INPUT_KEYS)
    for shard in manifest["shards"]:
        _check(shard, _SHARD_KEYS)
    if manifest["tool"] != "textmosaic":
        raise ValueError("it names another tool")
    if not all(map(is_our_file, files_of(manifest))):
        raise ValueError("it lists a file that textmosaic does not write")
    if sum(shard["rows"] for shard in manifest["shards"]) != manifest["counts"]["rows"]:
        raise ValueError("its shards do not add up to its rows")


def _check(entry: dict[str, Any], kinds: Mapping[str, type]) -> None:
    for key, kind in kinds.items():
        if not isinstance(entry[key], kind):
            raise TypeError(f"{key!r} has the wrong type")


def is_our_file(path: str) -> bool:
    return _OUR_FILE.fullmatch(path) is not None


def files_of(manifest: dict[str, Any]) -> list[str]:
    return [*(shard["path"] for shard in manifest["shards"]), *manifest["files"]]


def shards_present(folder: Path) -> list[str]:
    """The paths within a folder that look like shards, whether or not a manifest lists them."""
    return sorted(path.relative_to(folder).as_posix() for path in folder.glob("epoch-*/shard-*"))


def is_whole(folder: Path, manifest: dict[str, Any]) -> bool:
    """Whether every file but the card is there, and every shard has its hash."""
    others = (folder / name for name in manifest["files"] if name != CARD)
    return all(map(Path.exists, others)) and all(
        is_intact(folder, shard) for shard in manifest["shards"]
    )


def is_intact(folder: Path, shard: dict[str, Any]) -> bool:
    try:
        with (folder / shard["path"]).open("rb") as file:
            return bool(hashlib.file_digest(file, "sha256").hexdigest() == shard["sha256"])
    except FileNotFoundError:
        return False


def dumps(manifest: dict[str, Any]) -> bytes:
    return json_text.dumps(manifest, orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)
