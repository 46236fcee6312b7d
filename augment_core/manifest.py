"""manifest.json: what made a folder, and what it holds."""

import hashlib
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import orjson

from augment_core.errors import DataError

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
    "counts": dict,
    "class_labels": dict,
    "columns": dict,
    "shards": list,
    "files": list,
}
_SHARD_KEYS = {"path": str, "sha256": str, "rows": int, "epoch": int}


def read(folder: Path) -> dict[str, Any] | None:
    """The folder's manifest, or None if it has none of ours."""
    try:
        content = (folder / NAME).read_bytes()
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return None
    if not re.search(rb'"tool":\s*"textmosaic"', content):
        return None
    try:
        manifest: dict[str, Any] = orjson.loads(content)
        if manifest["format_version"] > FORMAT_VERSION:
            raise DataError(f"{folder} was written by a newer textmosaic. Upgrade to read it.")
        _check(manifest, _KEYS)
        _check(manifest["settings"], {"task": str, "format": str})
        for shard in manifest["shards"]:
            _check(shard, _SHARD_KEYS)
        if not all(map(is_our_file, files_of(manifest))):
            raise ValueError("it lists a file that textmosaic does not write")
    except DataError:
        raise
    except (ValueError, KeyError, TypeError) as error:
        raise DataError(f"{folder / NAME} is damaged: {error}") from error
    return manifest


def _check(entry: dict[str, Any], kinds: Mapping[str, type]) -> None:
    for key, kind in kinds.items():
        if not isinstance(entry[key], kind):
            raise TypeError(f"{key!r} has the wrong type")


def is_our_file(path: str) -> bool:
    return _OUR_FILE.fullmatch(path) is not None


def files_of(manifest: dict[str, Any]) -> list[str]:
    return [*(shard["path"] for shard in manifest["shards"]), *manifest["files"]]


def is_intact(folder: Path, shard: dict[str, Any]) -> bool:
    try:
        with (folder / shard["path"]).open("rb") as file:
            return bool(hashlib.file_digest(file, "sha256").hexdigest() == shard["sha256"])
    except FileNotFoundError:
        return False


def dumps(manifest: dict[str, Any]) -> bytes:
    return orjson.dumps(manifest, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)
