"""Labels that are probably one label, typed in several ways."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from augment_core.readers.model import Report

_MOST_SHOWN = 3


def note_lookalikes(labels: Iterable[Any], report: Report) -> None:
    """They stay apart, since some data does mean "a" and "A" as two."""
    spellings: dict[str, list[str]] = defaultdict(list)
    for label in labels:
        if isinstance(label, str):
            plain = unicodedata.normalize("NFKC", label).casefold()
            spellings[plain.strip().removesuffix(".")].append(label)
    alike = [" and ".join(map(repr, group)) for group in spellings.values() if len(group) > 1]
    if alike:
        more = f"; {len(alike) - _MOST_SHOWN:,} more" if len(alike) > _MOST_SHOWN else ""
        report.notify(
            f"Some labels look alike, and count as different: {'; '.join(alike[:_MOST_SHOWN])}"
            f"{more}. If they mean the same, spell them one way in the input."
        )
