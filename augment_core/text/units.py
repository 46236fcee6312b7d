"""A text, and the places in it."""

from typing import Any

# Characters, or tokens for NER read from tokens. Every offset counts these units.
Text = str | list[str]
Range = tuple[int, int]
# Start, exclusive end and label: an entity's type, or a gold answer's rank from 0.
# A plain tuple, because rows make millions of them.
Span = tuple[int, int, Any]


def as_string(text: Text) -> str:
    return text if isinstance(text, str) else " ".join(text)
