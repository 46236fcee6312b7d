"""Models that run in this process, from the Hub or a folder."""

import hashlib
import os
from functools import cache
from pathlib import Path
from typing import Any

from augment_core.base.errors import RunError, require


@cache
def identity(name: str) -> str:
    """How the cache and the manifest know a model: a folder by its files, any other by name."""
    if not os.path.isdir(name):  # noqa: PTH112 (a Path raises on a name that is too long)
        return name
    digest = hashlib.sha256()
    for path in sorted(filter(Path.is_file, Path(name).iterdir())):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return f"{Path(name).resolve().name}@{digest.hexdigest()[:16]}"


def load(name: str, kind: str | None, asked_by: str) -> tuple[Any, Any]:
    """The tokenizer, and the model on the best device. `kind` None is any model that writes."""
    torch = require("torch", "models", asked_by)
    transformers = require("transformers", "models", asked_by)
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    device = torch.accelerator.current_accelerator(check_available=True)
    # Most CPUs are slow in 16 bits.
    dtype = "auto" if device else torch.float32
    try:
        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
        kind = kind or ("Seq2SeqLM" if config.is_encoder_decoder else "CausalLM")
        model, loaded = getattr(transformers, f"AutoModelFor{kind}").from_pretrained(
            name, dtype=dtype, trust_remote_code=False, output_loading_info=True
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        model = model.to(device or "cpu").eval()
    except Exception as error:  # the Hub, the file formats and torch each have their own
        cause = str(error).strip().partition("\n")[0]
        raise RunError(f"{asked_by} {name!r} cannot be loaded: {cause}") from error
    if loaded["missing_keys"]:
        raise RunError(
            f"{asked_by} {name!r} is another kind of model: it has no trained {kind} head."
        )
    return tokenizer, model
