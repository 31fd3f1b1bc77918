"""Real rows by feature: which rows have each."""

from typing import NamedTuple

import numpy as np

from kddgen.compiled.arrays import Ids, Ints, Words, i64, starts_of, u64
from kddgen.compiled.intrinsics import count_ones
from kddgen.compiled.jit import kernel, subroutine
from kddgen.kinds.transactions.block import Block

_BITMAP_FROM = 256
"""A feature of one in so many rows is quicker to intersect as a bitmap than as a list."""


class Columns(NamedTuple):
    """Feature f is in rows[starts[f] : starts[f + 1]]."""

    starts: Ints
    rows: Ids
    bitmaps: Words
    """The same as masks, up to the last common feature. Mask 0 holds every row."""

    @classmethod
    def of(cls, block: Block, features: int) -> "Columns":
        """The columns of rows whose commonest items come first."""
        counts = np.bincount(block.items, minlength=features + 1)
        last_common = np.flatnonzero(counts >= block.rows / _BITMAP_FROM).max(initial=0)
        bitmaps = np.zeros((last_common + 1, (block.rows + 63) // 64), np.uint64)
        columns = cls(starts_of(counts), np.empty_like(block.items), bitmaps)
        _transpose(block, columns.starts.copy(), columns)
        return columns


@kernel
def _transpose(block: Block, ends: Ints, columns: Columns) -> None:
    for row in range(len(block.offsets) - 1):
        bit = u64(1) << u64(row & 63)
        columns.bitmaps[0, row >> 6] |= bit
        for feature in block.items[block.offsets[row] : block.offsets[row + 1]]:
            columns.rows[ends[feature]] = row
            ends[feature] += 1
            if feature < len(columns.bitmaps):
                columns.bitmaps[feature, row >> 6] |= bit


@subroutine
def count_common(left: Words, right: Words) -> int:
    """The rows that are in both masks."""
    total = 0
    for word in range(len(left)):
        total += count_ones(left[word] & right[word])
    return total


@subroutine
def count_holders(columns: Columns, feature: int, mask: Words) -> int:
    """The mask's rows that have the feature."""
    if feature < len(columns.bitmaps):
        return count_common(columns.bitmaps[feature], mask)
    total = 0
    for row in columns.rows[columns.starts[feature] : columns.starts[feature + 1]]:
        total += i64((mask[u64(row >> 6)] >> u64(row & 63)) & u64(1))
    return total


@subroutine
def move_holders(columns: Columns, feature: int, mask: Words, holders: Words) -> None:
    """Take the rows that have the feature out of the mask, and make `holders` the mask of those."""
    if feature < len(columns.bitmaps):
        bitmap = columns.bitmaps[feature]
        for word in range(len(mask)):
            holders[word] = mask[word] & bitmap[word]
            mask[word] &= ~bitmap[word]
        return
    for word in range(len(mask)):
        holders[word] = 0
    for row in columns.rows[columns.starts[feature] : columns.starts[feature + 1]]:
        moved = mask[u64(row >> 6)] & (u64(1) << u64(row & 63))
        holders[u64(row >> 6)] |= moved
        mask[u64(row >> 6)] ^= moved
