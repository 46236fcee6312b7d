"""The ids of an epoch's rows, where an example may have several."""

import numpy as np
import pyarrow as pa

from augment_core.base.ragged import Indices, bounds_of
from augment_core.corpus.blobs import Blobs, write_blobs


class RowIds:
    """An example's first row has its id. Further ones add #2, #3 or the next free number."""

    def __init__(self, ids: Blobs, most_rows: Indices) -> None:
        self._firsts = bounds_of(most_rows)
        self._ids = ids if most_rows.max() == 1 else self._with_copies(ids, most_rows)

    def __len__(self) -> int:
        return len(self._ids)

    def of(self, positions: Indices, copies: Indices) -> pa.Array:
        """`copies` numbers the rows of one example from 0."""
        return self._ids.take(self._firsts[positions] + copies)

    def _with_copies(self, ids: Blobs, most_rows: Indices) -> Blobs:
        names = [[ids.string(position)] for position in range(len(ids))]
        taken = {own[0] for own in names}
        for copy in range(2, int(most_rows.max()) + 1):
            for position in np.flatnonzero(most_rows >= copy).tolist():
                number, own = copy, names[position]
                while (unique := f"{own[0]}#{number}") in taken:
                    number += 1
                taken.add(unique)
                own.append(unique)
        return write_blobs(name.encode() for own in names for name in own)
