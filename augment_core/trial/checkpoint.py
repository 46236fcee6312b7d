"""The pretrained model that a trial starts from: what it is, and what it can read."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import transformers
from safetensors import SafetensorError

from augment_core.base.errors import RunError, TextmosaicError, UsageError
from augment_core.trial.training import Training

# These models count their positions from 2, so they read two tokens fewer than they have.
_SKIP_TWO_POSITIONS = ("camembert", "longformer", "mpnet", "roberta", "xlm-roberta")


def silence_transformers() -> None:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()


@contextmanager
def loading(model: str) -> Iterator[None]:
    """Turns whatever a missing or damaged checkpoint raises into a message."""
    try:
        yield
    except TextmosaicError:
        raise
    except (OSError, ValueError, SafetensorError) as error:
        reason = str(error).partition("\n")[0]
        raise RunError(f"--model {model!r} cannot be loaded: {reason}") from error


def fingerprint(model: str) -> str:
    """A hash of a folder's files, or the commit of a model from the Hub."""
    if not Path(model).is_dir():
        config = transformers.utils.cached_file(model, transformers.CONFIG_NAME)
        return f"{model}@{Path(config).parent.name}"
    digest = hashlib.sha256()
    for path in sorted(Path(model).iterdir()):
        if path.is_file() and not path.name.startswith(".") and path.suffix != ".md":
            with path.open("rb") as file:
                digest.update(path.name.encode() + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def with_fitting_window(training: Training, *, window_is_given: bool) -> Training:
    config = transformers.AutoConfig.from_pretrained(training.model)
    limit = getattr(config, "max_position_embeddings", None)
    if limit is None or limit < 0:  # positions are relative, as in T5
        return training
    if config.model_type in _SKIP_TWO_POSITIONS:
        limit -= 2
    if training.window > limit and window_is_given:
        raise UsageError(
            f"--window {training.window} is more than the {limit} tokens "
            f"that {training.model} can read."
        )
    return replace(training, window=min(training.window, limit))
