"""When two texts, or two names, count as the same."""

import hashlib
import re
import unicodedata

from augment_core.text.units import Text, as_string

_BLANK_NOT_BETWEEN_DIGITS = re.compile(r"(?<!\d) | (?!\d)")


def compared_form(text: Text) -> str:
    """Equal for copies that differ only in letter case, spacing or Unicode form.

    A text and its tokens have one form. "1 23" and "12 3" do not.
    """
    folded = unicodedata.normalize("NFKD", as_string(text)).casefold()
    return _BLANK_NOT_BETWEEN_DIGITS.sub("", " ".join(folded.split()))


def short_hash(text: Text, question: str = "") -> str:
    """By which to know a copy again, without keeping the text."""
    both = f"{compared_form(text)}\n{compared_form(question)}"
    return hashlib.sha256(both.encode(errors="surrogatepass")).hexdigest()[:12]
