"""Where the words of each text stand."""

from collections.abc import Sequence

from augment_core.editable import editable
from augment_core.example import Text
from augment_core.ragged import Ragged
from augment_core.resources.spec import Supplies
from augment_core.resources.text_table import TextTable
from augment_core.words import find_words, paired


class Words(TextTable):
    """Every word's start and end."""

    def __init__(self, supplies: Supplies) -> None:
        super().__init__(supplies, find_words, cost=0.2)


class EditableWords(TextTable):
    """The start and end of every word that a method may edit, without its punctuation."""

    def __init__(self, supplies: Supplies) -> None:
        super().__init__(supplies, _find_editable, cost=2)


def _find_editable(texts: Sequence[Text]) -> Ragged:
    words = zip(texts, find_words(texts).lists(), strict=True)
    ranges = Ragged.from_lists([editable(text, paired(edges)) for text, edges in words], 2)
    return Ragged.from_sizes(ranges.values.ravel(), 2 * ranges.sizes)
