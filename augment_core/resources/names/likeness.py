"""Which type a name resembles, by a masked language model's vectors."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from augment_core.models.masked import MaskedModel
from augment_core.resources.names.seeds import Seeds

_VOTERS = 5


class Likeness:
    def __init__(self, seeds: Seeds, model: MaskedModel) -> None:
        self._model = model
        # The words outside entities stand for "no type".
        self._known: list[tuple[str, str | None]] = [
            *((seed.name, kind) for kind, some in seeds.by_type.items() for seed in some),
            *((word, None) for word in seeds.outside),
        ]
        texts = [text for text, _ in self._known]
        vectors = model.vectors(texts)
        self._centre = vectors.mean(0)
        self._vectors = dict(zip(texts, vectors, strict=True))

    def nearest(self, name: str, others: Sequence[str], count: int) -> list[str]:
        order = np.argsort(-self._cosines([name], others)[0], kind="stable")
        return [others[index] for index in order[:count]]

    def nearest_types(self, names: Sequence[str]) -> dict[str, str | None]:
        """For each name, the type of the data's most similar mention or word."""
        cosines = self._cosines(names, [text for text, _ in self._known])
        return {
            name: self._known[row.argmax()][1] for name, row in zip(names, cosines, strict=True)
        }

    def outvoted(self, lists: Mapping[str, Sequence[str]]) -> set[tuple[str, str]]:
        """The names, each after its type, whose neighbours mostly lie in another list.

        A few mentions mark a type's border badly. With the new names as voters too, "Japan" leaves
        the sports teams once "China" and "Canada" are among the places.
        """
        grown = [(name, kind) for kind, names in lists.items() for name in names]
        voters = [*grown, *self._known]
        cosines = self._cosines([name for name, _ in grown], [name for name, _ in voters])
        np.fill_diagonal(cosines, -1)
        lost = set()
        for (name, kind), row in zip(grown, cosines, strict=True):
            votes: dict[str | None, float] = {kind: 0}
            # A short list could never win five votes.
            for index in np.argsort(-row, kind="stable")[: min(_VOTERS, len(lists[kind]))]:
                votes[voters[index][1]] = votes.get(voters[index][1], 0) + row[index]
            if votes[kind] < max(votes.values()):
                lost.add((kind, name))
        return lost

    def _cosines(self, rows: Sequence[str], columns: Sequence[str]) -> NDArray[np.float32]:
        return self._directions(rows) @ self._directions(columns).T

    def _directions(self, texts: Sequence[str]) -> NDArray[np.float32]:
        new = [text for text in dict.fromkeys(texts) if text not in self._vectors]
        self._vectors.update(zip(new, self._model.vectors(new), strict=True))
        vectors = np.array([self._vectors[text] for text in texts], np.float32)
        centred = vectors.reshape(len(texts), len(self._centre)) - self._centre
        lengths = np.linalg.norm(centred, axis=1, keepdims=True)
        return np.asarray(centred / np.maximum(lengths, 1e-9), np.float32)
