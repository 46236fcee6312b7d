"""Where the sentences of each text start."""

from collections.abc import Sequence
from functools import partial

from augment_core.base.ragged import Ragged
from augment_core.resources.foreign import note_language
from augment_core.resources.spec import Resource, Supplies
from augment_core.resources.splitter import load_splitter
from augment_core.resources.text_table import TextTable
from augment_core.text.units import Text


class Sentences(TextTable):
    """Found only in the corpus's own texts. The renderer carries them through each edit."""

    def __init__(self, supplies: Supplies) -> None:
        lang, model = supplies.settings.lang, supplies.settings.spacy_model
        load_splitter(lang, model)  # before workers fork, so that each need not load spaCy
        if model is None:
            note_language(supplies)
        super().__init__(supplies, partial(_find_breaks, lang, model), cost=100 if model else 2)


def _find_breaks(lang: str, model: str | None, texts: Sequence[Text]) -> Ragged:
    return Ragged.from_lists(list(map(load_splitter(lang, model).breaks, texts)))


class SentencesOnDemand(Resource):
    """For a method that may never ask for sentences, and should then not wait for spaCy."""

    def __init__(self, supplies: Supplies) -> None:
        self._lang, self._model = supplies.settings.lang, supplies.settings.spacy_model

    def breaks(self, text: Text) -> list[int]:
        return load_splitter(self._lang, self._model).breaks(text)
