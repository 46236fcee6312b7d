"""Growing lists by asking a chat model for more of the same."""

import re
from collections import Counter
from collections.abc import Collection
from statistics import median

from augment_core.models.chat.cached import ChatModel
from augment_core.models.chat.spec import Reply
from augment_core.resources import prompts
from augment_core.resources.names.seeds import Grown, Seeds, draws_for, evenly, fault_of
from augment_core.text.words import count_words

_NEW_PER_REPLY = 10  # of the 15 that are asked for
_SHOWN = 6
_MAX_TOKENS = 300
_FEWEST_LINES = 3  # anything shorter is talk, such as a refusal
_LONGEST_USUAL_LINE = 6  # words
_DRESSING = re.compile(r"^(?:[-*•]\s+|\d{1,2}[.)]\s+)?[\s\"“*`]*|[\s\"”*`,;]*$")
_NOT_IN_NAMES = frozenset(":!?<>{}[]()|=\\\ufffd")


def grow_with_chat(seeds: Seeds, model: ChatModel, stop_words: Collection[str]) -> Grown:
    asked = []
    for kind, wanted in seeds.wanted.items():
        draws, known = draws_for(kind), [seed.name for seed in seeds.by_type[kind]]
        for sample in range(-(-wanted // _NEW_PER_REPLY)):
            message = prompts.of_type(kind, draws.sample(known, _SHOWN))
            asked.append((kind, prompts.NAMES.request(message, sample, _MAX_TOKENS)))
    replies = model.replies([request for _, request in asked], _is_list)

    rejected: Counter[str] = Counter()
    found: dict[str, list[list[str]]] = {kind: [] for kind, _ in asked}
    for (kind, _), reply in zip(asked, replies, strict=True):
        lines = _lines(reply)
        if len(lines) < _FEWEST_LINES:
            rejected["not a list"] += 1
            continue
        known = [seed.name for seed in seeds.by_type[kind]]
        faults = {line: fault_of(line, seeds, stop_words) or _unlike(line, known) for line in lines}
        rejected.update(filter(None, faults.values()))
        found[kind].append([line for line, fault in faults.items() if not fault])

    lists = {kind: evenly(groups) for kind, groups in found.items()}
    owners = Counter(name.casefold() for names in lists.values() for name in names)
    rejected["listed under several types"] = sum(count for count in owners.values() if count > 1)
    for kind, names in lists.items():
        lists[kind] = [name for name in names if owners[name.casefold()] == 1][: seeds.wanted[kind]]
    return Grown(lists, {kind: _best_first(lists[kind], found[kind]) for kind in lists}, +rejected)


def _best_first(names: list[str], replies: list[list[str]]) -> list[str]:
    """A name that several replies give is less likely to be made up."""
    votes = Counter(name.casefold() for reply in replies for name in reply)
    return sorted(names, key=lambda name: -votes[name.casefold()])


def _lines(reply: Reply) -> list[str]:
    lines = reply.text.splitlines()
    if len(lines) == 1 and lines[0].lstrip("[").startswith('"'):  # in the form of the examples
        lines = lines[0].strip("[]").split('", ')
    if reply.finish != "complete":
        lines = lines[:-1]
    return list(filter(None, (" ".join(_DRESSING.sub("", line).split()) for line in lines)))


def _is_list(reply: Reply) -> bool:
    """Even a list that was cut off serves. Thoughts that were cut off have longer lines."""
    lines = _lines(reply)
    return len(lines) >= _FEWEST_LINES and median(map(count_words, lines)) <= _LONGEST_USUAL_LINE


def _unlike(name: str, known: Collection[str]) -> str | None:
    """A heading or a remark differs from the type's mentions in its length or its marks."""
    if count_words(name) > max(map(count_words, known)) + 3:
        return "not a name"
    is_sentence = name.endswith(".") and count_words(name) > 3
    odd_marks = _NOT_IN_NAMES.intersection(name).difference(*known)
    return "not a name" if is_sentence or odd_marks else None
