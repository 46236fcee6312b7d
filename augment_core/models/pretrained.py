"""Models that run in this process, from the Hub or a folder: which they are, and loading them."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from augment_core.base.errors import Option, RunError, TextmosaicError, require

MODEL = Option("--model")
CONFIG = "config.json"

AskedBy = str | Option  # the option that named a model


def is_folder(name: str) -> bool:
    return os.path.isdir(name)


class Identity(NamedTuple):
    """Which model it is. Stored replies and finished runs are found by these exact strings."""

    name: str  # as manifests and the reply cache have it; a folder's ends in a short hash
    version: str  # a hash of a folder's files, or a Hub model's name with its commit


def identify(name: str) -> Identity:
    """This asks no server. A Hub model that has not been downloaded has its name as its version."""
    if is_folder(name):
        paths = sorted(filter(Path.is_file, Path(name).iterdir()))
        return _identify_folder(
            Path(name), tuple((path, path.stat().st_mtime_ns) for path in paths)
        )
    from huggingface_hub import try_to_load_from_cache

    with suppress(OSError, ValueError):  # it is no name that the Hub could have
        if isinstance(config := try_to_load_from_cache(name, CONFIG), str):
            return Identity(name, f"{name}@{Path(config).parent.name}")
    return Identity(name, name)


@cache
def _identify_folder(folder: Path, files: tuple[tuple[Path, int], ...]) -> Identity:
    """`files` have their times, so that a model that is saved anew is hashed anew."""
    of_all, of_model = hashlib.sha256(), hashlib.sha256()
    for path, _ in files:
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").digest()
        of_all.update(digest)
        if not path.name.startswith(".") and path.suffix != ".md":
            of_model.update(path.name.encode() + digest)
    return Identity(f"{folder.resolve().name}@{of_all.hexdigest()[:16]}", of_model.hexdigest())


@contextmanager
def loading(name: str, asked_by: AskedBy = MODEL) -> Iterator[None]:
    """Turns whatever a missing or damaged model raises into a message."""
    try:
        yield
    except (TextmosaicError, MemoryError):
        raise
    except Exception as error:  # the Hub, the file formats and torch each have their own
        cause = str(error).strip().partition("\n")[0]
        raise RunError(asked_by, f" {name!r} cannot be loaded: {cause}") from error


def find_file(name: str, file: str) -> Path | None:
    """One of a model's files, if it has it. This needs no torch."""
    if is_folder(name):
        return Path(name, file) if Path(name, file).is_file() else None
    from huggingface_hub import errors, hf_hub_download

    try:
        return Path(hf_hub_download(name, file))
    except errors.EntryNotFoundError:
        return None


def read_json(name: str, file: str) -> Any:
    path = find_file(name, file)
    return None if path is None else orjson.loads(path.read_bytes())


def quiet_transformers(asked_by: AskedBy = MODEL) -> Any:
    require("torch", "models", asked_by)
    transformers = require("transformers", "models", asked_by)
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return transformers


def load_tokenizer(name: str, asked_by: AskedBy = MODEL, **options: Any) -> Any:
    transformers = quiet_transformers(asked_by)
    with loading(name, asked_by):
        return transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False, **options)


def load_weights(
    name: str, kind: str, asked_by: AskedBy = MODEL, *, needs_head: bool = True, **options: Any
) -> Any:
    """A model with a head of this kind, such as MaskedLM, on the CPU."""
    transformers = quiet_transformers(asked_by)
    # A checkpoint saved in half precision would otherwise train in it, and lose small updates.
    options.setdefault("dtype", "float32")
    with loading(name, asked_by):
        model, loaded = getattr(transformers, f"AutoModelFor{kind}").from_pretrained(
            name, trust_remote_code=False, output_loading_info=True, **options
        )
    if needs_head and loaded["missing_keys"]:
        raise RunError(
            asked_by, f" {name!r} is another kind of model: it has no trained {kind} head."
        )
    return model.eval()


def load(name: str, kind: str | None, asked_by: AskedBy) -> tuple[Any, Any]:
    """The tokenizer, and the model on the best device. `kind` None is any model that writes."""
    transformers = quiet_transformers(asked_by)
    import torch

    device = torch.accelerator.current_accelerator(check_available=True)
    with loading(name, asked_by):
        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
        kind = kind or ("Seq2SeqLM" if config.is_encoder_decoder else "CausalLM")
        # Most CPUs are slow in 16 bits.
        model = load_weights(name, kind, asked_by, dtype="auto" if device else "float32")
        return load_tokenizer(name, asked_by), model.to(device or "cpu")
