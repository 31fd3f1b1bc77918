"""Cuts the data down to what matters for the patterns that start with one item, their root.

That is the sequences that hold the root, with only the items that occur often enough in them. No
other item can be in a frequent pattern with it. On sparse data little is left, and it fits in the
cache.
"""

from typing import NamedTuple

import numpy as np

from kddgen.compiled.arrays import Ids, Ints, starts_of, u64
from kddgen.compiled.intrinsics import prefetch, should_stop
from kddgen.compiled.jit import inline, kernel, subroutine
from kddgen.kinds.sequences.block import Block

_AHEAD = 8
"""Sequences are asked for this many turns before they are read."""
_LINE = 16
"""Items in a cache line."""


class Index(NamedTuple):
    """Sequences, with a list for each item of those that hold it."""

    starts: Ints
    """Of each sequence in `items`."""
    items: Ids
    events: Ids
    """For each of the `items`, its element's place in the sequence."""
    holder_starts: Ints
    """Item i's list is `holders[holder_starts[i] : holder_starts[i + 1]]`."""
    holders: Ints
    reach: Ints
    """For each item, the items in the sequences that hold it."""


@kernel
def _fill_index(block: Block, index: Index, ends: Ints, last_row: Ints) -> None:
    for row in range(len(block.offsets) - 1):
        if should_stop():
            return
        first, start, stop = block.offsets[row], index.starts[row], index.starts[row + 1]
        element = first
        for at in range(start, stop):
            element += int(at == block.element_offsets[u64(element + 1)])
            index.events[u64(at)] = element - first
            item = u64(index.items[u64(at)])
            if last_row[item] != row:
                last_row[item] = index.holders[u64(ends[item])] = row
                ends[item] += 1
                index.reach[item] += stop - start


def build_index(block: Block, counts: Ints) -> Index:
    """Item i is in counts[i - 1] of the block's sequences."""
    holder_starts = starts_of(np.append(0, counts))
    index = Index(
        starts=block.element_offsets[block.offsets],
        items=block.items,
        events=np.empty_like(block.items),
        holder_starts=holder_starts,
        holders=np.empty(holder_starts[-1], np.int64),
        reach=np.zeros(len(counts) + 1, np.int64),
    )
    _fill_index(block, index, holder_starts.copy(), np.full(len(counts) + 1, -1, np.int64))
    return index


class Projection(NamedTuple):
    """A root's share of the data. A position is an index into `block.items`."""

    block: Block
    element_of: Ints
    """For each position."""
    row_of: Ints
    """For each element."""
    frequencies: Ints
    """Room to count each item. It holds zeros between roots."""


def new_projection(index: Index, rows: int, items: int) -> Projection:
    """Room for so many."""
    offsets, element_offsets = np.zeros(rows + 1, np.int64), np.zeros(items + 1, np.int64)
    block = Block(offsets, element_offsets, np.empty(items, np.int32))
    element_of, row_of = np.empty((2, items), np.int64)
    return Projection(block, element_of, row_of, np.zeros_like(index.reach))


@inline
def _add_frequencies(index: Index, holders: Ints, step: int, frequencies: Ints) -> None:
    for turn, row in enumerate(holders):
        coming = index.starts[u64(holders[min(turn + _AHEAD, len(holders) - 1)])]
        for at in (coming, min(coming + _LINE, len(index.items) - 1)):
            prefetch(index.items, at)
            prefetch(index.events, at)
        for at in range(index.starts[u64(row)], index.starts[u64(row + 1)]):
            frequencies[u64(index.items[u64(at)])] += step


@inline
def _list_kept(index: Index, holders: Ints, min_count: int, out: Projection) -> None:
    """Note in `element_of` where the items to keep are, and in `offsets` where each row's end."""
    size = 0
    for turn, row in enumerate(holders):
        for at in range(index.starts[u64(row)], index.starts[u64(row + 1)]):
            out.element_of[u64(size)] = at
            size += int(out.frequencies[u64(index.items[u64(at)])] >= min_count)
        out.block.offsets[turn + 1] = size


@subroutine
def project(index: Index, root: int, min_count: int, out: Projection, positions: Ints) -> int:
    """Write the root's projection and its positions there, and return the number of those."""
    holders = index.holders[index.holder_starts[root] : index.holder_starts[root + 1]]
    _add_frequencies(index, holders, 1, out.frequencies)
    _list_kept(index, holders, min_count, out)
    if len(out.frequencies) > 4 * index.reach[root]:
        _add_frequencies(index, holders, -1, out.frequencies)
    else:
        for item in range(len(out.frequencies)):
            out.frequencies[item] = 0

    offsets, element_offsets, items = out.block
    start, element, found = 0, -1, 0
    for row in range(len(holders)):
        stop, event = offsets[row + 1], -1
        for position in range(start, stop):
            at = u64(out.element_of[u64(position)])
            element += int(index.events[at] != event)
            event = index.events[at]
            items[u64(position)], out.element_of[u64(position)] = index.items[at], element
            element_offsets[u64(element + 1)], out.row_of[u64(element)] = position + 1, row
            positions[u64(found)] = position
            found += int(index.items[at] == root)
        start, offsets[row + 1] = stop, element + 1
    return found
