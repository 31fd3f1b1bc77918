"""Turns the planted items of a block into bits, and changed bits into a new block.

Short rows make a loop over each row's items mispredict its end, which costs more than the items.
So both directions first list the few places that matter, without branching, and then visit those.
"""

import numpy as np

from kddgen.compiled.arrays import Ids, Ints, Words, u64
from kddgen.compiled.intrinsics import count_ones, store_eight, trailing_zeros
from kddgen.compiled.jit import inline, kernel
from kddgen.kinds.transactions.block import Block

_PIECE = 2048
"""Items that are searched at a time, so that the lists stay in the fastest cache."""


@kernel
def _gather(block: Block, places: Ids, hits: Ids, bits: Words) -> None:
    offsets, row = block.offsets, 0
    for first in range(0, len(block.items), _PIECE):
        piece, count = block.items[first : first + _PIECE], 0
        for at in range(len(piece)):
            hits[u64(count)] = at
            count += places[u64(piece[at])] >= 0
        for at in hits[:count]:
            while offsets[u64(row + 1)] <= first + at:
                row += 1
            place = places[u64(piece[u64(at)])]
            bits[u64(place >> 6), u64(row)] |= u64(1) << u64(place & 63)


@kernel
def _survey(old: Ints, before: Words, after: Words, new: Ints, changed: Ints) -> int:
    """Fill in the new offsets, and list the rows that change. Returns their number."""
    for word in range(len(before)):
        for row in range(len(changed)):
            new[row + 1] += count_ones(after[word, row]) - count_ones(before[word, row])
            changed[row] |= after[word, row] != before[word, row]
    count = growth = 0
    for row in range(len(changed)):
        growth += new[row + 1]
        new[row + 1] = old[row + 1] + growth
        is_changed = changed[row]
        changed[u64(count)] = row
        count += is_changed
    return count


@inline
def _copy(old: Ids, at: int, stop: int, new: Ids, end: int) -> None:
    """By eights, so it may write up to seven items too many."""
    while at < stop and at + 8 <= len(old):
        store_eight(new, end, old, at, 0)
        at, end = at + 8, end + 8
    for rest in range(stop - at):
        new[u64(end + rest)] = old[u64(at + rest)]


@kernel
def _toggle(old: Block, planted: Ids, changes: Words, changed: Ints, new: Block) -> None:
    """Merge each changed row with the items that come in or go out, and copy all between."""
    at = end = 0
    for row in changed:
        _copy(old.items, at, old.offsets[row], new.items, end)
        at, stop, end = old.offsets[row], old.offsets[row + 1], new.offsets[row]
        for word in range(len(changes)):
            pending = changes[word, row]
            while pending:
                item = planted[64 * word + trailing_zeros(pending)]
                pending &= pending - u64(1)
                while at < stop and old.items[u64(at)] < item:
                    new.items[u64(end)] = old.items[u64(at)]
                    at, end = at + 1, end + 1
                if at < stop and old.items[u64(at)] == item:
                    at += 1
                else:
                    new.items[u64(end)] = item
                    end += 1
    _copy(old.items, at, len(old.items), new.items, end)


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
        _gather(block, self.places, np.empty(_PIECE, np.int32), bits)
        return bits

    def change(self, block: Block, before: Words, after: Words) -> Block:
        """The block, whose bits are `before`, with the items of `after` in their place."""
        offsets, changed = np.zeros_like(block.offsets), np.zeros(block.rows, np.int64)
        count = _survey(block.offsets, before, after, offsets, changed)
        items = np.empty(offsets[-1] + 8, np.int32)
        _toggle(block, self._items, before ^ after, changed[:count], Block(offsets, items))
        return Block(offsets, items[:-8])
