"""Brings rows that planting made too long or too short back within their bounds.

A long row loses items that planting did not give it, which completes no itemset and breaks none
that it must hold. A short row gets items that no entry uses.
"""

from typing import NamedTuple

import numpy as np

from kddgen.compiled.arrays import Floats, Ids, Ints, Word, Words, starts_of, u64
from kddgen.compiled.jit import inline, kernel, subroutine
from kddgen.errors import RecipeError
from kddgen.kinds.transactions.block import Block
from kddgen.random.discrete import alias_table, choose
from kddgen.random.stream import below, draw


class _Fillers(NamedTuple):
    items: Ids
    table: Words


@inline
def _was_given(places: Ids, given: Words, row: int, item: int) -> bool:
    place = places[item]
    is_given: bool = place >= 0 and (given[place >> 6, row] >> u64(place & 63)) & u64(1) == u64(1)
    return is_given


@subroutine
def _shorten(old: Ids, new: Ids, places: Ids, given: Words, row: int, key: Word) -> None:
    """Every choice of the items that may go is equally likely."""
    spare = 0
    for item in old:
        spare += not _was_given(places, given, row, item)
    excess, at = len(old) - len(new), 0
    for item in old:
        if not _was_given(places, given, row, item):
            spare -= 1
            if below(draw(key, spare), spare + 1) < excess:
                excess -= 1
                continue
        new[at] = item
        at += 1


@subroutine
def _lengthen(new: Ids, length: int, fillers: _Fillers, key: Word) -> None:
    """Draw by weight. For an item that the row has, take the next that it has not."""
    for end in range(length, len(new)):
        pick, at = choose(fillers.table, draw(key, end)), 0
        while at < end and new[at] <= fillers.items[pick]:
            if new[at] == fillers.items[pick]:
                pick = (pick + 1) % len(fillers.items)
                at = at if pick else -1
            at += 1
        for later in range(end, at, -1):
            new[later] = new[later - 1]
        new[at] = fillers.items[pick]


@kernel
def _resize(
    block: Block, places: Ids, given: Words, fillers: _Fillers, key: Word, first: int, out: Block
) -> None:
    for row in range(len(block.offsets) - 1):
        old = block.items[block.offsets[row] : block.offsets[row + 1]]
        new = out.items[out.offsets[row] : out.offsets[row + 1]]
        if len(old) > len(new):
            _shorten(old, new, places, given, row, draw(key, first + row))
            continue
        for at in range(len(old)):
            new[at] = old[at]
        if len(old) < len(new):
            _lengthen(new, len(old), fillers, draw(key, first + row))


class Resizer:
    """Keeps the lengths of one dataset's rows."""

    def __init__(self, lengths: range, places: Ids, shares: Floats, key: Word) -> None:
        """`places` has each planted item's bit, and -1 for the others."""
        unplanted = np.flatnonzero(places[1:] < 0)
        if len(unplanted) < lengths.start:
            raise RecipeError.about(
                "row_length",
                f"asks for at least {lengths.start} items a row, but only {len(unplanted)} columns "
                "are in no planted entry, and can fill a row without changing a count. Raise "
                "columns, or lower row_length.",
            )
        self._fillers = _Fillers(unplanted.astype(np.int32) + 1, alias_table(shares[unplanted]))
        self._lengths, self._places, self._key = lengths, places, key

    def resize(self, block: Block, given: Words, rows: range) -> Block:
        """`given` has the bits of the items that planting gave each row."""
        offsets: Ints = starts_of(np.diff(block.offsets).clip(self._lengths[0], self._lengths[-1]))
        out = Block(offsets, np.empty(offsets[-1], np.int32))
        _resize(block, self._places, given, self._fillers, self._key, rows.start, out)
        return out
