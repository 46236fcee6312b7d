"""From a reply as it came to the bare text that was asked for."""

import re
import unicodedata
from contextlib import suppress

import orjson

from augment_core.models.chat.spec import Reply
from augment_core.resources.written.checks import RejectedError, folded
from augment_core.resources.written.relevance import check_voice

_END_OF_TURN = re.compile(r"<[|｜][^<>\s]{1,30}[|｜]>|</s>|<eos>|<end_of_turn>")
_FENCE = re.compile(r"(?s)```\w*\n(.*?)\s*```")
_QUOTES = (('"', '"'), ("“", "”"), ("«", "»"), ("`", "`"), ("*", "*"))
_GREETING = re.compile(
    r"(?i)(?:(?:sure(?: thing)?|certainly|of course|ok(?:ay)?|absolutely)[!,.]|¡?\w+(?: \w+)?!)\s+"
)
_LEAD_IN = re.compile(r"(?i)(?!\W*(?:answer|question|a|q)\W*:)([^\n:：]{1,100})(?::\s|：)\s*")
_NAMES_THE_WORK = re.compile(
    r"(?i)^here\b|\b(?:text|rewrite|rewritten|sentence|version|words|say it)\W*$"
)


def text_of(reply: Reply, source: str) -> str:
    """The bare text, without what models put around their work."""
    if reply.finish != "complete":
        raise RejectedError(reply.finish)
    text = _unwrapped(reply.text.replace("\r\n", "\n"), source)
    text = _unwrapped(_without_lead_in(text, source), source)
    if not any(map(str.isalnum, text)):
        raise RejectedError("empty")
    new = set(text) - set(source) - {"\n"}
    # The last two reverse the direction of text.
    if any(unicodedata.category(char) == "Cc" or char in "\u202d\u202e" for char in new):
        raise RejectedError("control characters")
    if "\ufffd" in new:
        raise RejectedError("broken characters")
    check_voice(text, source)
    return text


def _unwrapped(text: str, source: str) -> str:
    """Markup stays only if the source has it too."""
    if not _END_OF_TURN.search(source):
        text = _END_OF_TURN.split(text)[0].strip()
    if (fenced := _FENCE.fullmatch(text)) and "```" not in source:
        text = fenced[1].strip()
    if text[:1] in ("{", "[") and text[:1] != source[:1]:
        text = _only_string_in(text)
    if "**" not in source:
        text = text.replace("**", "").strip()
    for opening, closing in _QUOTES:
        inner = text[1:-1]
        is_quoted = text.startswith(opening) and text.endswith(closing) and closing not in inner
        if is_quoted and not source.startswith(opening):
            text = inner.strip()
    return text


def _only_string_in(text: str) -> str:
    with suppress(orjson.JSONDecodeError):
        values = orjson.loads(text)
        match list(values.values()) if isinstance(values, dict) else values:
            case [str(only)]:
                return only.strip()
        raise RejectedError("more than was asked for")
    return text


def _without_lead_in(text: str, source: str) -> str:
    """Takes off "Sure!" and "Another way to say it:", in any language."""
    greeting = None if _GREETING.match(source) else _GREETING.match(text)
    if greeting and set(folded(greeting[0])).isdisjoint(folded(source)):
        text = text[greeting.end() :]
    if not (lead := _LEAD_IN.match(text)) or _colons(text) <= _colons(source):
        return text
    rest, own = text[lead.end() :], {word for word in folded(source) if len(word) > 3}
    # In "I have a question: where is it?", the sentence goes on after the colon.
    starts_anew = not rest[:1].islower() or source[:1].islower() or "\n" in lead[0]
    if _NAMES_THE_WORK.search(lead[1]) or (starts_anew and own.isdisjoint(folded(lead[1]))):
        return rest
    return text


def _colons(text: str) -> int:
    return text.count(":") + text.count("：")
