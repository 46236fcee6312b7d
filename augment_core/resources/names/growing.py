"""Growing lists with the model that a step asks for."""

from collections.abc import Collection, Iterable
from functools import cached_property

from augment_core.models.cache import Cache, key_of
from augment_core.models.chat.cached import ChatModel
from augment_core.models.masked import MaskedModel
from augment_core.models.pretrained import identify
from augment_core.resources.names.listed import grow_with_chat
from augment_core.resources.names.masked import default_model, grow_with_masks
from augment_core.resources.names.seeds import Grown, Seeds, find_seeds
from augment_core.resources.spec import Supplies
from augment_core.resources.spelling import spelling_of
from augment_core.rows.example import Example
from augment_core.text.language import stop_words


class Grower:
    """Uses the masked LM that `model` names, else --llm, else a masked LM that suits the data."""

    def __init__(self, supplies: Supplies, model: str) -> None:
        settings = supplies.settings
        self._progress = supplies.progress
        self._lang, self._spelling = settings.lang, spelling_of(supplies.corpus)
        self._stop_words = stop_words(settings.lang)
        self._masked_name = model or default_model(settings.lang, self._spelling)
        self._writer = None
        if settings.llm and not model:
            self._writer = ChatModel(settings.llm, settings.llm_url, self._progress)
        self.identity = self._writer.identity if self._writer else identify(self._masked_name).name

    def grow(self, examples: Iterable[Example], types: Collection[str], most: int) -> Grown:
        seeds = find_seeds(examples, self._spelling, self._stop_words, most)
        wanted = {kind: count for kind, count in seeds.wanted.items() if count and kind in types}
        if not wanted:
            return Grown({}, {}, {})
        seeds = seeds._replace(wanted=wanted)
        if self._writer:
            grown = grow_with_chat(seeds, self._writer, self._stop_words)
        else:
            grown = self._with_masks(seeds)
        filled = {kind: names for kind, names in sorted(grown.lists.items()) if names}
        return grown._replace(lists=filled)

    def _with_masks(self, seeds: Seeds) -> Grown:
        """Lists are cached whole, since another processor may round the model's sums otherwise."""
        cache = Cache(self._masked_name)
        mentions = {kind: list(map(list, some)) for kind, some in seeds.by_type.items()}
        known = sorted(seeds.taken)
        key = key_of([self.identity, "names", self._lang, mentions, seeds.wanted, known])
        if (entry := cache.get(key)) is None:
            with cache.locked(key):
                entry = cache.get(key)  # another rank may have grown them meanwhile
                if entry is None:
                    grown = grow_with_masks(
                        seeds, self._masked, self._spelling, self._stop_words, self._progress
                    )
                    entry = cache.keep(key, {"model": self.identity, **grown._asdict()})
        # Some entries hold no ranking, and a rerun must not need the model.
        return Grown(entry["lists"], entry.get("best_first", entry["lists"]), entry["rejected"])

    @cached_property
    def _masked(self) -> MaskedModel:
        self._progress.announce(f"Growing name lists with {self.identity}.")
        return MaskedModel(self._masked_name, "new-names:model")
