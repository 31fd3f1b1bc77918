"""The state of a depth-first search, all in arrays, so that it can pause at any step."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from kddgen.compiled.arrays import Ids, Words, u64
from kddgen.compiled.jit import inline

Records: TypeAlias = NDArray[Any]

FREQUENT, CLOSED, MAXIMAL, CLOSED_WITH_ABOVE = range(4)
END = 0
"""Ends a row. Items are ranks from 1, the commonest first, and ascend in a row."""
MOST_CELLS = 2**31 - 1
"""Places in an array are kept in 32 bits."""
_BREAK_EVEN = 16_384
"""Measured, on sparse and dense rows, for frequent and closed itemsets."""
_MOST_MOVES = 64
"""The order of entries decides only speed, so sorting them must never cost much."""


def _record(*fields: str) -> np.dtype[Any]:
    return np.dtype([(field, np.int64) for field in fields], align=True)


ENTRY = _record("item", "count", "start")
"""An item that is frequent together with a level's itemset. At `start` is its bitset in `words`,
or in `cells` the start and the size of each of its rows."""
LEVEL = _record("first", "cursor", "end", "width", "cells", "words", "perfect")
"""An itemset on the search's path. Its entries run from `first` to `end`. The one at `cursor` is
being added; earlier ones may follow it, and later ones only show that an itemset is not closed.
Its bitsets have `width` words, which is 0 for lists. The rest says how much of the stack's
arrays it and the levels below it use."""
FAMILY = _record("count", "above", "required", "size")
"""Itemsets with the same rows: the first `required` of `size` items, with any of the others."""
STATUS = _record("depth", "stride", "families", "members", "entries", "cells", "words")
"""Where the search is, and how much it has found. `stride` is the cursor's step at depth 0. The
rest are the lengths that it wants for the stack's arrays."""


class Goal(NamedTuple):
    """What is searched for."""

    mode: int
    min_count: int
    max_length: int


class Stack(NamedTuple):
    """One thread's search."""

    status: Records
    levels: Records
    entries: Records
    cells: Ids
    words: Words
    codes: Ids
    """Each item's code in the key."""
    chosen: Ids
    """The code of the item that each level adds."""
    perfect: Ids
    """The codes of items that are in every row of the itemset, and so need no search."""
    tallies: Ids
    """A number for each item, which is 0 between steps."""
    seen: Ids
    """Room for a step's own list of items, or of words."""
    families: Records
    members: Ids
    """The families' codes, one after another."""


@inline
def suits_bitsets(rows: int, items: int, occurrences: int, min_count: int) -> bool:
    """Whether bitsets beat lists for a whole subtree.

    A candidate costs a bitset all the rows. It costs lists only its own rows, about min_count x
    density, and those are longer where they are denser. Since min_count <= rows x density, bitsets
    that are chosen so take little more than 3 bytes an occurrence.
    """
    density = occurrences / (float(rows) * items)
    return min_count * density * density * _BREAK_EVEN >= rows


@inline
def insert_entry(entries: Records, first: int, end: int, item: int, count: int, start: int) -> None:
    """Add an entry, keeping counts descending, so that the rarest item has the most to follow."""
    at, nearest = end, max(first, end - _MOST_MOVES)
    while at > nearest and entries[at - 1].count < count:
        entries[at] = entries[at - 1]
        at -= 1
    entries[at].item, entries[at].count, entries[at].start = item, count, start


@inline
def add_perfect(stack: Stack, depth: int, item: int) -> None:
    """Note that the item is in every row of the level's itemset."""
    stack.perfect[stack.levels[depth].perfect] = stack.codes[item]
    stack.levels[depth].perfect += 1


@inline
def put_sorted(source: Ids, start: int, size: int, out: Ids, at: int) -> None:
    """Copy distinct values in ascending order. Counting the smaller ones needs no branch."""
    for index in range(start, start + size):
        value, smaller = source[u64(index)], 0
        for other in range(start, start + size):
            smaller += source[u64(other)] < value
        out[u64(at + smaller)] = value
