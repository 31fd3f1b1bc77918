"""Transactions as Python sees them."""

from collections.abc import Iterator
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from kddgen.compiled.arrays import Ids, Ints
from kddgen.engine.pool import for_blocks, map_blocks
from kddgen.kinds.patterns.answers import Mineable
from kddgen.kinds.patterns.names import Labels
from kddgen.kinds.patterns.request import ItemsetOptions
from kddgen.kinds.transactions.baskets import named_rows, scan_block
from kddgen.kinds.transactions.block import Block, concatenate, mark_items
from kddgen.kinds.transactions.key.database import ItemsetDatabase
from kddgen.kinds.transactions.plan import TransactionsPlan
from kddgen.output.dataset import Dataset

if TYPE_CHECKING:
    import pandas as pd
    from scipy.sparse import csr_matrix


class Transactions(Dataset[TransactionsPlan], Mineable):
    """Rows of items, numbered from 1. In arrays and matrices, item i is column i - 1.

    Where items have `names`, lists, frames, keys and scores give those.
    """

    key_options = ItemsetOptions

    @property
    def names(self) -> Labels:
        """Item i is called `names[i - 1]`. Only a twin's are not the numbers themselves."""
        return range(1, self.shape[1] + 1) if self.plan.names is None else self.plan.names

    def blocks(self, rows: int | None = None) -> Iterator[Block]:
        """The rows in flat memory, as blocks with `.offsets`, `.items` and `.to_lists()`."""
        plan = self.plan
        return map_blocks(plan.block, plan.rows, self._block_rows(rows, plan.block_rows))

    def __iter__(self) -> Iterator[list[Any]]:
        return named_rows(self.blocks(), self.plan.names)

    def __len__(self) -> int:
        return self.shape[0]

    @cached_property
    def _whole(self) -> Block:
        return concatenate(list(self.blocks()))

    @property
    def items(self) -> Ids:
        """The items of all rows: row r has `items[offsets[r] : offsets[r + 1]]`."""
        return self._whole.items

    @property
    def offsets(self) -> Ints:
        """Where each row starts in `items`, and then where the last ends."""
        return self._whole.offsets

    def to_lists(self) -> list[list[Any]]:
        """Each row as a list of its items."""
        return list(self)

    def to_sparse(self) -> "csr_matrix[np.int32]":
        """A scipy matrix of 0 and 1."""
        from scipy.sparse import csr_matrix

        ones = np.ones(len(self.items), np.int32)
        return csr_matrix((ones, self.items - 1, self.offsets.copy()), shape=self.shape)

    def to_numpy(self) -> NDArray[np.bool_]:
        """A dense boolean array."""
        plan, out = self.plan, np.zeros(self.shape, np.bool_)

        def fill(rows: range) -> None:
            mark_items(plan.block(rows), 1, 1, out[rows.start - plan.rows.start :].view(np.uint8))

        for_blocks(fill, plan.rows, plan.block_rows)
        return out

    def to_frame(self, *, sparse: bool = False) -> "pd.DataFrame":
        """A boolean pandas frame as mlxtend takes it. Its columns are the names, as text."""
        import pandas as pd

        names = list(map(str, self.names))
        if not sparse:
            return pd.DataFrame(self.to_numpy(), columns=names, copy=False)
        accessor: Any = pd.DataFrame.sparse
        frame: pd.DataFrame = accessor.from_spmatrix(self.to_sparse().astype(bool), columns=names)
        return frame

    def _origin(self) -> TransactionsPlan:
        return self.plan

    def _database(self) -> ItemsetDatabase:
        is_loaded = "_whole" in vars(self)
        scan = (
            partial(scan_block, self._whole) if is_loaded else partial(self.plan.scan, tally=None)
        )
        return ItemsetDatabase(scan, *self.shape, self.plan.names)
