"""Consecutive rows of items."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from kddgen.compiled.arrays import Bytes, Ids, Ints, starts_of, u64
from kddgen.compiled.jit import kernel


class Block(NamedTuple):
    """Row r holds `items[offsets[r] : offsets[r + 1]]`: ascending, unique, numbered from 1."""

    offsets: Ints
    items: Ids

    @classmethod
    def of_lists(cls, rows: Sequence[Sequence[int]]) -> "Block":
        """The block of these rows, with their items as they are."""
        items = np.array([item for row in rows for item in row], np.int32)
        return cls(offsets=starts_of([len(row) for row in rows]), items=items)

    @property
    def rows(self) -> int:
        """The number of rows."""
        return len(self.offsets) - 1

    def to_lists(self) -> list[list[int]]:
        """Each row as a list of its items."""
        items, offsets = self.items.tolist(), self.offsets.tolist()
        return list(map(items.__getitem__, map(slice, offsets, offsets[1:])))

    def without_first(self, rows: int) -> "Block":
        """The block from row `rows` on."""
        start = self.offsets[rows]
        return Block(self.offsets[rows:] - start, self.items[start:]) if rows else self


def concatenate(blocks: Sequence[Block]) -> Block:
    """The rows of all the blocks, in order."""
    if len(blocks) == 1:
        return blocks[0]
    offsets = [np.zeros(1, np.int64)]
    for block in (block for block in blocks if block.rows):
        offsets.append(block.offsets[1:] + offsets[-1][-1])
    items = [np.empty(0, np.int32), *(block.items for block in blocks)]
    return Block(np.concatenate(offsets), np.concatenate(items))


def collect(fill: Callable[[int, Ints, Ids], int], rows: range, capacity: int) -> Block:
    """Gather rows whose lengths are not known beforehand.

    `fill(first_row, offsets, items)` writes rows for as long as the longest possible one would
    still fit, and returns their number. It is called again, with more room, for the rest.
    """
    blocks = []
    while rows:
        offsets, items = np.zeros(len(rows) + 1, np.int64), np.empty(capacity, np.int32)
        if done := fill(rows.start, offsets, items):
            blocks.append(Block(offsets[: done + 1], items[: offsets[done]]))
        rows, capacity = rows[done:], 2 * capacity
    return concatenate(blocks)


@kernel
def mark_items(block: Block, stride: int, mark: int, table: Bytes) -> None:
    """In a table with a cell every `stride` bytes, set the cells of the block's items."""
    for row in range(len(block.offsets) - 1):
        for at in range(block.offsets[row], block.offsets[row + 1]):
            table[row, u64(stride * (block.items[u64(at)] - 1))] = mark
