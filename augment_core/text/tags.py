"""NER tag schemes. Tags become spans on reading and are made afresh on writing."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from augment_core.text.units import Span

_TAG = re.compile(r"([BIMELSU])(?:([-_])(\S.*))?|O", re.IGNORECASE)
# An IO tag is just the type. Tags such as B:PER or PER-B are of some other scheme, not types.
_TYPE = re.compile(r"(?![BI][\W_])[^\W\d_][^\s=|]*( [^\s=|]+)*(?<![-_][BIES])")
_JOINED = re.compile(r"[,;|+#] ?([BIMELSU][-_]\S|O$)")
_OTHER_OUTSIDE_TAGS = ("0", "OTHER", "Other")
# The prefixes of a one-token entity, and of a longer one's first, inner and last tokens.
_PREFIXES = {"IOB1": "IIII", "IOB2": "BBII", "BIOES": "SBIE", "BILOU": "UBIL", "BMES": "SBME"}
NO_PREFIX = "no prefix"  # the evidence that an entity in IO tags gives


class Tag(NamedTuple):
    prefix: str
    joiner: str
    label: str  # empty for bare B/I/O


class Scheme(NamedTuple):
    name: str = "IOB2"
    joiner: str = "-"

    @property
    def marks_ends(self) -> bool:
        return self.name not in ("IO", "IOB1", "IOB2")


@lru_cache(maxsize=4096)
def parse_tag(tag: str) -> Tag | None:
    if not (match := _TAG.fullmatch(tag)):
        return None
    return Tag((match[1] or "O").upper(), match[2] or "", match[3] or "")


def is_type(tag: str) -> bool:
    """Whether it could be a tag of the IO scheme, which has O and the bare types."""
    return _TYPE.fullmatch(tag) is not None


def is_joined(tag: str) -> bool:
    """Whether it is several tags in one, as B-place,B-team is where annotators disagreed."""
    return _JOINED.search(tag) is not None


def outside_tag(tags: Iterable[str]) -> str:
    """What marks the tokens outside entities: O or, in tags that have none, 0 or OTHER."""
    present = set(tags)
    if present & {"O", "o"} or all(tag.lstrip("-").isdecimal() for tag in present):
        return "O"
    return next((tag for tag in _OTHER_OUTSIDE_TAGS if tag in present), "O")


def lack_prefixes(tags: Iterable[str]) -> bool:
    """Whether tags are in the IO scheme: some are outside, and most others are bare types."""
    counts = Counter(tags)
    outside = counts.pop(outside_tag(counts), 0) + counts.pop("o", 0)
    bare = sum(count for tag, count in counts.items() if is_type(tag) and not parse_tag(tag))
    return outside > 0 and bare > counts.total() / 2


def with_prefixes(tags: Iterable[str]) -> list[str]:
    """IO tags as the IOB1 tags that mean the same."""
    return [tag if tag == "O" else f"I-{tag}" for tag in tags]


def decode(tags: Sequence[str], scheme: Scheme | None = None) -> list[Span]:
    """The entities in valid tags. As in conlleval, a stray I- opens one.

    Only IO needs its scheme named, since a bare type such as "L" could be a prefix.
    """
    if scheme and scheme.name == "IO":
        tags = with_prefixes(tags)
    spans: list[Span] = []
    start, label = -1, ""
    for index, text in enumerate(tags):
        if text == "O" and start < 0:
            continue
        tag = parse_tag(text) or Tag("I", "", text)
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
    tags = ["O"] * length
    if scheme.name == "IO":
        for start, end, label in spans:
            tags[start:end] = [label] * (end - start)
        return tags
    single, first, inner, last = tuple(_PREFIXES[scheme.name])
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

    if evidence.keys() == {NO_PREFIX}:
        return Scheme("IO")
    if closes("ESLU") <= closes("BIM"):
        name = "IOB1" if evidence["opens I"] > evidence["opens B"] else "IOB2"
    elif closes("LU") > closes("ES"):
        name = "BILOU"
    else:
        name = "BMES" if evidence["inner M"] > evidence["inner I"] else "BIOES"
    return Scheme(name, "_" if evidence["joiner _"] > evidence["joiner -"] else "-")
