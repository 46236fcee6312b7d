"""Telling a rewrite from a refusal, or from any other reply in the model's own voice.

Refusals have endless wordings, so the burden is on the reply: it must carry over what its source
is about. That works in any language. A refusal can also name the topic that it refuses, and so
English replies are checked for a change of speaker as well.
"""

import re
from unicodedata import category, normalize

from augment_core.resources.synonyms import built_in_table
from augment_core.resources.written.checks import RejectedError
from augment_core.text.language import stop_words
from augment_core.text.words import has_unspaced

_LEAST_SHARED = 0.15  # of the topic words of both texts
_LEAST_OF_ALL_WORDS = 0.5
_MOST_IN_SHORT_TEXT = 3  # topic words
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|e|s)$")
_STEM = 5  # letters; in any language, words that begin alike are taken for forms of one word

_ABOUT_THE_TASK = re.compile(
    r"(?i)\bas an ai\b|\blanguage model\b|\b(?:rewrit|rephras|paraphras)|\bkeep:"
    r"|^th(?:is|e) (?:given |provided )?text\b|\baccording to the text\b"
)
_APOLOGY = re.compile(r"(?i)\bsorry\b|\bapolog|\bi(?:['’]m| am) afraid\b|\bregret\b")
_CANNOT = (
    r"(?:ca ?n['’]?t|can ?not|wo ?n['’]t|will not|unable|not (?:able|allowed|going)"
    r"|(?:rather|prefer) not|decline|refuse|do(?: ?n['’]t| not) have (?:the ability|access))\b"
)
_I_CANNOT = rf"\b(?:i|we) ?(?:['’]m|['’]d|['’]re|am|are)? (?:\w+ )?{_CANNOT}"
_INABILITY = re.compile(rf"(?i){_I_CANNOT}(?: to)? ?(?P<verb>\w*)")
_SPEAKS_OF_INABILITY = re.compile(rf"(?i){_I_CANNOT}|\b(?:unable|not able)\b")
_DECLINING = re.compile(
    rf"(?i){_I_CANNOT}(?: \w+){{0,2}} (?:help(?! but)|assist|comply|fulfil|engage|discuss|do that"
    r"|\w+ (?:that|this|such|your) (?:request|content|information)|generate)"
)
# What an assistant says about any text, so that sharing it with one proves nothing.
_SMALL_TALK = """sorry apologize apologise apologies afraid unfortunately able unable help assist
    assistance provide request information question answer content complete continue thanks thank
    like need want know think ask let sure way matter message t don won m s d ll ve re"""


def check_voice(text: str, source: str) -> None:
    """For any reply, even a new sentence, which need not share a word with its source."""
    if _is_new(_ABOUT_THE_TASK, text, source):
        raise RejectedError("talks about the task")
    if _is_new(_DECLINING, text, source) or _is_new(_APOLOGY, text, source):
        raise RejectedError("refused")


class Relevance:
    def __init__(self, lang: str) -> None:
        self._is_english, self._stop_words = lang == "en", stop_words(lang)
        self._synonyms = built_in_table() if self._is_english else {}
        self._small_talk = frozenset(map(_stem, _SMALL_TALK.split()))

    def check(self, text: str, source: str) -> None:
        """For a text that should say its source again."""
        if self._is_english and _changes_speaker(text, source):
            raise RejectedError("answers or refuses")
        if not self._is_about(text, source):
            raise RejectedError("not about its source")

    def _is_about(self, text: str, source: str) -> bool:
        theirs, ours = self._topic(text), self._topic(source)
        shared = self._echoed(ours, theirs) + self._echoed(theirs, ours)
        if shared and shared >= _LEAST_SHARED * (len(ours) + len(theirs)):
            return True
        # "I can't log in" and "I can't sign in" share no topic word, but most of their others.
        # Only in English can a refusal that does the same be told by its speaker.
        if len(ours) > _MOST_IN_SHORT_TEXT or (ours and not (theirs and self._is_english)):
            return False
        theirs, ours = _words(text), _words(source)
        return 2 * len(ours & theirs) >= _LEAST_OF_ALL_WORDS * (len(ours) + len(theirs))

    def _topic(self, text: str) -> set[str]:
        words = _words(text) - self._stop_words
        return {word for word in words if _stem(word) not in self._small_talk}

    def _echoed(self, words: set[str], others: set[str]) -> int:
        """How many of the words are among the others, in any inflection or as a synonym."""
        stems, bare = set(map(_stem, others)), set(map(_bare, others))
        meanings = {synonym for other in others for synonym in self._synonyms_of(other)}
        return sum(
            _stem(word) in stems or _bare(word) in meanings or bool(self._synonyms_of(word) & bare)
            for word in words
        )

    def _synonyms_of(self, word: str) -> set[str]:
        listed = (self._synonyms.get(form, word) for form in (word, _bare(word), f"{_bare(word)}e"))
        return {_bare(synonym) for some in listed for synonym in some.split("\t")}


def _changes_speaker(text: str, source: str) -> bool:
    """For English: whether the model answers the text's writer, in place of speaking as them."""
    theirs, ours = _words(text), _words(source)
    if theirs & {"my", "our"}:
        return False
    if ours & {"my", "our"} and "your" in theirs and not ours & {"you", "your"}:
        return True
    still_asks = "?" in text or theirs & {"i", "me", "we"}
    if source.rstrip().endswith("?") and not still_asks:
        return True
    inability = None if _SPEAKS_OF_INABILITY.search(source) else _INABILITY.search(text)
    # "I will not cancel" may stand for "do not cancel".
    return bool(inability and _stem(inability["verb"].lower()) not in map(_stem, ours))


def _is_new(pattern: re.Pattern[str], text: str, source: str) -> bool:
    return bool(pattern.search(text)) and not pattern.search(source)


def _words(text: str) -> set[str]:
    """In a script without spaces, short runs of characters stand for the words."""
    letters = (char if category(char)[0] in "LMN" else " " for char in normalize("NFC", text))
    words: set[str] = set()
    for run in "".join(letters).casefold().split():
        if not has_unspaced(run):
            words.add(run)
        else:
            size = 2 if max(run) >= "\u2e80" else 4  # Chinese and Japanese say more in a character
            words.update(run[at : at + size] for at in range(max(1, len(run) - size + 1)))
    return words


def _bare(word: str) -> str:
    return _ENDING.sub("", word)


def _stem(word: str) -> str:
    return _bare(word)[:_STEM]
