"""The paper's rows, whose lengths follow from their independent columns."""

from functools import partial

import numpy as np

from kddgen.compiled.arrays import Floats, Word, Words
from kddgen.kinds.transactions.block import Block, collect
from kddgen.kinds.transactions.planting.placing import Planting
from kddgen.methods.lucs import dense, sparse
from kddgen.methods.lucs.nonempty import first_item_weights, shrink_factor
from kddgen.random.discrete import alias_table


def _dense_is_faster(items_per_row: float, columns: int) -> bool:
    """From about two items for each 64 columns. The values depend on this choice."""
    return items_per_row >= 2 * ((columns + 63) // 64) - 1.6


class FreeLength:
    """The tables from which such rows are drawn, densely or sparsely."""

    def __init__(self, shares: Floats, mean_length: float, nonempty: bool, key: Word) -> None:
        self.shares, self._length, self._key = shares, mean_length, key
        self.empty_share = 0.0
        c, first_items = 1.0, np.empty(0, np.uint64)
        if nonempty:
            c = shrink_factor(shares)
            first_items = alias_table(first_item_weights(shares, c))
        elif mean_length < 40:
            self.empty_share = float(np.prod(1 - shares))
        drawn_at = c * shares
        self.is_dense = _dense_is_faster(c * mean_length, len(shares))
        self._planes = dense.split_into_planes(drawn_at) if self.is_dense else None
        # Where an empty row has a chance below e^-700, dense rows need no line to redraw one.
        needs_line = not self.is_dense or (nonempty and mean_length < 700)
        self._line = sparse.lay_out(drawn_at, first_items) if needs_line else None

    def bits(self, rows: range, planting: Planting | None) -> Words:
        """These rows of the whole dataset as bits[word, row], if they are dense."""
        assert self._planes
        bits = dense.draw_bits(self._planes, self._line, self._key, rows)
        if planting:
            planting.plant_in_bits(bits, rows)
        return bits

    def block(self, rows: range, planting: Planting | None) -> Block:
        """These rows of the whole dataset."""
        if self.is_dense:
            return dense.to_block(self.bits(rows, planting))
        assert self._line
        capacity = int(1.1 * self._length * len(rows)) + len(self.shares) + 256
        block = collect(partial(sparse.fill_rows, self._line, self._key), rows, capacity)
        return planting.plant_in_block(block, rows) if planting else block
