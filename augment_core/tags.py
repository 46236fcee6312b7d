"""NER tag schemes. Tags become spans on reading and are made afresh on writing."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from augment_core.example import Span

_TAG = re.compile(r"([BIMELSU])(?:([-_])(\S.*))?|O", re.IGNORECASE)
# The prefixes of a one-token entity, and of a longer one's first, inner and last tokens.
_PREFIXES = {"IOB1": "IIII", "IOB2": "BBII", "BIOES": "SBIE", "BILOU": "UBIL", "BMES": "SBME"}


class Tag(NamedTuple):
    prefix: str
    joiner: str
    label: str  # empty for bare B/I/O


class Scheme(NamedTuple):
    name: str = "IOB2"
    joiner: str = "-"

    @property
    def marks_ends(self) -> bool:
        return self.name not in ("IOB1", "IOB2")


@lru_cache(maxsize=4096)
def parse_tag(tag: str) -> Tag | None:
    if not (match := _TAG.fullmatch(tag)):
        return None
    return Tag((match[1] or "O").upper(), match[2] or "", match[3] or "")


def decode(tags: Sequence[str]) -> list[Span]:
    """The entities in valid tags of any scheme. As in conlleval, a stray I- opens one."""
    spans: list[Span] = []
    start, label = -1, ""
    for index, text in enumerate(tags):
        if text == "O" and start < 0:
            continue
        tag = parse_tag(text)
        assert tag, "readers check tags first"
        if start >= 0 and (tag.prefix in "OBSU" or tag.label != label):
            spans.append((start, index, label))
            start = -1
        if start < 0 and tag.prefix != "O":
            start, label = index, tag.label
        if tag.prefix in "ELSU":
            spans.append((start, index + 1, label))
            start = -1
    if start >= 0:
        spans.append((start, len(tags), label))
    return spans


def encode(length: int, spans: Sequence[Span], scheme: Scheme) -> list[str]:
    single, first, inner, last = tuple(_PREFIXES[scheme.name])
    tags = ["O"] * length
    previous = None
    for start, end, label in spans:
        suffix = scheme.joiner + label if label else ""
        if end - start == 1:
            tags[start] = single + suffix
        else:
            tags[start:end] = [first + suffix, *[inner + suffix] * (end - start - 2), last + suffix]
        if scheme.name == "IOB1" and previous == (start, label):
            tags[start] = "B" + suffix
        previous = (end, label)
    return tags


def count_evidence(tags: Sequence[str], spans: Sequence[Span], evidence: Counter[str]) -> None:
    """Add what one sentence shows about its file's scheme."""
    previous = None
    for start, end, label in spans:
        # A B- right after an entity of its type is how IOB1 parts them too.
        if previous != (start, label):
            evidence["opens " + tags[start][0].upper()] += 1
        previous = (end, label)
        evidence["closes " + tags[end - 1][0].upper()] += 1
        evidence["joiner " + tags[start][1:2]] += 1
        if end - start > 2:
            evidence["inner " + tags[start + 1][0].upper()] += 1


def settle_scheme(evidence: Counter[str]) -> Scheme:
    def closes(prefixes: str) -> int:
        return sum(evidence["closes " + prefix] for prefix in prefixes)

    if closes("ESLU") <= closes("BIM"):
        name = "IOB1" if evidence["opens I"] > evidence["opens B"] else "IOB2"
    elif closes("LU") > closes("ES"):
        name = "BILOU"
    else:
        name = "BMES" if evidence["inner M"] > evidence["inner I"] else "BIOES"
    return Scheme(name, "_" if evidence["joiner _"] > evidence["joiner -"] else "-")
