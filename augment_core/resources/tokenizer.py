"""The user's --tokenizer: loading it, counting with it, and its mask token."""

import hashlib
import re
from pathlib import Path
from typing import Any

import orjson

from augment_core.base.errors import Option, UsageError, require
from augment_core.resources.spec import Resource, Supplies
from augment_core.text.units import Text

# A single space between two visible characters. Tokenizers of the kinds below make no token
# that reaches back over it, and what they make of the text after it depends on nothing before.
_SEAM = re.compile(r" (?<=[\w!-~] )(?=[\w!-~])")
_SPLITS_AT_SPACES = {"BertPreTokenizer", "Whitespace", "WhitespaceSplit", "ByteLevel", "Metaspace"}
_ONLY_SPLITS_FURTHER = {"Punctuation", "Digits"}
_LOCAL_NORMALIZERS = {
    *("BertNormalizer", "Lowercase", "StripAccents", "Precompiled"),
    *("NFC", "NFD", "NFKC", "NFKD"),
}
_LONGEST_REMEMBERED = 64  # characters
_MOST_REMEMBERED = 200_000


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


class LoadedTokenizer(str):
    """A tokenizer that Python code has loaded. It goes wherever the name of one would."""

    definition: str  # what its tokenizer.json would hold

    @classmethod
    def of(cls, tokenizer: Any) -> "LoadedTokenizer":
        backend = getattr(tokenizer, "backend_tokenizer", tokenizer)
        if not hasattr(backend, "to_str"):
            raise UsageError(
                Option("--tokenizer"),
                " takes a name, a path, a tokenizers.Tokenizer or a fast tokenizer from "
                f"transformers, not {type(tokenizer).__name__}.",
            )
        name = cls(type(tokenizer).__name__)
        name.definition = backend.to_str()
        return name


def load_tokenizer(name: str) -> Any:
    """A copy of our own, since it must neither truncate nor pad."""
    library = require("tokenizers", "tokenizers", Option("--tokenizer")).Tokenizer
    try:
        if isinstance(name, LoadedTokenizer):
            tokenizer = library.from_str(name.definition)
        else:
            tokenizer = library.from_file(str(_file_of(name)))
    except Exception as error:  # the library raises plain Exception
        raise UsageError(
            Option("--tokenizer", name),
            f" cannot be loaded: {str(error).strip().splitlines()[0]}. "
            "Give a model's name on the Hub, a tokenizer.json, or a folder that holds one.",
        ) from error
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer


def _file_of(name: str) -> Path:
    """A tokenizer.json, the one in a folder, or one from the Hub, whose cache is tried first."""
    path = Path(name)
    if path.exists() or path.suffix == ".json":
        return path / "tokenizer.json" if path.is_dir() else path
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


class TokenCounter:
    """Counts a text's tokens as the sum of its words', each of which is tokenized only once."""

    def __init__(self, tokenizer: Any) -> None:
        self._tokenizer = tokenizer
        self._adds_up = _counts_add_up(orjson.loads(tokenizer.to_str()))
        self._first_words, self._later_words = _Counts(tokenizer, ""), _Counts(tokenizer, "a ")

    def __call__(self, text: Text) -> int:
        # Trainers give each NER token a leading space, which byte-level tokenizers can see.
        string = text if isinstance(text, str) else " " + " ".join(text)
        if not self._adds_up:
            return _count(self._tokenizer, string)
        first, *later = _SEAM.split(string)
        return self._first_words[first] + sum(map(self._later_words.__getitem__, later))


class _Counts(dict[str, int]):
    """How many tokens a stretch of text adds when it follows `lead`."""

    def __init__(self, tokenizer: Any, lead: str) -> None:
        self._tokenizer, self._lead = tokenizer, lead
        self._lead_count = _count(tokenizer, lead.strip())

    def __missing__(self, stretch: str) -> int:
        count = _count(self._tokenizer, self._lead + stretch) - self._lead_count
        if len(stretch) <= _LONGEST_REMEMBERED and len(self) < _MOST_REMEMBERED:
            self[stretch] = count
        return count


def _count(tokenizer: Any, text: str) -> int:
    return len(tokenizer.encode(text, add_special_tokens=False))


def _counts_add_up(config: dict[str, Any]) -> bool:
    """Whether this is a tokenizer for which the sum is exact. Others see each text whole."""
    splitters = _steps(config["pre_tokenizer"], "pretokenizers")
    kinds = {step["type"] for step in splitters} - _ONLY_SPLITS_FURTHER
    return (
        bool(kinds)
        and kinds <= _SPLITS_AT_SPACES
        and all(step.get("use_regex", True) and step.get("split", True) for step in splitters)
        and all(
            step["type"] in _LOCAL_NORMALIZERS
            for step in _steps(config["normalizer"], "normalizers")
        )
        and not any(token["rstrip"] or " " in token["content"] for token in config["added_tokens"])
    )


def _steps(part: dict[str, Any] | None, key: str) -> list[dict[str, Any]]:
    if part is None:
        return []
    return list(part[key]) if part["type"] == "Sequence" else [part]
