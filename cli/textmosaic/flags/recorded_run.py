"""The run that a manifest records, as settings to repeat it with.

A manifest may come from a stranger. So it runs no code, calls no server and names no path: its
files are bare names to look for nearby, and `check_repeat` compares their hashes.
"""

import glob
import hashlib
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import orjson

from augment_core.base import manifest
from augment_core.base.declare import declaration_of, declared, default_of, flag_of
from augment_core.base.errors import DataError, Option, UsageError, excerpt, unknown
from augment_core.job.repeating import HASH_SUFFIX
from augment_core.methods import METHODS
from augment_core.resources.synonyms import STRICT
from augment_core.settings import Settings
from textmosaic.flags.keywords import Verbatim

# The settings that only the user may give, and why.
_GUARDED = {
    "plugins": "runs code",
    "spacy_model": "runs code",
    "llm_url": "sends your text to a server",
    "llm": "may download a model",
}
_FOLDER_LAYOUT = ("format", "shard_size")
_NOT_SETTINGS = (*_FOLDER_LAYOUT, "model_steps")


class RecordedRun:
    def __init__(self, path: Path, text: str) -> None:
        self._path = path
        try:
            content = orjson.loads(text)
            if content["tool"] != "textmosaic":
                raise ValueError("another tool wrote it")
            is_newer = content["format_version"] > manifest.FORMAT_VERSION
            self._version = str(content["versions"]["textmosaic"])
            self._settings: dict[str, Any] = {**content["settings"]}
            self._inputs = [(str(file["name"]), file["sha256"]) for file in content["inputs"]]
            if not all(isinstance(self._settings[key], str) for key in ("task", "method")):
                raise ValueError("its task or method is not text")
        except (ValueError, KeyError, TypeError) as error:
            fault = f"it has no {error}" if isinstance(error, KeyError) else error
            raise UsageError(
                f"{path} is not a whole manifest of textmosaic's ({fault}). ",
                Option("--config"),
                " takes such a manifest, or TOML.",
            ) from None
        if is_newer:
            raise DataError(f"{path} was written by a newer textmosaic. Upgrade to repeat its run.")
        if "model" in self._settings:
            raise UsageError(f"{path} records a run of label. To repeat it, run its command again.")

    def settings(self, given: Collection[str], keys: Collection[str]) -> dict[str, Any]:
        """Those that differ from the defaults and that the user has not `given`.

        Only those among the command's `keys` are checked, and have their files looked for.
        """
        fields, values = declared(Settings), {}
        for key, value in self._settings.items():
            if key in given or key in _NOT_SETTINGS or key.endswith(HASH_SUFFIX):
                continue
            if key not in fields:
                raise UsageError(f"{self._path}: ", unknown("setting", key, fields))
            if key == "method" or value not in (default_of(fields[key]), None, []):
                is_used = key in keys or (key == "method" and "compare" in keys)
                values[key] = self._checked(key, value, given) if is_used else value
        return values

    def folder_layout(self) -> dict[str, Any]:
        return {key: self._settings[key] for key in _FOLDER_LAYOUT if key in self._settings}

    def find_inputs(self) -> list[str]:
        found = []
        for name, digest in self._inputs:
            same = (path for path in self._nearby(name) if _digest_of(path) == digest)
            if (path := next(same, None)) is None:
                raise UsageError(
                    f"{self._path} records its input as {excerpt(name)}, and no file nearby has "
                    "that name and content. Name the input, or - for stdin."
                )
            found.append(str(path))
        return found

    def hashes(self, given: Collection[str]) -> dict[str, Any]:
        """What `check_repeat` takes."""
        fields = declared(Settings)
        naming_files = [name for name in fields if declaration_of(fields[name]).may_name_file]
        return {
            "path": str(self._path),
            "version": self._version,
            "settings": self._settings,
            "inputs": [digest for _, digest in self._inputs],
            "chose_files": any(key in given for key in ("method", *_GUARDED, *naming_files)),
        }

    def _checked(self, key: str, value: Any, given: Collection[str]) -> Any:
        field = declared(Settings)[key]
        if key == "llm" and "llm_url" in given:
            return value  # only a name, at a server that the user chose
        if key in _GUARDED:
            raise self._refusal(key, value, _GUARDED[key])
        if key == "method":
            return "+".join(self._checked_step(step, given) for step in value.split("+"))
        if isinstance(value, list):
            return Verbatim(value)
        if not declaration_of(field).may_name_file or not isinstance(value, str):
            return value
        if found := self._find(value):
            return found
        if key == "tokenizer" and _is_cached(value):
            return value
        raise UsageError(
            f"{self._path} records {key} {excerpt(value)}, which is not nearby, "
            "and a manifest starts no download. Give ",
            Option(flag_of(field)),
            " yourself.",
        )

    def _checked_step(self, step: str, given: Collection[str]) -> str:
        """The step with the path of each file that it names."""
        recipe = self._settings["method"]
        name, _, options = step.partition(":")
        method = METHODS.get(name.strip().lower().replace("_", "-"))
        if method is None:
            return step  # a plugin's, or a mistake that reading the recipe will name
        # A recorded --llm is refused by itself. Without one, the method has a model of its own.
        if method.uses_model and not self._settings.get("llm") and "llm" not in given:
            raise self._refusal("method", recipe, _GUARDED["llm"])
        checked = []
        for text in options.split(","):
            key, _, value = (part.strip() for part in text.partition("="))
            key = key.lower()
            if key in method.defaults and value != str(method.defaults[key]):
                option = method.option(key)
                if key == "model" or not option.decides_rows:
                    raise self._refusal("method", recipe, f"names a {key}")
                if option.is_input and (key, value) != ("synonyms", STRICT):
                    text = f"{key}={self._file_of_option(key, value)}"
            checked.append(text)
        return f"{name}:{','.join(checked)}"

    def _file_of_option(self, key: str, name: str) -> str:
        for path in self._nearby(name):
            # A folder may be a stranger's model, and these signs would start a further option.
            if path.is_file() and not {",", "+"} & set(str(path)):
                return str(path)
        raise UsageError(
            f"{self._path} records {key}={excerpt(name)}, which is no file nearby. Give ",
            Option("--method", self._settings["method"]),
            ", with its path or full name.",
        )

    def _refusal(self, key: str, value: Any, reason: str) -> UsageError:
        flag = flag_of(declared(Settings)[key])
        return UsageError(
            f"{self._path} records ",
            Option(flag),
            f", which {reason}, so a manifest cannot set it. If you trust it, give it yourself: ",
            Option(flag, value),
        )

    def _find(self, name: str) -> str | None:
        return next(map(str, self._nearby(name)), None)

    def _nearby(self, name: str) -> Iterator[Path]:
        """What has this bare name: here, beside or in the manifest's folder, or a little below."""
        if name in ("", "..") or Path(name).name != name:
            return
        roots = dict.fromkeys([Path(), self._path.parent / "..", self._path.parent])
        for depth in ("", "*/", "*/*/"):
            for root in roots:
                pattern = f"{glob.escape(str(root))}/{depth}{glob.escape(name)}"
                yield from map(Path, sorted(glob.glob(pattern)))  # noqa: PTH207 (never raises)


def _digest_of(path: Path) -> str | None:
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _is_cached(tokenizer: str) -> bool:
    """Whether a tokenizer from the Hub is on this machine already."""
    from huggingface_hub import try_to_load_from_cache

    try:
        return isinstance(try_to_load_from_cache(tokenizer, "tokenizer.json"), str)
    except (ValueError, OSError):  # not a name that the Hub would take
        return False
