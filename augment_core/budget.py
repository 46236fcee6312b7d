"""The length budget: how long a row is, in words or in a tokenizer's tokens."""

import hashlib
from pathlib import Path
from typing import TYPE_CHECKING, Any

from augment_core.errors import UsageError, require
from augment_core.example import Example, Text
from augment_core.words import count_words

if TYPE_CHECKING:
    from augment_core.corpus.blobs import Blobs


def load_tokenizer(name: str) -> Any:
    """A `tokenizers.Tokenizer` from a tokenizer.json, a folder that holds one, or the Hub."""
    tokenizers = require("tokenizers", "tokenizers", "--tokenizer")
    path = Path(name) / "tokenizer.json" if Path(name).is_dir() else Path(name)
    try:
        if Path(name).exists() or path.suffix == ".json":
            tokenizer = tokenizers.Tokenizer.from_file(str(path))
        else:
            tokenizer = tokenizers.Tokenizer.from_pretrained(name)
    except Exception as error:  # the library raises plain Exception
        raise UsageError(
            f"--tokenizer {name!r} cannot be loaded: {str(error).strip().splitlines()[0]}. "
            "Give a model's name on the Hub, a tokenizer.json, or a folder that holds one."
        ) from error
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer


def tokenizer_digest(tokenizer: Any) -> str:
    return hashlib.sha256(tokenizer.to_str().encode()).hexdigest()


def mask_token(tokenizer: Any) -> str | None:
    """The tokenizer's mask token. T5 has none, and marks blanks with a sentinel instead."""
    added = [token.content for _, token in sorted(tokenizer.get_added_tokens_decoder().items())]
    masks = [token for token in added if token.strip("[]<>|").lower() == "mask"]
    return masks[0] if masks else "<extra_id_0>" if "<extra_id_0>" in added else None


def is_one_token(tokenizer: Any, token: str) -> bool:
    return tokenizer.token_to_id(token) is not None


class Budget:
    def __init__(self, limit: int, tokenizer: Any, questions: "Blobs | None") -> None:
        self.limit = limit
        self._tokenizer = tokenizer
        self._questions = questions

    def size(self, text: Text) -> int:
        """The length of a text on its own."""
        if self._tokenizer is None:
            return count_words(text)
        # Trainers give each NER token a leading space, which byte-level tokenizers can see.
        string = text if isinstance(text, str) else " " + " ".join(text)
        return len(self._tokenizer.encode(string, add_special_tokens=False))

    def overhead(self, example: Example) -> int:
        """What a row costs besides its text: the question and the special tokens."""
        asked = self._questions is not None
        special = 0 if self._tokenizer is None else self._tokenizer.num_special_tokens_to_add(asked)
        if self._questions is None:
            return special
        return special + self.size(self._questions.string(example.sources[0]))

    def room(self, example: Example) -> int:
        """What is left of the budget; negative for a row that exceeds it."""
        return self.limit - self.overhead(example) - self.size(example.text)
