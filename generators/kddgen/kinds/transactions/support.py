"""Counts the rows that hold an item, or a whole itemset."""

import numpy as np

from kddgen.compiled.arrays import Ids, Ints, Words, u64
from kddgen.compiled.intrinsics import count_ones, should_stop
from kddgen.compiled.jit import kernel
from kddgen.kinds.transactions.block import Block

_WORDS = 8  # One cache line for each item.


@kernel
def count_items(block: Block, counts: Ints) -> int:
    """Add each item's rows to its count, and return the number of empty rows."""
    for item in block.items:
        counts[u64(item - 1)] += 1
    empty = 0
    for row in range(len(block.offsets) - 1):
        empty += block.offsets[row] == block.offsets[row + 1]
    return empty


@kernel
def _count_itemsets(
    block: Block, itemsets: Block, slots: Ids, holders: Words, common: Words, counts: Ints
) -> None:
    """For 512 rows at a time, mark each item's rows in a bitmap and intersect the bitmaps."""
    rows = len(block.offsets) - 1
    for first in range(0, rows, 64 * _WORDS):
        if should_stop():
            return
        for index in range(len(holders)):
            holders[index] = 0
        for row in range(min(64 * _WORDS, rows - first)):
            bit = u64(1) << u64(row & 63)
            for at in range(block.offsets[first + row], block.offsets[first + row + 1]):
                holders[u64(slots[u64(block.items[u64(at)])] * _WORDS + (row >> 6))] |= bit
        for itemset in range(len(counts)):
            for word in range(_WORDS):
                common[word] = ~u64(0)
            for at in range(itemsets.offsets[itemset], itemsets.offsets[itemset + 1]):
                start = itemsets.items[u64(at)] * _WORDS
                for word in range(_WORDS):
                    common[word] &= holders[u64(start + word)]
            total = 0
            for word in range(_WORDS):
                total += count_ones(common[word])
            counts[itemset] += total


class SupportCounter:
    """Counts a fixed list of itemsets in any block."""

    def __init__(self, itemsets: Block, columns: int) -> None:
        self._slots = np.zeros(columns + 1, np.int32)
        self._slots[itemsets.items] = 1
        watched = np.flatnonzero(self._slots)
        self._slots[watched] = np.arange(1, len(watched) + 1)
        self._itemsets = Block(itemsets.offsets, self._slots[itemsets.items])
        self._words = (len(watched) + 1) * _WORDS

    def add(self, block: Block, counts: Ints) -> None:
        """Add to each itemset's count the rows of the block that hold it."""
        holders, common = np.empty(self._words, np.uint64), np.empty(_WORDS, np.uint64)
        _count_itemsets(block, self._itemsets, self._slots, holders, common, counts)
