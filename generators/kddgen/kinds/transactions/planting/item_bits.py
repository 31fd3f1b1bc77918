"""Turns the planted items of a block into bits, and changes of those bits into a new block."""

import numpy as np

from kddgen.compiled.arrays import Ids, Ints, Words, u64
from kddgen.compiled.intrinsics import trailing_zeros
from kddgen.compiled.jit import kernel
from kddgen.kinds.transactions.bits import count_bits
from kddgen.kinds.transactions.block import Block


@kernel
def _gather(block: Block, places: Ids, bits: Words) -> None:
    for row in range(len(block.offsets) - 1):
        for at in range(block.offsets[row], block.offsets[row + 1]):
            place = places[u64(block.items[u64(at)])]
            if place >= 0:
                bits[u64(place >> 6), row] |= u64(1) << u64(place & 63)


@kernel
def _toggle(block: Block, planted: Ids, changes: Words, offsets: Ints, items: Ids) -> None:
    """Merge each row with its changed items, which come in or go out."""
    end = 0
    for row in range(len(offsets) - 1):
        at, stop = block.offsets[row], block.offsets[row + 1]
        for word in range(len(changes)):
            changed = changes[word, row]
            while changed:
                item = planted[64 * word + trailing_zeros(changed)]
                changed &= changed - u64(1)
                while at < stop and block.items[u64(at)] < item:
                    items[u64(end)] = block.items[u64(at)]
                    at, end = at + 1, end + 1
                if at < stop and block.items[u64(at)] == item:
                    at += 1
                else:
                    items[u64(end)] = item
                    end += 1
        while at < stop:
            items[u64(end)] = block.items[u64(at)]
            at, end = at + 1, end + 1
        offsets[row + 1] = end


class ItemBits:
    """A bit for each planted item, in the items' order."""

    def __init__(self, items: Ids, columns: int) -> None:
        self._items = items
        self.places = np.full(columns + 1, -1, np.int32)
        """Each item's bit, or -1."""
        self.places[items] = np.arange(len(items))

    def of(self, block: Block) -> Words:
        """The block's rows as bits[word, row]."""
        bits = np.zeros(((len(self._items) + 63) // 64, block.rows), np.uint64)
        _gather(block, self.places, bits)
        return bits

    def toggle(self, block: Block, changes: Words) -> Block:
        """The block with the items of these bits come in or gone out."""
        offsets = np.zeros_like(block.offsets)
        items = np.empty(len(block.items) + count_bits(changes.ravel()), np.int32)
        _toggle(block, self._items, changes, offsets, items)
        return Block(offsets, items[: offsets[-1]])
