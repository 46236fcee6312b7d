"""Counting a text's tokens as the sum of its words', each of which is tokenized only once."""

import re
from typing import Any

import orjson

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


class TokenCounter:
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
