"""Fills rows with corrupted patterns.

Dropping a random item for as long as draws fall below the level c drops exactly d items with the
probability c^d (1 - c), and leaves every subset of that size equally likely. So one weighted
choice gives a pattern together with the number of items that it keeps. A pattern that loses all
its items changes no row, and is left out of that choice.
"""

from typing import NamedTuple

import numpy as np

from kddgen.compiled.arrays import Floats, Ids, Ints, Word, Words, u64
from kddgen.compiled.intrinsics import count_below
from kddgen.compiled.jit import inline, kernel, subroutine
from kddgen.kinds.transactions.block import Block, collect
from kddgen.methods.quest.patterns import Patterns
from kddgen.random.discrete import alias_table, choose, poisson_table
from kddgen.random.stream import below, draw

RUN = 64
"""A pattern is carried over to the next row within runs of this many rows."""
_MOST_IDLE_PICKS = 32
"""A row ends short when this many picks in a row add nothing to it."""
_RANK_SORT_UP_TO = 256
_PADDING = 16
_NO_ITEM = 2**31 - 1


class RowSource(NamedTuple):
    """What rows are drawn from. Items go by their rank among those that can occur."""

    lengths: Words
    """Alias table of a row's aim, less 1."""
    picks: Words
    """Alias table of the outcomes."""
    outcomes: Ids
    """For each outcome: where its pattern starts in `members`, its size, and the items kept."""
    members: Ids
    items: Ids
    """The item of each rank."""
    longest_row: int


@kernel
def _list_outcomes(
    offsets: Ints, weights: Floats, corruption: Floats, outcomes: Ids, chances: Floats
) -> None:
    for pattern in range(len(weights)):
        start, size = offsets[pattern], offsets[pattern + 1] - offsets[pattern]
        chance = weights[pattern] * (1 - corruption[pattern])
        for dropped in range(size):
            at = start + dropped
            outcomes[at, 0], outcomes[at, 1], outcomes[at, 2] = start, size, size - dropped
            chances[at] = chance
            chance = chance * corruption[pattern] if chance > 1e-30 else 0.0


def row_source(patterns: Patterns, mean_length: float) -> RowSource:
    """The source of rows with these patterns."""
    offsets, members = patterns.itemsets.offsets, patterns.itemsets.items
    outcomes, chances = np.empty((len(members), 3), np.int32), np.empty(len(members))
    _list_outcomes(offsets, patterns.weights, patterns.corruption, outcomes, chances)
    if not chances.any():  # Every level is 1. Rows must not be empty, so one item survives.
        chances[offsets[1:] - 1] = patterns.weights
    items, ranks = np.unique(members, return_inverse=True)
    lengths = poisson_table(mean_length - 1)
    longest = min(len(items), len(lengths) + int(outcomes[:, 1].max()))
    return RowSource(
        lengths, alias_table(chances), outcomes, ranks.astype(np.int32), items, longest
    )


@inline
def _add(source: RowSource, pick: Word, row: int, last_row: Ids, basket: Ids, size: int) -> int:
    """Put a picked pattern's surviving items in the basket, and return the basket's new size.

    An item survives with the probability (still to keep) / (still to see): selection sampling.
    """
    outcome = u64(choose(source.picks, pick))
    start, unseen = source.outcomes[outcome, 0], source.outcomes[outcome, 1]
    wanted = int(source.outcomes[outcome, 2])
    for index in range(unseen):
        keep = below(draw(pick, index), unseen - index) < wanted
        item = u64(source.members[u64(start + index)])
        seen = last_row[item]
        basket[u64(size)] = item
        last_row[item] = seen + (row - seen) * keep
        size += keep & (seen != row)
        wanted -= keep
    return size


@subroutine
def _shell_sort(values: Ids, size: int) -> None:
    gap = size
    while gap > 1:
        gap = gap * 5 // 11 | 1
        for index in range(gap, size):
            value, at = values[index], index
            while at >= gap and values[at - gap] > value:
                values[at] = values[at - gap]
                at -= gap
            values[at] = value


@inline
def _write_sorted(source: RowSource, basket: Ids, size: int, items: Ids, at: int) -> None:
    """An item's place is the number of smaller ones, which are counted 16 at a time."""
    if size > _RANK_SORT_UP_TO:
        _shell_sort(basket, size)
        for index in range(size):
            items[at + index] = source.items[basket[index]]
        return
    for index in range(_PADDING):
        basket[u64(size + index)] = _NO_ITEM
    for index in range(size):
        item, place = basket[index], at
        for start in range(0, size, _PADDING):
            place += count_below(basket, start, item)
        items[u64(place)] = source.items[u64(item)]


@kernel
def _fill_runs(
    source: RowSource,
    key: Word,
    last_row: Ids,
    basket: Ids,
    first_row: int,
    offsets: Ints,
    items: Ids,
) -> int:
    """Write whole runs of rows as `collect` asks. `first_row` starts a run."""
    at, carried, carries = 0, u64(0), False
    for row in range(len(offsets) - 1):
        if row % RUN == 0:
            if at + RUN * source.longest_row > len(items):
                return row
            carries = False
        row_key = draw(key, first_row + row)
        aim = min(1 + choose(source.lengths, draw(row_key, -1)), len(source.items))
        pick = carried if carries else draw(row_key, 0)
        size, picks, idle, carries = 0, 0, 0, False
        while True:
            before, size = size, _add(source, pick, row, last_row, basket, size)
            idle = idle + 1 if size == before else 0
            if size >= aim or idle == _MOST_IDLE_PICKS:
                break
            picks += 1
            pick = draw(row_key, picks)
            overflows = size + source.outcomes[u64(choose(source.picks, pick)), 2] > aim
            if overflows & (draw(pick, -1) >> u64(63) != u64(0)):
                carried, carries = pick, True
                break
        _write_sorted(source, basket, size, items, at)
        at += size
        offsets[row + 1] = at
    return len(offsets) - 1


def draw_rows(source: RowSource, key: Word, rows: range, mean_length: float) -> Block:
    """These rows. Those before them in their run are drawn too, and left off."""

    def fill(first_row: int, offsets: Ints, items: Ids) -> int:
        last_row = np.full(len(source.items), -1, np.int32)
        basket = np.empty(source.longest_row + _PADDING, np.int32)
        return _fill_runs(source, key, last_row, basket, first_row, offsets, items)

    from_run_start = range(rows.start - rows.start % RUN, rows.stop)
    capacity = int(1.1 * mean_length * len(from_run_start)) + RUN * source.longest_row
    return collect(fill, from_run_start, capacity).without_first(rows.start % RUN)
