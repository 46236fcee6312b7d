"""Training only the rows of the embedding table that a run's texts use.

The table is a third or more of a model, and a small data set uses a few hundred of its rows.
Without weight decay, AdamW leaves a row that never has a gradient exactly as it was.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch.nn.functional import embedding


@contextmanager
def only_used_embeddings(model: Any, token_ids: Collection[int]) -> Iterator[None]:
    whole = model.get_input_embeddings()
    used = _UsedRows(whole, token_ids)
    model.set_input_embeddings(used)
    yield
    used.write_back()
    model.set_input_embeddings(whole)


class _UsedRows(torch.nn.Module):  # type: ignore[misc, unused-ignore]
    def __init__(self, whole: Any, token_ids: Collection[int]) -> None:
        super().__init__()
        self._whole = whole.weight.detach()
        self._ids = torch.tensor(sorted(token_ids))
        self.weight = torch.nn.Parameter(self._whole[self._ids])
        # The padding's row never has a gradient, even where a text holds that token.
        padding = whole.padding_idx
        self._padding = sorted(token_ids).index(padding) if padding in token_ids else None

    def forward(self, token_ids: Any) -> Any:
        if self.training:
            return embedding(torch.searchsorted(self._ids, token_ids), self.weight, self._padding)
        self.write_back()  # an evaluation may use any row
        return embedding(token_ids, self._whole)

    def write_back(self) -> None:
        self._whole[self._ids] = self.weight.detach()
