"""What a checkpoint's small files say about it, before any weights are loaded."""

from typing import Any, NamedTuple

from augment_core.base.errors import RunError
from augment_core.models.pretrained import CONFIG, MODEL, find_file, is_folder, loading, read_json

NOTE = "textmosaic-run.json"  # in the folders that we save
SENTENCE_ENCODER = "SentenceEncoder"
# These models count their positions from 2, so they read two tokens fewer than they have.
_SKIP_TWO_POSITIONS = ("camembert", "longformer", "mpnet", "roberta", "xlm-roberta")
_HEAD_KINDS = ("QuestionAnswering", "TokenClassification", "SequenceClassification")


class Checkpoint(NamedTuple):
    name: str
    config: dict[str, Any]
    # What it was trained as: one of transformers' kinds of head, a sentence encoder, or "".
    kind: str
    note: dict[str, Any]  # empty unless we saved it

    @property
    def most_tokens(self) -> int | None:
        """None where positions are relative, as in T5."""
        limit: int | None = self.config.get("max_position_embeddings")
        if limit is None or limit < 0:
            return None
        return limit - 2 if self.config.get("model_type") in _SKIP_TWO_POSITIONS else limit

    @property
    def outputs(self) -> list[str]:
        names = self.config.get("id2label") or {"0": "LABEL_0", "1": "LABEL_1"}
        return [str(names[number]) for number in sorted(names, key=int)]


def inspect(name: str) -> Checkpoint:
    with loading(name):
        config = read_json(name, CONFIG)
        if not isinstance(config, dict):
            what = f"holds no {CONFIG}" if is_folder(name) else "is no folder, nor on the Hub"
            raise RunError(MODEL, f" {name!r} cannot be loaded: it {what}.")
        return Checkpoint(name, config, _kind_of(name, config), dict(read_json(name, NOTE) or {}))


def _kind_of(name: str, config: dict[str, Any]) -> str:
    for kind in _HEAD_KINDS:
        if any(one.endswith(kind) for one in config.get("architectures") or ()):
            return kind
    if config.get("is_encoder_decoder"):
        return "Seq2SeqLM"
    return SENTENCE_ENCODER if find_file(name, "modules.json") else ""
