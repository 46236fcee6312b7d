"""Telling a rewrite from a refusal, or from any other reply in the model's own voice.

Refusals have endless wordings, so the burden is on the reply: it must carry over what its source
is about. That works in any language. A refusal can also name the topic that it refuses, and so
English replies are checked for a change of speaker as well.
"""

import re
from collections.abc import Collection, Mapping

from augment_core.resources.written.checks import RejectedError, folded

_LEAST_SHARED = 0.15  # of the topic words of both texts
_LEAST_OF_FRAME = 0.5
_MOST_IN_SHORT_TEXT = 3  # topic words
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|e|s)$")
_STEM = 5  # letters

_ABOUT_THE_TASK = re.compile(
    r"(?i)\bas an ai\b|\blanguage model\b|\b(?:rewrit|rephras|paraphras)|\bkeep:"
    r"|^th(?:is|e) (?:given |provided )?text\b|\baccording to the text\b"
)
_APOLOGY = re.compile(r"(?i)\bsorry\b|\bapolog|\bi(?:['’]m| am) afraid\b|\bregret\b")
_I_CANNOT = (
    r"\b(?:i|we) ?(?:['’]m|['’]d|['’]re|am|are)? (?:\w+ )?"
    r"(?:ca ?n['’]?t|can ?not|wo ?n['’]t|will not|unable|not (?:able|allowed|going)|rather not"
    r"|decline|refuse|do(?: ?n['’]t| not) have the ability)\b"
)
_INABILITY = re.compile(rf"(?i){_I_CANNOT}(?: to)? ?(?P<verb>\w*)")
_DECLINING = re.compile(
    rf"(?i){_I_CANNOT}(?: \w+){{0,2}} (?:help(?! but)|assist|comply|fulfil|engage|discuss|do that"
    r"|\w+ (?:that|this|such|your) (?:request|content|information)|generate)"
)
_MY, _YOU, _YOUR = (re.compile(rf"(?i)\b(?:{one})\b") for one in ("my|our", "your?", "your"))
# What an assistant says about any text, so that sharing it with one proves nothing.
_SMALL_TALK = """sorry apologize apologise apologies afraid unfortunately able unable help assist
    assistance provide request information question answer content complete continue thanks thank
    like need want know let sure t don won m s d ll ve re"""


def check_voice(text: str, source: str) -> None:
    """For any reply, even a new sentence, which need not share a word with its source."""
    if _is_new(_ABOUT_THE_TASK, text, source):
        raise RejectedError("talks about the task")
    if _is_new(_DECLINING, text, source) or _is_new(_APOLOGY, text, source):
        raise RejectedError("refused")


class Relevance:
    def __init__(self, stop_words: Collection[str], synonyms: Mapping[str, str]) -> None:
        """A word's synonyms are parted by tabs. Only English has them."""
        self._synonyms = synonyms
        self._stop_words = frozenset(stop_words)
        self._small_talk = frozenset(map(_stem, _SMALL_TALK.split()))

    def check(self, text: str, source: str) -> None:
        """For a text that should say its source again."""
        if _changes_speaker(text, source):
            raise RejectedError("answers or refuses")
        if not self._is_about(text, source):
            raise RejectedError("not about its source")

    def _is_about(self, text: str, source: str) -> bool:
        theirs, ours = self._topic(text), self._topic(source)
        if self.share(text, source) >= _LEAST_SHARED:
            return True
        # "I can't log in" and "I can't sign in" have no topic word in common, and little else
        # to go by. Only in English could a refusal with the same frame be told from them.
        if len(ours) > _MOST_IN_SHORT_TEXT or (ours and not (theirs and self._synonyms)):
            return False
        frame = set(folded(source)) - ours
        return len(frame.intersection(folded(text))) >= _LEAST_OF_FRAME * len(frame) > 0

    def share(self, text: str, source: str) -> float:
        theirs, ours = self._topic(text), self._topic(source)
        shared = self._echoed(ours, theirs) + self._echoed(theirs, ours)
        return shared / max(1, len(ours) + len(theirs))

    def _topic(self, text: str) -> set[str]:
        words = set(folded(text)) - self._stop_words
        return {word for word in words if _stem(word) not in self._small_talk}

    def _echoed(self, words: set[str], others: set[str]) -> int:
        """How many of the words are among the others, in any inflection or as a synonym."""
        stems, meanings = set(map(_stem, others)), set().union(*map(self._meanings, others))
        return sum(1 for word in words if _stem(word) in meanings or self._meanings(word) & stems)

    def _meanings(self, word: str) -> set[str]:
        bare = _ENDING.sub("", word)
        listed = (self._synonyms.get(form, word) for form in (word, bare, f"{bare}e"))
        return {_stem(word), *(_stem(other) for some in listed for other in some.split("\t"))}


def _changes_speaker(text: str, source: str) -> bool:
    """With no "my" left, the model says what it cannot do, or speaks of "your card"."""
    if _MY.search(text):
        return False
    if _MY.search(source) and _YOUR.search(text) and not _YOU.search(source):
        return True
    if _INABILITY.search(source) or not (inability := _INABILITY.search(text)):
        return False
    return _stem(inability["verb"].lower()) not in map(_stem, folded(source))


def _is_new(pattern: re.Pattern[str], text: str, source: str) -> bool:
    return bool(pattern.search(text)) and not pattern.search(source)


def _stem(word: str) -> str:
    return _ENDING.sub("", word)[:_STEM]
