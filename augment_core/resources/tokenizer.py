"""The user's --tokenizer, and the mask token that follows from it."""

import hashlib
from pathlib import Path
from typing import Any

from augment_core.base.errors import UsageError, require
from augment_core.resources.spec import Resource, Supplies


class Tokenizer(Resource):
    """`loaded` is a `tokenizers.Tokenizer`, or None where the user named none."""

    def __init__(self, supplies: Supplies) -> None:
        name = supplies.settings.tokenizer
        self.loaded = load_tokenizer(name) if name else None

    def fingerprint(self) -> dict[str, Any]:
        if self.loaded is None:
            return {}
        return {"tokenizer_sha256": hashlib.sha256(self.loaded.to_str().encode()).hexdigest()}


class MaskToken(Resource):
    options = ("token",)

    def __init__(self, supplies: Supplies, token: str) -> None:
        tokenizer = supplies.get(Tokenizer).loaded
        own = _own_mask(tokenizer) if tokenizer else None
        self.text = token or own or "[MASK]"
        if tokenizer and not token and not own:
            supplies.notify(
                "The tokenizer has no mask token, so masking writes [MASK]. Set one with token=."
            )
        if tokenizer and token and tokenizer.token_to_id(token) is None:
            advice = f" Its own is {own}; leave token= out to use it." if own else ""
            supplies.notify(
                f"The tokenizer has no token {token}, so a model will not see it as a mask.{advice}"
            )


def load_tokenizer(name: str) -> Any:
    """From a tokenizer.json, a folder that holds one, or the Hub, whose cache is tried first."""
    tokenizers = require("tokenizers", "tokenizers", "--tokenizer")
    path = Path(name) / "tokenizer.json" if Path(name).is_dir() else Path(name)
    try:
        if not Path(name).exists() and path.suffix != ".json":
            path = _from_hub(name)
        tokenizer = tokenizers.Tokenizer.from_file(str(path))
    except Exception as error:  # the library raises plain Exception
        raise UsageError(
            f"--tokenizer {name!r} cannot be loaded: {str(error).strip().splitlines()[0]}. "
            "Give a model's name on the Hub, a tokenizer.json, or a folder that holds one."
        ) from error
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer


def _from_hub(name: str) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(name, "tokenizer.json")
    return Path(cached if isinstance(cached, str) else hf_hub_download(name, "tokenizer.json"))


def _own_mask(tokenizer: Any) -> str | None:
    added: list[str] = [
        token.content for _, token in sorted(tokenizer.get_added_tokens_decoder().items())
    ]
    if masks := [token for token in added if token.strip("[]<>|").lower() == "mask"]:
        return masks[0]
    # T5 has no mask token, and marks blanks with a sentinel instead.
    return "<extra_id_0>" if "<extra_id_0>" in added else None
