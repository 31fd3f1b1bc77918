"""A user's own sequences, in memory."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from kddgen.compiled.arrays import Ints, starts_of
from kddgen.files.saving import save
from kddgen.kinds.patterns.answers import Mineable
from kddgen.kinds.patterns.names import Names
from kddgen.kinds.sequences.block import Block
from kddgen.kinds.sequences.formats.text import spmf_text
from kddgen.kinds.sequences.key.database import SequenceDatabase

if TYPE_CHECKING:
    import pandas as pd


class StoredSequences(Mineable):
    """Sequences of the user's own item numbers."""

    def __init__(self, offsets: Ints, element_offsets: Ints, numbers: Ints) -> None:
        """As in a block, but an element's numbers are from 0, in any order, and may repeat."""
        sizes = np.diff(element_offsets)
        cells = np.sort(np.repeat(np.arange(len(sizes), dtype=np.int64) << 32, sizes) | numbers)
        cells = cells[np.diff(cells, prepend=-1) > 0]
        element_offsets = starts_of(np.bincount(cells >> 32, minlength=len(sizes)))
        self._block = Block(offsets.astype(np.int64), element_offsets, cells.astype(np.int32))

    def __repr__(self) -> str:
        return f"<{len(self):,} sequences of {self._block.elements:,} elements>"

    def __len__(self) -> int:
        return self._block.rows

    def __iter__(self) -> Iterator[list[list[int]]]:
        return iter(self.to_lists())

    def to_lists(self) -> list[list[list[int]]]:
        """Each sequence as a list of elements, and each of those as a list of items."""
        return self._block.to_lists()

    def to_frame(self) -> "pd.DataFrame":
        """A pandas frame with a row for each item: its `sequence`, its `event` and the `item`."""
        return self._block.to_frame()

    def write(self, path: str | os.PathLike[str]) -> Path:
        """Write them as SPMF reads them."""
        return save([spmf_text(self._block)], path)

    def _database(self) -> SequenceDatabase:
        labels, places = np.unique(self._block.items, return_inverse=True)
        coded = self._block._replace(items=places.astype(np.int32) + np.int32(1))
        names = Names(len(labels), labels.tolist())
        return SequenceDatabase(lambda visit: [visit(coded)], len(self), names)
