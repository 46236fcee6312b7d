"""Classes or entity types that were probably not meant: misspelt ones, and glued ones.

Both stay as they are, since some data does mean "a" and "A" as two, or "a,b" as one.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator

from augment_core.base.errors import Message, Option, excerpt, first_few, plural
from augment_core.readers.model import Report
from augment_core.text.sameness import compared_form

_LIST_SEPARATORS = ",;|"
_OTHER_SEPARATORS = "+&#/ "  # these also stand in single names, such as "very good" or "food#price"
_ENTITY_TAG = re.compile(r"[BI]-\S+")
_SWAPPED_LENGTHS = range(3, 40)  # "AB" and "BA" are codes, and a longer label is a sentence


def note_suspicious_labels(
    labels: Collection[str], report: Report, *, can_be_parted: bool = False
) -> None:
    if alike := [" and ".join(map(repr, group)) for group in alike_labels(labels)]:
        report.notify(
            f"Some labels look alike, and count as different: {first_few(alike, '; ')}. "
            "If they mean the same, spell them one way in the input."
        )
    separator, glued = glued_labels(labels)
    if glued:
        flag = Option("--label-separator", separator)
        report.notify(
            f"Found {plural(len(glued), 'label')} made of other labels joined by {separator!r}: "
            f"{first_few(list(map(excerpt, glued)))}. Each counts as a label of its own. ",
            Message("Give ", flag, " to split them.") if can_be_parted else "Check the input.",
        )


def alike_labels(labels: Collection[str]) -> list[list[str]]:
    """Groups that differ only in case, spacing, a full stop, or two letters typed out of order."""
    spellings: dict[str, list[str]] = defaultdict(list)
    for label in labels:
        form = compared_form(label).removesuffix(".")
        spellings[next((one for one in _swaps(form) if one in spellings), form)].append(label)
    return [group for group in spellings.values() if len(group) > 1]


def _swaps(word: str) -> Iterator[str]:
    if len(word) not in _SWAPPED_LENGTHS:
        return
    for at in range(len(word) - 1):
        if word[at : at + 2].isalpha():
            yield word[:at] + word[at + 1] + word[at] + word[at + 2 :]


def glued_labels(labels: Collection[str]) -> tuple[str, list[str]]:
    """The likeliest separator, and the labels that it joins out of other labels."""
    found = {one: _joined_by(one, set(labels)) for one in _LIST_SEPARATORS + _OTHER_SEPARATORS}
    separator = max(found, key=lambda one: len(found[one]))
    return separator, [label for label in labels if label in found[separator]]


def _joined_by(separator: str, labels: set[str]) -> set[str]:
    parts = {label: {part.strip() for part in label.split(separator)} - {""} for label in labels}
    holders = Counter(part for own in parts.values() for part in own)

    def is_label(part: str) -> bool:
        return part in labels or (separator in _LIST_SEPARATORS and holders[part] > 1)

    return {
        label
        for label, own in parts.items()
        if len(own) > 1 and (all(map(is_label, own)) or any(map(_ENTITY_TAG.fullmatch, own)))
    }
