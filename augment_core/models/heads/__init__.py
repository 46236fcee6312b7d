"""The heads. `train`, `trial` and `label` all predict through these."""

import importlib
import importlib.util

from augment_core.base.errors import Option, require
from augment_core.models.checkpoint import SENTENCE_ENCODER
from augment_core.models.heads.spec import Head

# The head `name` is the class `NameHead` in the module `name`. Its weights are of this kind.
KIND_OF_HEAD = {
    "tagging": "TokenClassification",
    "asking": "TokenClassification",
    "frozen": SENTENCE_ENCODER,
    "classifying": "SequenceClassification",
    "answering": "QuestionAnswering",
    "summarizing": "Seq2SeqLM",
}


def require_extra(purpose: str | Option) -> None:
    """Importing takes seconds, for which a mistake in the input should not have to wait."""
    for module in ("torch", "transformers"):
        if not importlib.util.find_spec(module):
            require(module, "train", purpose)


def head_class(name: str) -> type[Head]:
    """This imports torch."""
    found: type[Head] = getattr(
        importlib.import_module(f"{__name__}.{name}"), f"{name.title()}Head"
    )
    return found
